/* What the kernels for a small LU share. */
#ifndef BRISK_GENERIC_LU_H
#define BRISK_GENERIC_LU_H

#include "kernel/generic/factor/pivots.h"

/* Any shape of up to LU_SMALL_ORDER rows and columns. */
INTERNAL small_lu_kernel KERNEL(lu_by_columns);

/* ---- Substitution. x[i] is row i of LANES columns of B ---- */

INLINE void through_triangles(int most, ptrdiff_t n, vec *x, const char *a, ptrdiff_t across,
                              const divisor *diagonal) {
    UNROLL
    for (int i = 1; i < most; i++) {
        if (i >= n)
            break;
        UNROLL
        for (int k = 0; k < i; k++)
            x[i] = less_multiple(x[i], x[k], a + k * across + i * ELEMENT_BYTES);
    }
    UNROLL
    for (int k = most - 1; k >= 0; k--) {
        if (k >= n)
            continue;
        x[k] = divided(x[k], &diagonal[k]);
        UNROLL
        for (int i = k - 1; i >= 0; i--)
            x[i] = less_multiple(x[i], x[k], a + k * across + i * ELEMENT_BYTES);
    }
}

INLINE vec row_of_columns(char *const columns[LANES], ptrdiff_t row) {
    const char *from[LANES];
    UNROLL
    for (int l = 0; l < LANES; l++)
        from[l] = columns[l] + row * ELEMENT_BYTES;
    return vec_of_elements(from);
}

/* Replaces B by X, once A holds the factors. The order n is at most the constant `most`. Idle lanes repeat
   the last column. */
INLINE void substitute(int most, ptrdiff_t n, const lu_problem *p, row_order order, const divisor *diagonal) {
    const ptrdiff_t b_across = p->b.across;
    ptrdiff_t across = p->a.across;
    const char *const a = p->a.data;
    char *b = p->b.data;
    for (ptrdiff_t left = p->b.cols; left > 0; left -= LANES, b += LANES * b_across) {
        /* Else the optimiser would work out and spill every address before the loop, mostly for one turn. */
        order = (row_order)opaque_offset(order);
        across = opaque_offset(across);
        const bool is_single = LANES == 1 || left == 1;
        char *columns[LANES];
        vec x[LU_SMALL_ORDER] = {0};
        UNROLL
        for (int l = 0; l < LANES; l++)
            columns[l] = b + (l < 2 ? l : smaller(l, left - 1)) * b_across;
        if (is_single) {
            UNROLL
            for (int i = 0; i < most; i++)
                if (i < n)
                    x[i] = vec_splat_element(b + row_at(order, i) * ELEMENT_BYTES);
        } else {
            UNROLL
            for (int i = 0; i < most; i++)
                if (i < n)
                    x[i] = row_of_columns(columns, row_at(order, i));
        }
        through_triangles(most, n, x, a, across, diagonal);
        UNROLL
        for (int l = 0; l < LANES; l++) {
            if (l >= left)
                break;
            UNROLL
            for (int i = 0; i < most; i++)
                if (i < n)
                    vec_store_lane(b + l * b_across + i * ELEMENT_BYTES, x[i], l);
        }
    }
}

#endif
