#include "driver/provider/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* How long we wait for the loader's locks, and then for a library to load. */
enum { NAP_MICROSECONDS = 100, NAPS_FOR_LOCKS = 2000, NAPS_FOR_JOB = 100000 };

extern char __libc_single_threaded __attribute__((weak, visibility("default"))); // NOLINT: from glibc 2.32
#pragma weak dladdr /* before 2.34, a program that holds our archive may lack it */

typedef struct {
    void (*job)(void *data);
    atomic_bool has_locks, is_over; /* whoever sets is_over second frees the errand */
    max_align_t data[];
} errand;

typedef struct {
    void (*use)(uint64_t generation, void *context);
    void *context;
} holder;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int running_errands, late_errands;
static atomic_bool list_is_stuck, list_is_in_doubt, parent_had_threads;

static bool may_have_threads(void) {
    struct stat task; /* it has two links, and one for each thread */
    return &__libc_single_threaded ? !__libc_single_threaded
                                   : stat("/proc/self/task", &task) || task.st_nlink != 3;
}

static void before_fork(void) {
    pthread_mutex_lock(&mutex);
    parent_had_threads = may_have_threads();
}
static void unlock(void) { pthread_mutex_unlock(&mutex); }

/* An errand that was cut short may have left a library half loaded, so the child runs no more. */
static void in_child(void) {
    late_errands = running_errands;
    list_is_stuck = list_is_in_doubt = parent_had_threads || list_is_stuck;
    unlock();
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(before_fork, unlock, in_child); }

static int use_once(struct dl_phdr_info *info, size_t size, void *context) {
    const holder *h = context;
    if (h)
        h->use(1 + info->dlpi_adds + info->dlpi_subs, h->context);
    (void)size;
    return 1;
}

static void *run(void *argument) {
    errand *e = argument;
    list_is_stuck = !dl_iterate_phdr(use_once, NULL);
    if (e->job) {
        e->has_locks = !dladdr || dladdr((void *)run, &(Dl_info){0}); /* waits for any dlopen */
        e->job(e->data);
    }
    running_errands--;
    if (atomic_exchange(&e->is_over, true)) {
        free(e);
        late_errands--;
    }
    return NULL;
}

/* Nothing shows whether a lock is held, so where there are other threads, a spare one tries it. */
static bool run_on_a_spare_thread(void (*job)(void *), void *data, size_t size) {
    pthread_t thread;
    errand *e = job && !may_have_threads() ? NULL : calloc(1, sizeof *e + size);
    running_errands++;
    if (e) {
        e->job = job;
        memcpy(e->data, data, size);
    }
    if (!e || pthread_create(&thread, NULL, run, e) != 0) {
        free(e);
        running_errands--;
        if (job)
            job(data);
        return job;
    }
    for (int naps = 0; pthread_tryjoin_np(thread, NULL) != 0; naps++, usleep(NAP_MICROSECONDS))
        if (naps == (e->has_locks ? NAPS_FOR_JOB : NAPS_FOR_LOCKS) && !atomic_exchange(&e->is_over, true)) {
            pthread_detach(thread);
            late_errands++;
            return false;
        }
    memcpy(data, e->data, size);
    free(e);
    return true;
}

bool brisk_run_errand(void (*job)(void *data), void *data, size_t size) {
    return late_errands <= 0 && run_on_a_spare_thread(job, data, size);
}

void brisk_hold_objects(void (*use)(uint64_t generation, void *context), void *context) {
    const int saved_errno = errno;
    holder h = {use, context};
    pthread_mutex_lock(&mutex);
    if (list_is_in_doubt)
        run_on_a_spare_thread(NULL, &h, 0);
    list_is_in_doubt = false;
    if (list_is_stuck)
        use(0, context);
    else
        dl_iterate_phdr(use_once, &h);
    unlock();
    errno = saved_errno;
}
