/* Shares the jobs of a plan among threads. */
#include "driver/conv/plan.h"
#include "driver/conv/windowed.h"
#include "driver/conv/winograd.h"
#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    const brisk_conv_plan *plan;
    conv_operands operands;
    int threads;
    atomic_ptrdiff_t *next_job;
} execution;

static void run_job(const execution *e, ptrdiff_t index, char *scratch) {
    const brisk_conv_plan *plan = e->plan;
    if (is_winograd(plan->choice.method))
        brisk_winograd_run(&(winograd_work){&plan->problem, &plan->winograd, plan->memory, &plan->tables,
                                            plan->ceiling, e->operands, scratch},
                           index);
    else
        brisk_windowed_run(
            &(windowed_work){&plan->problem, &plan->windowed, &plan->tables, e->operands, scratch}, index);
}

/* Claims the jobs from the result to before *end. Neighbours share input, and prefetch for each other, so the
   first claims are long. The last are short, so that the threads finish together. */
static ptrdiff_t claim(const execution *e, ptrdiff_t *end) {
    ptrdiff_t first = atomic_load(e->next_job);
    do
        *end = e->threads == 1 ? e->plan->jobs : first + divide_up(e->plan->jobs - first, 2 * e->threads);
    while (!atomic_compare_exchange_weak(e->next_job, &first, *end));
    return first;
}

/* A thread without scratch memory leaves the jobs to the others. */
static void claim_jobs(const void *context, ptrdiff_t unused) {
    const execution *e = context;
    const ptrdiff_t bytes = e->plan->scratch_bytes;
    /* Only a filter with tens of thousands of taps makes a window that is larger than a thread keeps. */
    char *const own = bytes > SCRATCH_LIMIT ? brisk_allocate_large(bytes) : NULL;
    char *const scratch = bytes > SCRATCH_LIMIT ? own : brisk_scratch(larger(bytes, 1));
    (void)unused;
    for (ptrdiff_t job, end = 0; scratch && end < e->plan->jobs;)
        for (job = claim(e, &end); job < end; job++)
            run_job(e, job, scratch);
    free(own);
}

bool brisk_conv_run(const brisk_conv_plan *plan, conv_operands operands) {
    atomic_ptrdiff_t next_job = 0;
    const int threads = plan->threads > 1 ? (int)smaller(plan->threads, brisk_thread_limit()) : 1;
    const execution e = {plan, operands, threads, &next_job};
    brisk_parallel_for(threads, threads, claim_jobs, &e);
    if (atomic_load(&next_job) == 0) /* a worker without memory may have taken every turn */
        claim_jobs(&e, 0);
    return atomic_load(&next_job) > 0;
}
