/* The thread pool, and how much of it a call may use. */
#ifndef BRISK_THREADS_H
#define BRISK_THREADS_H

#include <stddef.h>

/* The most threads that a call from this thread may use now. */
int brisk_thread_limit(void);

/* In place of BRISK_NUM_THREADS, unless it is 0 or less. Returns the earlier choice, or 0. */
int brisk_choose_thread_limit(int threads);

/* The threads worth using for `work`, when each needs `work_per_thread` to repay waking it. */
int brisk_threads_for(ptrdiff_t work, ptrdiff_t work_per_thread);

typedef void parallel_task(const void *context, ptrdiff_t index);

/* Runs task(context, 0 .. count - 1) on the caller and at most `threads` - 1 workers, in no fixed order, and
   returns when all are done. The caller runs them alone if the pool is busy or cannot start a thread. */
void brisk_parallel_for(ptrdiff_t count, int threads, parallel_task *task, const void *context);

#endif
