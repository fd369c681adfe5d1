/* The contracts of the kernels for triangles. Part of kernel.h. Each uses little more than GEMM_STACK_BYTES
   of stack. */
#ifndef BRISK_KERNEL_TRIANGLE_H
#define BRISK_KERNEL_TRIANGLE_H

#include "kernel/gemm.h"

#define TRIANGLE_KERNELS(X) X(syrk, REAL_TYPES) X(trsm, REAL_TYPES)

enum { TRIANGLE_MOST_SIZE = 128 };

/* One triangle of C = alpha A A' + beta C, for n up to TRIANGLE_MOST_SIZE. In the terms, B is A'. */
typedef void syrk_kernel(const gemm_terms *t, const char *a, char *c, ptrdiff_t n, bool is_lower);

/* A lower triangle, with T(i, l) at first + i * down + l * across. An upper one is walked from its far end,
   by negative steps. */
typedef struct {
    const char *first;
    ptrdiff_t down, across;
    ptrdiff_t size;
    bool has_unit_diagonal; /* which is then not read */
    scalar alpha;
} triangle;

/* Replaces each right-hand side b with the x for which T x = alpha b, for a size up to TRIANGLE_MOST_SIZE.
   Unknown i of system j is at x + i * step + j * next_system. Either next_system is one element, or step is
   plus or minus one. */
typedef void trsm_kernel(const triangle *t, char *x, ptrdiff_t step, ptrdiff_t next_system,
                         ptrdiff_t systems);

#endif
