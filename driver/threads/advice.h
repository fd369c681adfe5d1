/* What the BLAS libraries and OpenMP runtimes in the process say about threads. Asking does not wait for
   another thread's dlopen, and leaves errno as it was. */
#ifndef BRISK_ADVICE_H
#define BRISK_ADVICE_H

#include <sched.h>
#include <stdbool.h>

typedef struct {
    bool is_in_region; /* this thread is, in a parallel region of any OpenMP runtime */
    int blas_threads;  /* the least of the BLAS libraries' current counts, or 0 if none tells */
} thread_advice;

thread_advice brisk_thread_advice(bool wants_blas_threads);

/* Adds the processors of libgomp's places. Given any, it pins the main thread to the first as it loads, which
   may be before we can look at that thread's mask. */
void brisk_add_openmp_places(cpu_set_t *processors);

#endif
