#include "driver/threads/advice.h"

#include "driver/threads/advisers.h"
#include "driver/threads/stricter.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/stat.h>

/* Any question of OpenMP's would start LLVM's or Intel's runtime. That calls dlopen, and aborts the process
   if another of the two has started. */
static bool has_started(const openmp_runtime *runtime) {
    return !runtime->known_threads || runtime->known_threads(NULL) > 0;
}

static bool is_in_region(const advisers *a) {
    for (const openmp_runtime *r = a->runtimes; r < a->runtimes + a->runtime_count; r++)
        if (has_started(r) && r->in_parallel())
            return true;
    return false;
}

/* An OpenMP build takes OpenMP's count at each call, so its own may be out of date. That is a limit still,
   since openblas_set_num_threads changes nothing else in newer releases. */
static long openblas_threads(const advisers *a, const openblas_library *openblas) {
    const int threading = openblas->threading ? openblas->threading() : OPENBLAS_PTHREADS;
    /* Asked before its constructor has run, it would settle on a count without OPENBLAS_NUM_THREADS. */
    if (!openblas->threads ||
        (threading != OPENBLAS_SERIAL && openblas->started_threads && *openblas->started_threads == 0))
        return 0;
    long least = openblas->threads();
    for (const openmp_runtime *r = a->runtimes; r < a->runtimes + a->runtime_count; r++)
        if (threading == OPENBLAS_OPENMP && r->max_threads && has_started(r))
            least = stricter(least, r->max_threads());
    return least;
}

/* The folder has two links, and one for each thread. */
static bool is_only_thread(void) {
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

/* oneMKL's first answer starts its OpenMP runtime and binds its calls to it. Both enter the loader, which is
   safe only while no other thread can be there. */
static long mkl_threads(advisers *a) {
    if (!a->mkl_threads)
        return 0;
    int startable = 0, started = 0;
    for (const openmp_runtime *r = a->runtimes; r < a->runtimes + a->runtime_count; r++) {
        startable += r->known_threads != NULL;
        started += r->known_threads && has_started(r);
    }
    if (!(a->mkl_is_linked && started == startable) && !(startable <= 1 && is_only_thread()))
        return 0;
    a->mkl_is_linked = true;
    return a->mkl_threads();
}

static int blas_threads(advisers *a) {
    long least = stricter(mkl_threads(a), a->blis_threads ? a->blis_threads() : 0);
    for (int i = 0; i < OPENBLAS_NAMINGS; i++)
        least = stricter(least, openblas_threads(a, &a->openblas[i]));
    return (int)least;
}

typedef struct {
    bool wants_blas_threads;
    bool is_introduced; /* this thread is, to the runtimes that keep a list of threads */
    int greeting_count;
    adviser *greetings[MOST_RUNTIMES];
    thread_advice advice;
} question;

/* The answer while the loader's list cannot be locked. */
static atomic_int last_blas_threads;

static void ask(advisers *a, void *context) {
    question *q = context;
    for (const openmp_runtime *r = a->runtimes; r < a->runtimes + a->runtime_count; r++)
        if (!q->is_introduced && r->known_threads && r->is_permanent && has_started(r))
            q->greetings[q->greeting_count++] = r->in_parallel;
    if (!q->is_introduced && q->greeting_count > 0)
        return;
    q->advice.is_in_region = is_in_region(a);
    if (q->wants_blas_threads && !q->advice.is_in_region) {
        q->advice.blas_threads = blas_threads(a);
        atomic_store_explicit(&last_blas_threads, q->advice.blas_threads, memory_order_relaxed);
    }
}

/* LLVM's runtime lists a thread at its first question, under a lock that a fork takes before it takes ours.
   So that question is put between two visits to the advisers. */
thread_advice brisk_thread_advice(bool wants_blas_threads) {
    question q = {.wants_blas_threads = wants_blas_threads};
    if (!brisk_with_advisers(ask, &q))
        q.advice.blas_threads = atomic_load(&last_blas_threads);
    if (q.greeting_count > 0) {
        const int saved_errno = errno;
        for (int i = 0; i < q.greeting_count; i++)
            q.greetings[i]();
        errno = saved_errno;
        q.is_introduced = true;
        brisk_with_advisers(ask, &q);
    }
    return q.advice;
}

static void add_place(const openmp_runtime *runtime, int place, cpu_set_t *processors) {
    int numbers[CPU_SETSIZE];
    const int count = runtime->place_size(place);
    if (count > CPU_SETSIZE)
        return;
    runtime->place_processors(place, numbers);
    for (int i = 0; i < count; i++)
        CPU_SET((size_t)numbers[i], processors);
}

static void add_places(advisers *a, void *processors) {
    for (const openmp_runtime *r = a->runtimes; r < a->runtimes + a->runtime_count; r++)
        if (!r->known_threads && r->places && r->place_size && r->place_processors)
            for (int place = 0; place < r->places(); place++)
                add_place(r, place, processors);
}

void brisk_add_openmp_places(cpu_set_t *processors) { brisk_with_advisers(add_places, processors); }
