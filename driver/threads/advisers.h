/* The functions of the loaded libraries that tell how many threads a call may use. */
#ifndef BRISK_ADVISERS_H
#define BRISK_ADVISERS_H

#include <stdbool.h>

typedef int adviser(void);

typedef struct {
    adviser *in_parallel, *max_threads;
    int (*known_threads)(void *location); /* LLVM's and Intel's runtimes have it: 0 until they have started */
    adviser *places;                      /* libgomp's, with the next two */
    int (*place_size)(int place);
    void (*place_processors)(int place, int *processors);
    bool is_permanent; /* it is marked never to be unloaded, as LLVM's is */
} openmp_runtime;

typedef struct {
    adviser *threads, *threading; /* the latter gives an OPENBLAS_ constant */
    const int *started_threads;   /* 0 until its constructor has read the environment */
} openblas_library;

enum { OPENBLAS_SERIAL, OPENBLAS_PTHREADS, OPENBLAS_OPENMP };

/* Wheels bring their own copies of both kinds. Runtimes beyond this many are not asked. */
enum { MOST_RUNTIMES = 16, OPENBLAS_NAMINGS = 3 };

/* A function that is not loaded is NULL. Of several BLAS libraries with the same names, the first counts. */
typedef struct {
    int runtime_count;
    openmp_runtime runtimes[MOST_RUNTIMES];
    openblas_library openblas[OPENBLAS_NAMINGS];
    adviser *blis_threads, *mkl_threads;
    bool mkl_is_linked; /* mkl_threads has no more need of the loader, once its OpenMP runtime has started */
} advisers;

/* Calls `use` while no library can be unloaded and no other thread is in here, so `use` must not enter the
   loader, nor wait for a lock that a fork takes. Returns false instead if the loader's list cannot be
   locked. Leaves errno as it was. */
bool brisk_with_advisers(void (*use)(advisers *found, void *context), void *context);

#endif
