/* AVX-512 F, VL, DQ and BW. kernel/simd/vector.h has the contract. */
#ifndef BRISK_SIMD_H
#define BRISK_SIMD_H

#include "kernel/x86_64/avx.h"

#if BRISK_VECTOR_BYTES / BRISK_REAL_BYTES == 16
typedef __mmask16 vec_part;
#else
typedef __mmask8 vec_part;
#endif

#if BRISK_REAL_BYTES == 4
#define SIGNS_OF JOIN(AVX_WIDTH, movepi32, _mask)
#define COMPARE_REALS JOIN(AVX_WIDTH, cmp, _ps_mask)
#else
#define SIGNS_OF JOIN(AVX_WIDTH, movepi64, _mask)
#define COMPARE_REALS JOIN(AVX_WIDTH, cmp, _pd_mask)
#endif

INLINE lane_set lanes_of(vec_bits mask) { return SIGNS_OF((vec_integers)mask); }
INLINE lane_set lanes_equal(vec a, vec b) { return COMPARE_REALS(a, b, _CMP_EQ_OQ); }

enum { PART_LEAST_BYTES = REAL_BYTES };

INLINE vec_part vec_part_of(ptrdiff_t reals) { return (vec_part)((1U << reals) - 1); }

/* Idle lanes get a quiet NaN. Masking the arithmetic instead would rely on the compiler to keep the mask. */
INLINE vec vec_load_part(const char *p, vec_part part) {
    return AVX(mask_loadu)(vec_splat((real)__builtin_nanf("")), part, p);
}
INLINE void vec_store_part(char *p, vec_part part, vec v) { AVX(mask_storeu)(p, part, v); }

INLINE vec vec_load_first(const char *p, ptrdiff_t reals) { return AVX(maskz_loadu)(vec_part_of(reals), p); }
INLINE void vec_store_first(char *p, ptrdiff_t reals, vec v) { vec_store_part(p, vec_part_of(reals), v); }

#endif
