/* The reciprocals of a triangle's diagonal. */
#ifndef BRISK_TRIANGLE_DIAGONAL_H
#define BRISK_TRIANGLE_DIAGONAL_H

#include "kernel/simd/lanes.h"

/* Whether every element is so far from the ends of the range that inverting it loses nothing. A complex one
   is squared on the way. This looks at the bits, since comparing a NaN would raise a flag. */
INLINE bool can_be_inverted(vec v) {
    enum {
        FRACTION_BITS = REAL_LIMIT(MANT_DIG) - 1,
        BIAS = REAL_LIMIT(MAX_EXP) - 1,
        REACH = BIAS / PARTS - 16
    };
    vec_bits exponents = (vec_bits)(unsigned_of(vec_abs(v)) >> FRACTION_BITS);
    if (IS_COMPLEX) {
        const vec_bits others = (vec_bits)vec_swap_pairs((vec)exponents);
        exponents = bits_select(exponents > others, exponents, others);
    }
    return mask_all((exponents > BIAS - REACH) & (exponents < BIAS + REACH));
}

/* Element i of `to`, for i from `first` to `end`, becomes the reciprocal of the one at diagonal + i * step,
   with those signs flipped. It writes whole vectors from 0 on, so `first` is below LANES. Returns false if
   some element cannot be inverted. */
INLINE bool invert_diagonal(char *to, const char *diagonal, ptrdiff_t step, ptrdiff_t first, ptrdiff_t end,
                            vec signs) {
    for (ptrdiff_t i = 0; i < end; i += LANES, to += VECTOR_BYTES) {
        const char *elements[LANES];
        UNROLL
        for (int l = 0; l < LANES; l++)
            elements[l] = diagonal + larger(smaller(i + l, end - 1), first) * step;
        const vec v = vec_flip(vec_of_elements(elements), signs);
        if (!can_be_inverted(v))
            return false;
        vec_store(to, IS_COMPLEX ? vec_conjugate(v) / (v * v + vec_swap_pairs(v * v)) : 1 / v);
    }
    return true;
}

#endif
