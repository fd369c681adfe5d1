/* NEON. kernel/generic/matrix/keys.h has the contract, and includes this. */
#ifndef BRISK_MATRIX_SIMD_H
#define BRISK_MATRIX_SIMD_H

INLINE keys keys_min(keys a, keys b) { return bits_select(a > b, b, a); }
INLINE keys keys_max(keys a, keys b) { return bits_select(a > b, a, b); }

INLINE lane_set lanes_below(keys a, keys b) { return lanes_of(a < b); }
INLINE lane_set lanes_with_nan(vec a, vec b) { return lanes_of((a != a) | (b != b)); }
INLINE void store_parted(key *low, key *high, keys v, lane_set set) {
    store_twice(low, high, to_front_by_table(v, set));
}

#endif
