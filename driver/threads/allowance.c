#include "driver/threads/allowance.h"

#include "driver/runtime/variables.h"
#include "driver/threads/affinity.h"
#include "driver/threads/cgroup.h"
#include "driver/threads/stricter.h"
#include "kernel/sizes.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The positive number that the variable starts with, or 0. OMP_NUM_THREADS may be a list, whose first number
   is for the outermost level. */
static long number_in(const char *name) {
    const char *value = brisk_variable(name);
    return value ? larger(strtol(value, NULL, 10), 0) : 0;
}

/* Which BLAS this is cannot always be told: Debian's BLIS exports the standard names alone. */
static long threads_from_variables(void) {
    static const char *const names[] = {"OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"};
    long least = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        least = stricter(least, number_in(names[i]));
    return least > 0 ? least : number_in("OMP_NUM_THREADS");
}

static long find_default(void) {
    const long chosen = threads_from_variables();
    cpu_set_t processors;
    if (chosen > 0)
        return chosen;
    return brisk_process_affinity(&processors) ? CPU_COUNT(&processors) : sysconf(_SC_NPROCESSORS_ONLN);
}

/* srun lists the tasks of every node. "2(x3),1" is two on each of nodes 0 to 2, and one on node 3. */
static long ranks_under_srun(void) {
    const char *list = brisk_variable("SLURM_STEP_TASKS_PER_NODE");
    long node = number_in("SLURM_NODEID"), tasks = 0;
    while (list && node >= 0) {
        char *rest;
        tasks = strtol(list, &rest, 10);
        node -= strncmp(rest, "(x", 2) == 0 ? larger(strtol(rest + 2, NULL, 10), 1) : 1;
        list = strchr(rest, ',');
        list = list ? list + 1 : NULL;
    }
    return tasks;
}

/* Open MPI, MPICH and PALS come before srun, which they use to start one daemon on each node. */
static long ranks_on_this_machine(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE"};
    long ranks = 0;
    for (size_t i = 0; i < COUNT_OF(names) && ranks == 0; i++)
        ranks = number_in(names[i]);
    return ranks > 0 ? ranks : ranks_under_srun();
}

static long find_allowed(void) {
    const long quota = brisk_cgroup_quota(), ranks = ranks_on_this_machine();
    if (ranks < 1)
        return quota;
    return smaller(quota, smaller(brisk_cgroup_processors(), sysconf(_SC_NPROCESSORS_ONLN)) / ranks);
}

static int found_once(atomic_int *known, long (*find)(void)) {
    int count = atomic_load(known);
    if (count == 0) {
        const int saved_errno = errno;
        count = (int)larger(1, smaller(find(), MAX_THREADS));
        atomic_store(known, count);
        errno = saved_errno;
    }
    return count;
}

int brisk_default_threads(void) {
    static atomic_int known;
    return found_once(&known, find_default);
}

int brisk_allowed_threads(void) {
    static atomic_int known;
    return found_once(&known, find_allowed);
}
