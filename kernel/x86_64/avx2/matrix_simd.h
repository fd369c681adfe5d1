/* AVX2. kernel/generic/matrix/keys.h has the contract, and includes this. */
#ifndef BRISK_MATRIX_SIMD_H
#define BRISK_MATRIX_SIMD_H

#if BRISK_REAL_BYTES == 4
INLINE keys keys_min(keys a, keys b) { return (keys)_mm256_min_epi32((__m256i)a, (__m256i)b); }
INLINE keys keys_max(keys a, keys b) { return (keys)_mm256_max_epi32((__m256i)a, (__m256i)b); }
#else
INLINE keys keys_min(keys a, keys b) { return (keys)AVX(blendv)((vec)a, (vec)b, (vec)(a > b)); }
INLINE keys keys_max(keys a, keys b) { return (keys)AVX(blendv)((vec)b, (vec)a, (vec)(a > b)); }
#endif

INLINE lane_set lanes_below(keys a, keys b) { return lanes_of(a < b); }
INLINE lane_set lanes_with_nan(vec a, vec b) { return lanes_of((vec_bits)AVX(cmp)(a, b, _CMP_UNORD_Q)); }
INLINE void store_parted(key *low, key *high, keys v, lane_set set) {
    store_twice(low, high, to_front_by_table(v, set));
}

#endif
