/* The contracts of the kernels for gemv, syrk and trsm, which exist for the real types. Part of kernel.h.
   Each uses little more than GEMM_STACK_BYTES of stack. */
#ifndef BRISK_KERNEL_REAL_H
#define BRISK_KERNEL_REAL_H

#include "kernel/gemm.h"

/* y = alpha A x + beta y, for an A of m rows. b_down is the step of x, and c_across that of y; either may be
   negative. */
typedef void gemv_kernel(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m);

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

typedef struct {
    gemv_kernel *gemv;
    syrk_kernel *syrk;
    trsm_kernel *trsm;
} real_kernels;

#endif
