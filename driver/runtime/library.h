/* Other BLAS libraries: opening one, and telling what it is. No function here may be called with a lock held,
   since dlopen runs constructors that may call us. */
#ifndef BRISK_LIBRARY_H
#define BRISK_LIBRARY_H

#include "driver/runtime/names.h"
#include "driver/runtime/objects.h"
#include "kernel/kernel.h"

/* Who may take a call that is not ours. */
typedef struct {
    const void *caller;
    name_family family;
    routine_id routine;
    void *function; /* set for ROUTE_FALLBACK */
} forwarding;

typedef enum {
    GRADE_PLAIN,    /* the reference BLAS or GSL's: our kernels beat it at every size */
    GRADE_OPENBLAS, /* what our routes are timed against */
    GRADE_OTHER,
} library_grade;

/* Immutable, and never freed or unloaded. */
typedef struct blas_library {
    const struct blas_library *next;
    void *handle;
    bool is_wide; /* its integers have 64 bits */
    library_grade grade;
    void *routines[ROUTINE_COUNT]; /* NULL where it lacks one */
    void *xerbla;
} blas_library;

/* NULL if `path` is not a BLAS, is a copy of us, or is not loaded and may not be. */
const blas_library *brisk_library_open(const char *path, bool may_load);

/* The loaded OpenBLAS of a wheel that has those names, or NULL. */
const blas_library *brisk_wheel_library(name_family family);

/* The library that holds `symbol`, which may be NULL. */
const blas_library *brisk_library_of(const void *symbol);

/* The grade of the BLAS that holds `routine`, and that is known to stay loaded. Does not enter the loader. */
library_grade brisk_grade_of(const void *routine);

bool brisk_is_ourselves(loaded_object object);

/* A GEMM routine that the object defines, if it is a BLAS other than us. */
void *brisk_gemm_in(loaded_object object);

/* Runs one of the library's idamax routines to learn the width of its integers. Either may be NULL. */
bool brisk_probe_is_wide(void *fortran_idamax, void *cblas_idamax);

#endif
