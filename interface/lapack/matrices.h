/* LAPACK's arguments as the drivers take them. */
#ifndef BRISK_LAPACK_MATRICES_H
#define BRISK_LAPACK_MATRICES_H

#include "driver/lapack/lapack.h"
#include "interface/entry/blas.h"

INLINE matrix_view matrix_of(char *data, ptrdiff_t rows, ptrdiff_t cols, ptrdiff_t leading) {
    return (matrix_view){data, rows, cols, ELEMENT_BYTES, leading * ELEMENT_BYTES};
}

INLINE factored_matrix with_op(unsigned op, factored_matrix f) {
    return changed_factors(f, (transposes(op) ? FACTOR_TURNED : 0) |
                                  (IS_COMPLEX && conjugates(op) ? FACTOR_CONJUGATED : 0));
}

/* For EARLY_INFO: the place of the first 0 on the diagonal, from 1. */
INLINE ptrdiff_t info_of_diagonal(const char *a, ptrdiff_t n, ptrdiff_t leading) {
    for (ptrdiff_t j = 0; j < n; j++) {
        real_bits parts[PARTS];
        memcpy(parts, a + j * (leading + 1) * ELEMENT_BYTES, ELEMENT_BYTES);
        if (!LIKELY((uint64_t)(parts[0] | parts[PARTS - 1]) << (65 - 8 * REAL_BYTES)))
            return j + 1;
    }
    return DECLINED;
}

#endif
