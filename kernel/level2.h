/* The contracts of the kernels for a matrix and vectors. Part of kernel.h. */
#ifndef BRISK_LEVEL2_H
#define BRISK_LEVEL2_H

#include "kernel/gemm.h"
#include "kernel/view.h"

#define LEVEL2_KERNELS(X) X(gemv, REAL_TYPES) X(ger, ALL_TYPES)

/* y = alpha A x + beta y. One step of A is a single element. With beta = 0, y is not read. */
typedef struct {
    matrix_view a;
    const char *x; /* their first elements */
    char *y;
    ptrdiff_t x_step, y_step; /* either may be negative */
    scalar alpha, beta;
} gemv_problem;

/* Uses little more than GEMM_STACK_BYTES of stack. */
typedef void gemv_kernel(const gemv_problem *p);

/* A += alpha x y', at any size. A's columns are contiguous. */
typedef struct {
    matrix_view a;
    const char *x, *y;               /* their first elements */
    ptrdiff_t x_step, y_step;        /* either may be negative */
    scalar alpha;                    /* not 0 */
    bool conjugates_x, conjugates_y; /* read for complex types only */
} ger_problem;

/* A block of A gets the same bits as within the whole, if it has all the rows or at least GER_TALL_ROWS. */
typedef void ger_kernel(const ger_problem *p);
enum { GER_TALL_ROWS = 128 };

#endif
