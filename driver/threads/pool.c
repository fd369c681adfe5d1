/* The thread pool. A call offers seats; a worker that takes one claims tasks until none is left. The caller
   claims tasks too, and then withdraws the empty seats, so it never waits for a worker to wake. */
#include "driver/runtime/report.h"
#include "driver/threads/affinity.h"
#include "driver/threads/threads.h"
#include "kernel/kernel.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* How long a thread waits awake. Waking costs tens of microseconds; spinning costs the core. It yields as it
   spins, because OpenBLAS's workers may want the same core. */
enum { SPIN_NANOSECONDS = 500000 };

/* An idle worker ends after this long, so that a process whose own threads have all ended can end too. */
enum { IDLE_SECONDS = 2 };

/* A number on which threads can wait. */
typedef struct {
    atomic_int value;
    atomic_int sleepers;
} counter;

static struct {
    atomic_bool is_busy; /* its holder owns the plain fields */
    int workers;
    parallel_task *task;
    const void *context;
    ptrdiff_t count;
    uint64_t float_modes;
    _Alignas(CACHE_LINE) counter seats;
    _Alignas(CACHE_LINE) atomic_ptrdiff_t next_task;
    counter workers_done;
    atomic_uint float_flags;
} pool;

/* Returns false if it has slept for IDLE_SECONDS in vain. */
static bool wait_while(counter *c, int value) {
    const int64_t deadline = brisk_nanoseconds() + SPIN_NANOSECONDS;
    bool has_timed_out = false;
    while (atomic_load(&c->value) == value && !has_timed_out) {
        if (brisk_nanoseconds() < deadline) {
            sched_yield();
            continue;
        }
        atomic_fetch_add(&c->sleepers, 1);
        has_timed_out = syscall(SYS_futex, &c->value, FUTEX_WAIT_PRIVATE, value,
                                &(struct timespec){IDLE_SECONDS, 0}, NULL, 0) != 0 &&
                        errno == ETIMEDOUT;
        atomic_fetch_sub(&c->sleepers, 1);
    }
    return !has_timed_out;
}

static void add_and_wake(counter *c, int amount) {
    atomic_fetch_add(&c->value, amount);
    if (atomic_load(&c->sleepers) > 0)
        syscall(SYS_futex, &c->value, FUTEX_WAKE_PRIVATE, amount, NULL, NULL, 0);
}

static void claim_tasks(void) {
    for (ptrdiff_t index; (index = atomic_fetch_add(&pool.next_task, 1)) < pool.count;)
        pool.task(pool.context, index);
}

static void *work(void *unused) {
    (void)unused;
    pthread_setname_np(pthread_self(), "briskblas");
    for (;;) {
        if (!wait_while(&pool.seats, 0) && !atomic_exchange(&pool.is_busy, true))
            break;
        int seats = atomic_load(&pool.seats.value);
        if (seats == 0 || !atomic_compare_exchange_strong(&pool.seats.value, &seats, seats - 1))
            continue;
        brisk_set_float_modes(pool.float_modes);
        claim_tasks();
        atomic_fetch_or(&pool.float_flags, brisk_float_flags());
        add_and_wake(&pool.workers_done, 1);
    }
    pool.workers--;
    atomic_store(&pool.is_busy, false);
    return NULL;
}

static void forget_workers(void) {
    pool.workers = 0;
    pool.seats = pool.workers_done = (counter){0, 0};
    atomic_store(&pool.is_busy, false);
}

static bool watches_forks;
static void watch_forks(void) { watches_forks = pthread_atfork(NULL, NULL, forget_workers) == 0; }

/* The program's signals are for its own threads. Faults stay unblocked, for programs that handle them. */
static void start_workers(int wanted) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    cpu_set_t inherited, processors;
    const bool is_pinned = brisk_process_affinity(&processors) &&
                           sched_getaffinity(0, sizeof inherited, &inherited) == 0 &&
                           !CPU_EQUAL(&inherited, &processors);
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    for (pthread_t thread; pool.workers < wanted && pthread_create(&thread, NULL, work, NULL) == 0;
         pool.workers++) {
        if (is_pinned)
            pthread_setaffinity_np(thread, sizeof processors, &processors);
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool take_pool(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return watches_forks && !atomic_exchange(&pool.is_busy, true);
}

void brisk_parallel_for(ptrdiff_t count, int threads, parallel_task *task, const void *context) {
    const int wanted = (int)smaller(threads, count) - 1;
    if (wanted < 1 || !take_pool()) {
        for (ptrdiff_t index = 0; index < count; index++)
            task(context, index);
        return;
    }
    const int saved_errno = errno;
    if (pool.workers < wanted)
        start_workers(wanted);
    pool.task = task;
    pool.context = context;
    pool.count = count;
    pool.float_modes = brisk_float_modes();
    atomic_store(&pool.next_task, 0);
    atomic_store(&pool.workers_done.value, 0);
    atomic_store(&pool.float_flags, 0);
    add_and_wake(&pool.seats, wanted);

    claim_tasks();

    const int joined = wanted - atomic_exchange(&pool.seats.value, 0);
    for (int done; (done = atomic_load(&pool.workers_done.value)) < joined;)
        wait_while(&pool.workers_done, done);
    brisk_raise_float_flags(atomic_load(&pool.float_flags));
    atomic_store(&pool.is_busy, false);
    errno = saved_errno;
}
