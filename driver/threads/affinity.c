#include "driver/threads/affinity.h"

#include "driver/threads/advice.h"

#include <errno.h>
#include <unistd.h>

static cpu_set_t at_load;

/* The main thread has the process's id. */
static bool read_main_mask(cpu_set_t *mask) { return sched_getaffinity(getpid(), sizeof *mask, mask) == 0; }

__attribute__((constructor)) static void remember_mask(void) {
    const int saved_errno = errno;
    read_main_mask(&at_load);
    errno = saved_errno;
}

/* A main thread that has since been left with one processor is taken to be pinned, like any other thread.
   With several, the program or its user has confined the process. */
bool brisk_process_affinity(cpu_set_t *processors) {
    cpu_set_t of_main;
    if (!read_main_mask(&of_main) || sched_getaffinity(0, sizeof *processors, processors) != 0)
        return false;
    CPU_OR(processors, processors, &of_main);
    if (CPU_COUNT(&of_main) == 1)
        CPU_OR(processors, processors, &at_load);
    brisk_add_openmp_places(processors);
    return true;
}
