#include "driver/provider/loader.h"

#include "driver/provider/objects.h"
#include "driver/runtime/report.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/single_threaded.h>

/* A loader that has not answered by then is taken for stuck. A mistake costs only the fallback. */
enum { PATIENCE_NANOSECONDS = 500000000 };

enum { LOADER_SAFE, LOADER_IN_DOUBT, LOADER_STUCK };

static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int visitors, state;
static bool parent_had_threads;

void brisk_lock_records(void) { pthread_mutex_lock(&records_lock); }
void brisk_unlock_records(void) { pthread_mutex_unlock(&records_lock); }

static void before_fork(void) {
    brisk_lock_records();
    parent_had_threads = !__libc_single_threaded;
}

static void after_fork_in_child(void) {
    if (atomic_load(&visitors) > 0)
        atomic_store(&state, LOADER_STUCK);
    else if (parent_had_threads && atomic_load(&state) == LOADER_SAFE)
        atomic_store(&state, LOADER_IN_DOUBT);
    brisk_unlock_records();
}

/* At load time, because a child's call may be the first. */
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(before_fork, brisk_unlock_records, after_fork_in_child);
}

static void *try_loader(void *unused) {
    brisk_objects_generation();
    atomic_store(&state, LOADER_SAFE);
    return unused;
}

/* Nothing shows whether a thread of the program held the lock, so a thread that we can spare tries it. */
static void settle_doubt(void) {
    const int64_t deadline = brisk_nanoseconds() + PATIENCE_NANOSECONDS;
    pthread_t scout;
    if (pthread_create(&scout, NULL, try_loader, NULL) == 0) {
        while (atomic_load(&state) == LOADER_IN_DOUBT && brisk_nanoseconds() < deadline)
            sched_yield();
        if (atomic_load(&state) == LOADER_SAFE)
            pthread_join(scout, NULL);
        else
            pthread_detach(scout);
    }
    atomic_compare_exchange_strong(&state, &(int){LOADER_IN_DOUBT}, LOADER_STUCK);
}

loader_visit brisk_enter_loader(void) {
    const int saved_errno = errno;
    atomic_fetch_add(&visitors, 1);
    if (atomic_load(&state) == LOADER_IN_DOUBT)
        settle_doubt();
    return (loader_visit){atomic_load(&state) == LOADER_SAFE, saved_errno};
}

void brisk_leave_loader(loader_visit visit) {
    atomic_fetch_sub(&visitors, 1);
    errno = visit.saved_errno;
}
