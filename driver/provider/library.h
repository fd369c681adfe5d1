/* Opens other BLAS libraries. No function here may be called with a lock held,
   since dlopen runs constructors that may call us. */
#ifndef BRISK_LIBRARY_H
#define BRISK_LIBRARY_H

#include "driver/provider/linkage.h"
#include "driver/provider/names.h"
#include "kernel/kernel.h"

/* Who may take a call that is not ours. */
typedef struct {
    const void *caller;
    name_family family;
    routine_id routine;
    void *function; /* set for ROUTE_FALLBACK */
} forwarding;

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

void *brisk_library_symbol(const blas_library *library, const char *name);

/* The library that holds `symbol`, which may be NULL. */
const blas_library *brisk_library_of(const void *symbol);

#endif
