/* Vector operations that are built from a simd.h, the same way on every instruction set. */
#ifndef BRISK_VECTOR_OPS_H
#define BRISK_VECTOR_OPS_H

#include "simd.h"

/* `even` in the lanes of real parts, `odd` in those of imaginary parts. */
INLINE vec vec_alternate(real even, real odd) { return vec_zip_low(vec_splat(even), vec_splat(odd)); }

/* Negates the lanes in which `signs` is -0. */
INLINE vec vec_flip(vec v, vec signs) { return (vec)((vec_bits)v ^ (vec_bits)signs); }

/* A scalar, ready to multiply vectors of elements. */
typedef struct {
    vec re, im;
} vec_factor;

INLINE vec_factor vec_factor_of(const scalar *x) {
    const real *parts = REALS_OF(*x);
    if (!IS_COMPLEX)
        return (vec_factor){vec_splat(parts[0]), vec_zero()};
    return (vec_factor){vec_splat(parts[0]), vec_flip(vec_splat(parts[1]), vec_alternate(-0.0F, 0))};
}

INLINE vec vec_scale(vec v, vec_factor x) {
    return IS_COMPLEX ? vec_fma(vec_swap_pairs(v), x.im, v * x.re) : v * x.re;
}

/* v * x + sum */
INLINE vec vec_scale_add(vec v, vec_factor x, vec sum) {
    sum = vec_fma(v, x.re, sum);
    return IS_COMPLEX ? vec_fma(vec_swap_pairs(v), x.im, sum) : sum;
}

/* Transposes the size x size square in each block of v[0 .. size - 1]. size is 1, 2 or 4. */
INLINE void vec_transpose_blocks(vec *v, int size) {
    if (size == 2) {
        vec low = vec_zip_low_halves(v[0], v[1]);
        v[1] = vec_zip_high_halves(v[0], v[1]);
        v[0] = low;
    } else if (size == 4) {
        vec low01 = vec_zip_low(v[0], v[1]), high01 = vec_zip_high(v[0], v[1]);
        vec low23 = vec_zip_low(v[2], v[3]), high23 = vec_zip_high(v[2], v[3]);
        v[0] = vec_zip_low_halves(low01, low23);
        v[1] = vec_zip_high_halves(low01, low23);
        v[2] = vec_zip_low_halves(high01, high23);
        v[3] = vec_zip_high_halves(high01, high23);
    }
}

/* Transposes a square of LANES elements. */
INLINE void vec_transpose(vec v[LANES]) {
    UNROLL
    for (int g = 0; g < BLOCKS; g++)
        vec_transpose_blocks(v + g * BLOCK_ELEMENTS, BLOCK_ELEMENTS);
    UNROLL
    for (int i = 0; i < BLOCK_ELEMENTS; i++) {
        vec same_place[BLOCKS];
        UNROLL
        for (int g = 0; g < BLOCKS; g++)
            same_place[g] = v[g * BLOCK_ELEMENTS + i];
        vec_exchange_blocks(same_place);
        UNROLL
        for (int g = 0; g < BLOCKS; g++)
            v[g * BLOCK_ELEMENTS + i] = same_place[g];
    }
}

#endif
