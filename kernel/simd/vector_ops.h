/* Vector operations that are built from a simd.h, the same way on every instruction set. */
#ifndef BRISK_VECTOR_OPS_H
#define BRISK_VECTOR_OPS_H

#include "kernel/simd/shuffles.h"
#include "simd.h"

/* `even` in the lanes of real parts, `odd` in those of imaginary parts. */
INLINE vec vec_alternate(real even, real odd) { return vec_zip_low(vec_splat(even), vec_splat(odd)); }

/* For idle lanes, where a quiet NaN raises no flag whatever it meets. */
INLINE vec vec_nan(void) { return vec_splat((real)__builtin_nanf("")); }

/* Negates the lanes in which `signs` is -0. */
INLINE vec vec_flip(vec v, vec signs) { return (vec)((vec_bits)v ^ (vec_bits)signs); }

/* Of each real. */
INLINE vec vec_abs(vec v) { return vec_keep(~(vec_bits)vec_splat(-0.0F), v); }

/* Each element's |re| + |im|, in all of its lanes. */
INLINE vec vec_sizes(vec v) { return IS_COMPLEX ? vec_abs(v) + vec_swap_pairs(vec_abs(v)) : vec_abs(v); }

INLINE vec vec_conjugate(vec v) { return IS_COMPLEX ? vec_flip(v, vec_alternate(0, -0.0F)) : v; }

/* The signs for vec_flip. */
INLINE vec conjugating_if(bool conjugates) {
    return IS_COMPLEX && conjugates ? vec_conjugate(vec_zero()) : vec_zero();
}

/* For complex elements. The second puts each one's real (0) or imaginary (1) part in both of its lanes. */
INLINE vec vec_times_i(vec v) { return vec_flip(vec_swap_pairs(v), vec_alternate(-0.0F, 0)); }
INLINE vec vec_dup(vec v, int part) { return part == 0 ? SHUFFLE(v, v, RE_LANE) : SHUFFLE(v, v, IM_LANE); }

/* An element of 8 bytes moves as one such lane, whether it is a double or two floats. */
typedef uint64_t vec_eights __attribute__((vector_size(BRISK_VECTOR_BYTES)));
typedef uint64_t unaligned_eight __attribute__((aligned(1), may_alias));

/* Every element comes from p. */
INLINE vec vec_splat_element(const char *p) {
    if (!IS_COMPLEX)
        return vec_splat(real_at(p));
    return ELEMENT_BYTES == 8 ? (vec)((vec_eights){0} + *(const unaligned_eight *)p) : vec_splat_block(p);
}

/* Element i comes from p[i]. */
INLINE vec vec_of_elements(const char *const p[LANES]) {
    typedef double doubles __attribute__((vector_size(BRISK_VECTOR_BYTES)));
    typedef double unaligned_double __attribute__((aligned(1), may_alias));
    if (ELEMENT_BYTES == BLOCK_BYTES)
        return vec_of_blocks(p);
    doubles wide = {0};
    vec narrow = {0};
    UNROLL
    for (int i = 0; i < LANES; i++) {
        if (ELEMENT_BYTES == 8)
            wide[i % (VECTOR_BYTES / 8)] = *(const unaligned_double *)p[i];
        else
            narrow[i] = real_at(p[i]);
    }
    return ELEMENT_BYTES == 8 ? (vec)wide : narrow;
}

INLINE element vec_element(vec v, ptrdiff_t i) { return element_of(v[i * PARTS], v[i * PARTS + PARTS - 1]); }

/* Stores element i alone. */
INLINE void vec_store_lane(char *p, vec v, ptrdiff_t i) {
    if (!IS_COMPLEX)
        element_store(p, vec_element(v, i));
    else if (ELEMENT_BYTES == 8)
        *(unaligned_eight *)p = ((vec_eights)v)[i];
    else
        *(unaligned_block *)p = (block){v[2 * i], v[2 * i + 1]};
}

/* Elements, ready to multiply vectors: their real parts, and their imaginary parts with the signs of a
   product. */
typedef struct {
    vec re, im;
} vec_factor;

/* Multiplies every element by x. */
INLINE vec_factor vec_factor_of(const scalar *x) {
    const real *parts = REALS_OF(*x);
    if (!IS_COMPLEX)
        return (vec_factor){vec_splat(parts[0]), vec_zero()};
    return (vec_factor){vec_splat(parts[0]), vec_flip(vec_splat(parts[1]), vec_alternate(-0.0F, 0))};
}

/* Multiplies each element by the one in the same place of x. */
INLINE vec_factor vec_factor_by_lane(vec x) {
    if (!IS_COMPLEX)
        return (vec_factor){x, vec_zero()};
    return (vec_factor){vec_dup(x, 0), vec_flip(vec_dup(x, 1), vec_alternate(-0.0F, 0))};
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
