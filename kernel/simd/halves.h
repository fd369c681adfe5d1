/* Partial 16-byte vectors for instruction sets without masks. Two overlapping 8-byte halves cover the reals,
   so every lane holds one of them:

       three floats x y z:   | x y | y z |       one double x:   | x | x |       one float: four copies */
#ifndef BRISK_HALVES_H
#define BRISK_HALVES_H

#include "kernel/simd/vector.h"

typedef double vec_halves __attribute__((vector_size(16)));
typedef double unaligned_half __attribute__((aligned(1), may_alias));

/* The offset of the high half; negative for a single float. */
typedef ptrdiff_t vec_part;
enum { PART_LEAST_BYTES = REAL_BYTES };

INLINE vec_part vec_part_of(ptrdiff_t reals) { return ELEMENT_BYTES == 8 ? 0 : reals * REAL_BYTES - 8; }

INLINE vec vec_load_part(const char *p, vec_part high) {
    if (high < 0)
        return vec_splat(real_at(p));
    return (vec)(vec_halves){*(const unaligned_half *)p, *(const unaligned_half *)(p + high)};
}

INLINE void vec_store_part(char *p, vec_part high, vec v) {
    if (high < 0) {
        *(unaligned_real *)p = v[0];
        return;
    }
    *(unaligned_half *)(p + high) = ((vec_halves)v)[1];
    *(unaligned_half *)p = ((vec_halves)v)[0];
}

#endif
