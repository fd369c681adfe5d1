/* What sorting and searching work on: vectors of keys, which are signed integers as wide as a real. Each
   instruction set's matrix_simd.h adds:

     keys_min(a, b), keys_max(a, b)
     lanes_below(a, b)         the set in which key a is less than key b
     lanes_with_nan(a, b)      the set in which either real is NaN
     store_parted(low, high, v, set)
                               stores those lanes in their order from `low` on, and the others just below
   `high`. It may spoil the rest of a vector's room at each. The two rooms are apart, or are the same one */
#ifndef BRISK_MATRIX_KEYS_H
#define BRISK_MATRIX_KEYS_H

#include "kernel/generic/matrix/kernels.h"
#include "kernel/simd/lanes.h"

typedef real_bits key __attribute__((may_alias));
typedef vec_bits keys;

#if BRISK_REAL_BYTES == 4
#define GREATEST_KEY INT32_MAX
#else
#define GREATEST_KEY INT64_MAX
#endif

INLINE keys every_key(real_bits x) { return (keys){0} + x; }
INLINE keys load_keys(const key *p) { return (keys)vec_load((const char *)p); }
INLINE void store_keys(key *p, keys v) { vec_store((char *)p, (vec)v); }

/* Of a vector, or of 8 lanes. Narrow instruction sets may lack an instruction for it. */
INLINE int count_lanes(lane_set set) {
    const uint64_t of_nibbles = 0x4332322132212110;
    if (VECTOR_BYTES > BLOCK_BYTES)
        return __builtin_popcount(set);
    return (int)((of_nibbles >> 4 * (set & 15) & 15) + (of_nibbles >> 4 * (set >> 4) & 15));
}

/* Given a set's lanes and then the others, this is store_parted. */
INLINE void store_twice(key *low, key *high, keys v) {
    store_keys(low, v);
    store_keys(high - VECTOR_REALS, v);
}

/* That order, for a vector of up to 32 bytes. */
INLINE keys to_front_by_table(keys v, lane_set set) {
    enum { WORDS = REAL_BYTES / 4 }; /* in a lane */
    const vec_words word = word_numbers();
    const vec_words lane = ((vec_words){0} + brisk_front_orders[set]) >> word / WORDS * 4 & 7;
    return (keys)vec_permute((vec)v, lane * WORDS | word % WORDS);
}

#include "matrix_simd.h"

#endif
