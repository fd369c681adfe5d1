/* The contracts of the factorizations. Part of kernel.h. */
#ifndef BRISK_FACTOR_H
#define BRISK_FACTOR_H

#include "kernel/types.h"
#include "kernel/view.h"

#define FACTOR_KERNELS(X)

/* P A = L U in LAPACK's storage, and then A X = B for a square A. Columns are contiguous. */
typedef struct {
    matrix_view a;
    matrix_view b;        /* no columns for getrf; replaced by X unless a pivot is 0 */
    void *pivots;         /* as LAPACK numbers them, from 1 */
    bool has_wide_pivots; /* they have 64 bits, and else 32 */
} lu_problem;

/* Returns LAPACK's info, or LU_DECLINED with nothing written. */
typedef ptrdiff_t lu_kernel(const lu_problem *p);

enum { LU_DECLINED = -1, LU_SMALL_ORDER = 8 };

#endif
