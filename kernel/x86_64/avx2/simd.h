/* AVX2 with FMA. kernel/simd/vector.h has the contract. */
#ifndef BRISK_SIMD_H
#define BRISK_SIMD_H

#include "kernel/simd/first_lanes.h"
#include "kernel/x86_64/avx.h"

INLINE lane_set lanes_of(vec_bits mask) { return (lane_set)AVX(movemask)((vec)mask); }
INLINE lane_set lanes_equal(vec a, vec b) { return lanes_of(a == b); }

#if BRISK_VECTOR_BYTES == 32
/* Two overlapping blocks cover a partial vector. AVX2's masked load would leave zeros to meet an infinity. */
typedef ptrdiff_t vec_part;
enum { PART_LEAST_BYTES = BLOCK_BYTES };

INLINE vec_part vec_part_of(ptrdiff_t reals) { return reals * REAL_BYTES - BLOCK_BYTES; }
INLINE vec vec_load_part(const char *p, vec_part high) {
    return vec_of_blocks((const char *[]){p, p + high});
}
INLINE void vec_store_part(char *p, vec_part high, vec v) {
    _mm_storeu_ps((float *)p, _mm256_castps256_ps128((__m256)v));
    _mm_storeu_ps((float *)(p + high), _mm256_extractf128_ps((__m256)v, 1));
}
#else
#include "kernel/simd/halves.h"
#endif

#endif
