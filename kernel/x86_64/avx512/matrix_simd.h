/* AVX-512. kernel/generic/matrix/keys.h has the contract, and includes this. */
#ifndef BRISK_MATRIX_SIMD_H
#define BRISK_MATRIX_SIMD_H

#if BRISK_REAL_BYTES == 4
#define ON_KEYS(operation, suffix) _mm512_##operation##_epi32##suffix
#else
#define ON_KEYS(operation, suffix) _mm512_##operation##_epi64##suffix
#endif

INLINE keys keys_min(keys a, keys b) { return (keys)ON_KEYS(min, )((__m512i)a, (__m512i)b); }
INLINE keys keys_max(keys a, keys b) { return (keys)ON_KEYS(max, )((__m512i)a, (__m512i)b); }
INLINE lane_set lanes_below(keys a, keys b) { return ON_KEYS(cmplt, _mask)((__m512i)a, (__m512i)b); }
INLINE lane_set lanes_with_nan(vec a, vec b) { return COMPARE_REALS(a, b, _CMP_UNORD_Q); }

#if BRISK_REAL_BYTES == 4
INLINE void store_parted(key *low, key *high, keys v, lane_set set) {
    const __m512i others = _mm512_mask_compress_epi32((__m512i)v, (__mmask16)~set, (__m512i)v);
    const __m512i at_back = _mm512_permutexvar_epi32((__m512i)(VECTOR_REALS - 1 - LANE_NUMBERS), others);
    store_twice(low, high, (keys)_mm512_mask_compress_epi32(at_back, (__mmask16)set, (__m512i)v));
}
#else
/* The permutation reads only the low bits of each index. */
INLINE void store_parted(key *low, key *high, keys v, lane_set set) {
    const keys order = (keys)_mm512_set1_epi32(brisk_front_orders[set]);
    store_twice(low, high, (keys)_mm512_permutexvar_epi64((__m512i)(order >> 4 * LANE_NUMBERS), (__m512i)v));
}
#endif

#endif
