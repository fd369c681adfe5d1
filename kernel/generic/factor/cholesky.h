/* What the kernels of Cholesky's factorization share. */
#ifndef BRISK_GENERIC_CHOLESKY_H
#define BRISK_GENERIC_CHOLESKY_H

#include "kernel/generic/factor/pivots.h"

/* Rounding may have decided the sign of a pivot that is no larger than this, for that entry of A. */
INLINE real doubtful_size(const cholesky_problem *p, real entry) {
    return LIKELY(!p->has_no_lapack) ? real_magnitude(entry) * (16 * REAL_LIMIT(EPSILON)) : 0;
}

/* The info for pivot k, which is not above that size. */
INLINE ptrdiff_t verdict_on(const cholesky_problem *p, ptrdiff_t k, real pivot, real doubtful) {
    return p->has_no_lapack || (pivot <= -doubtful && pivot >= -REAL_LIMIT(MAX)) ? k + 1 : DECLINED;
}

#endif
