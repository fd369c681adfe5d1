/* The contracts of the factorizations. Part of kernel.h. */
#ifndef BRISK_FACTOR_H
#define BRISK_FACTOR_H

#include "kernel/types.h"
#include "kernel/view.h"

#define FACTOR_KERNELS(X) X(lu, ALL_TYPES) X(small_lu, ALL_TYPES)

/* P A = L U in LAPACK's storage, and then A X = B for a square A. Columns are contiguous. */
typedef struct {
    matrix_view a;
    matrix_view b;        /* no columns for getrf; replaced by X unless a pivot is 0 */
    void *pivots;         /* as LAPACK numbers them, from 1 */
    bool has_wide_pivots; /* they have 64 bits, and else 32 */
    bool has_no_lapack;   /* to which a matrix that is singular within rounding could be left */
} lu_problem;

/* Step k exchanges row k with `row`. These two count from 0. */
INLINE void set_pivot(const lu_problem *p, ptrdiff_t k, ptrdiff_t row) {
    if (p->has_wide_pivots)
        ((int64_t *)p->pivots)[k] = row + 1;
    else
        ((int32_t *)p->pivots)[k] = (int32_t)(row + 1);
}

INLINE ptrdiff_t pivot_at(const lu_problem *p, ptrdiff_t k) {
    return (p->has_wide_pivots ? (ptrdiff_t)((int64_t *)p->pivots)[k] : ((int32_t *)p->pivots)[k]) - 1;
}

/* Takes any size and any entries, at no great speed. Returns LAPACK's info. */
typedef ptrdiff_t lu_kernel(const lu_problem *p);

/* Takes an A of up to LU_SMALL_ORDER rows and columns, and any B. It may return LU_DECLINED, with A and B as
   they were: for an entry of A that is NaN or near overflow, and for a pivot that is only rounding error. The
   caller's LAPACK may find that pivot to be 0, and programs count on the error that follows. */
typedef lu_kernel small_lu_kernel;
enum { LU_DECLINED = -1, LU_SMALL_ORDER = 8 };

#endif
