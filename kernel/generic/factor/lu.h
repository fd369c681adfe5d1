/* What the kernels for a small LU share: division by a pivot, the order of the rows, and substitution. */
#ifndef BRISK_GENERIC_LU_H
#define BRISK_GENERIC_LU_H

#include "kernel/generic/routines.h"
#include "kernel/simd/lanes.h"

/* Any shape of up to LU_SMALL_ORDER rows and columns. */
INTERNAL lu_kernel KERNEL(lu_by_columns);

/* The bits of the least size that is declined. Elimination grows an entry less than 2^12 times. As integers,
   the bits of sizes are in the sizes' order, with NaN last, and comparing them raises no flag. */
INLINE vec_bits unusual_size(void) { return (vec_bits)vec_splat(REAL_LIMIT(MAX) / 0x1p16F); }

/* The lanes in which `size` is more than 2^6 rounding errors of `terms`. Sizes that differ by a power of two
   have bits that differ by a constant. */
INLINE vec_bits outweighs_rounding(vec size, vec terms) {
    const vec_bits gap = (vec_bits)vec_splat(1) - (vec_bits)vec_splat(0x1p6F * REAL_LIMIT(EPSILON));
    return (vec_bits)terms - gap < (vec_bits)size;
}

/* ---- Division ---- */

/* We divide where LAPACK multiplies by a reciprocal. That serves a subnormal pivot too, and the pivot over
   itself is exactly 1. A complex v / p is (s v) conj(s p) / |s p|^2, where the power of two s brings the
   size of p just under 1, so that no step exceeds the quotient. A real divisor has only its `norm`, which is
   the pivot. */
typedef struct {
    vec norm, scale, re, im;
} divisor;

/* For a pivot other than 0, and its vec_sizes. */
INLINE void set_divisor(divisor *d, vec pivot, vec size) {
    if (!IS_COMPLEX) {
        d->norm = pivot;
        return;
    }
    const vec normal_size = vec_max(size, vec_splat(REAL_LIMIT(MIN)));
    const vec_bits quadruple = (vec_bits)normal_size + 2 * (vec_bits)vec_splat(REAL_LIMIT(MIN));
    d->scale = vec_keep(~quadruple, vec_splat(__builtin_inff())); /* the opposite exponent */
    const vec scaled = pivot * d->scale, squares = scaled * scaled;
    d->re = vec_dup(scaled, 0);
    d->im = vec_dup(scaled, 1);
    d->norm = squares + vec_swap_pairs(squares);
}

INLINE vec divided(vec v, const divisor *d) {
    if (IS_COMPLEX) {
        v *= d->scale;
        v = v * d->re - vec_times_i(v * d->im);
    }
    return v / d->norm;
}

/* ---- The order of the rows ---- */

/* Hexadecimal digit i is the row of the input that the exchanges so far have brought to place i. */
typedef uint32_t row_order;
enum { ROWS_IN_ORDER = 0x76543210 };

INLINE ptrdiff_t row_at(row_order order, ptrdiff_t place) { return order >> 4 * place & 7; }

/* The first digit that is 0 is the first to borrow when 1 is taken from each. */
INLINE ptrdiff_t place_of(row_order order, ptrdiff_t row) {
    const row_order ones = 0x11111111, differences = order ^ (row_order)row * ones;
    return __builtin_ctz((differences - ones) & 8 * ones) >> 2;
}

INLINE row_order with_places_exchanged(row_order order, ptrdiff_t i, ptrdiff_t j) {
    const row_order change = (order >> 4 * i ^ order >> 4 * j) & 7;
    return order ^ change << 4 * i ^ change << 4 * j;
}

/* ---- Substitution. x[i] is row i of LANES columns of B ---- */

/* sum - x f, for the element f at `factor`. */
INLINE vec less_multiple(vec sum, vec x, const char *factor) {
    sum = vec_fma_scalar(-x, real_at(factor), sum);
    return IS_COMPLEX ? vec_fma_scalar(-vec_times_i(x), real_at(factor + REAL_BYTES), sum) : sum;
}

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
