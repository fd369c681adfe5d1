/* In the compiler's own terms. kernel/generic/matrix/keys.h has the contract, and includes this. */
#ifndef BRISK_MATRIX_SIMD_H
#define BRISK_MATRIX_SIMD_H

/* The sign of a - b, corrected for overflow. Without a comparison of 8-byte lanes, as in SSE2, the compiler
   would take the vectors apart. */
INLINE vec_bits is_below(keys a, keys b) {
    typedef uint64_t wrapping __attribute__((vector_size(BRISK_VECTOR_BYTES)));
    const keys difference = (keys)((wrapping)a - (wrapping)b);
    return REAL_BYTES == 4 ? a < b : (difference ^ ((a ^ b) & (difference ^ a))) >> (8 * REAL_BYTES - 1);
}

INLINE keys keys_min(keys a, keys b) { return b ^ ((a ^ b) & is_below(a, b)); }
INLINE keys keys_max(keys a, keys b) { return a ^ ((a ^ b) & is_below(a, b)); }

INLINE lane_set lanes_below(keys a, keys b) {
    lane_set set = 0;
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        set |= (lane_set)(a[i] < b[i]) << i;
    return set;
}

INLINE lane_set lanes_with_nan(vec a, vec b) { return lanes_of((a != a) | (b != b)); }

INLINE void store_parted(key *low, key *high, keys v, lane_set set) {
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++) {
        const ptrdiff_t is_in = set >> i & 1;
        *low = high[-1] = v[i];
        low += is_in;
        high += is_in - 1;
    }
}

#endif
