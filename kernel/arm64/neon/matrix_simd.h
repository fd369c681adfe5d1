/* NEON. kernel/generic/matrix/keys.h has the contract, and
 * includes this. */
#ifndef BRISK_MATRIX_SIMD_H
#define BRISK_MATRIX_SIMD_H

INLINE keys keys_min(keys a, keys b) { return choose(a > b, b, a); }
INLINE keys keys_max(keys a, keys b) { return choose(a > b, a, b); }
INLINE vec reals_max(vec a, vec b) { return NEON(vmaxq)(a, b); }

/* Summing the halves of 8-byte lanes gives the same, since the upper ones are 0. */
INLINE lane_set lanes_of(vec_bits flags) {
    return vaddvq_u32((uint32x4_t)(flags & every_key(1) << LANE_NUMBERS));
}

INLINE lane_set lanes_below(keys a, keys b) { return lanes_of(a < b); }
INLINE lane_set lanes_with_nan(vec a, vec b) { return lanes_of((a != a) | (b != b)); }
INLINE void store_parted(key *low, key *high, keys v, lane_set set) {
    store_twice(low, high, to_front_by_table(v, set));
}

#endif
