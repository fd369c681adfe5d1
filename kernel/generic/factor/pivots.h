/* What the kernels of factors share: sizes that are unusual, division by a pivot, and the order of a few
 * rows. */
#ifndef BRISK_GENERIC_PIVOTS_H
#define BRISK_GENERIC_PIVOTS_H

#include "kernel/generic/routines.h"
#include "masked.h"

enum { TINY_ORDER = IS_COMPLEX ? TINY_COMPLEX_ORDER : TINY_REAL_ORDER };

/* The bits of the least size that is declined. Elimination seldom grows an entry 2^12 times. As integers,
   the bits of sizes are in the sizes' order, with NaN last, and comparing them raises no flag. */
INLINE vec_bits unusual_size(void) { return (vec_bits)vec_splat(REAL_LIMIT(MAX) / 0x1p16F); }

/* Whether the first of these sizes is neither 0, subnormal nor unusual. */
INLINE bool has_normal_reciprocal(vec size) {
    const real_bits bits = ((vec_bits)size)[0];
    return bits >= ((vec_bits)vec_splat(REAL_LIMIT(MIN)))[0] && bits < unusual_size()[0];
}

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

/* Of a vector that one entry fills. Told that the other lanes are not wanted, Clang would let them hold
   anything, and raise flags there. */
INLINE void store_entry(char *to, vec v) { vec_store_lane(to, hidden(v), 0); }

INLINE vec vec_one(void) { return IS_COMPLEX ? vec_alternate(1, 0) : vec_splat(1); }

INLINE vec real_parts(vec v) { return IS_COMPLEX ? vec_keep((LANE_NUMBERS & 1) == 0, v) : v; }

/* Serves set_divisor in place of vec_sizes, for a pivot that may be near overflow. */
INLINE vec bounded_sizes(vec v) {
    const vec major = vec_max(vec_abs(v), vec_swap_pairs(vec_abs(v)));
    return IS_COMPLEX ? -vec_max(-major, -(vec)unusual_size()) : v;
}

/* For a pivot other than 0, and its vec_sizes. */
INLINE vec reciprocal_of(vec pivot, vec size) {
    divisor d;
    set_divisor(&d, pivot, size);
    return IS_COMPLEX ? vec_conjugate(pivot * d.scale) / d.norm * d.scale : 1 / pivot;
}

/* sum - x f, for the element f at `factor`. */
INLINE vec less_multiple(vec sum, vec x, const char *factor) {
    sum = vec_fma_scalar(-x, real_at(factor), sum);
    return IS_COMPLEX ? vec_fma_scalar(-vec_times_i(x), real_at(factor + REAL_BYTES), sum) : sum;
}

/* ---- The order of the rows ---- */

INLINE void exchange_entries(char *x, char *y) {
    char kept[ELEMENT_BYTES];
    memcpy(kept, x, ELEMENT_BYTES);
    memmove(x, y, ELEMENT_BYTES);
    memcpy(y, kept, ELEMENT_BYTES);
}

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

#endif
