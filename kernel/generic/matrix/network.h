/* Batcher's bitonic network, which sorts a window of 1, 2, 4, 8 or 16 vectors of keys without a branch.

   While it runs, key number i is in lane i / size of vector i % size. Most comparisons are between near
   numbers, and so between whole vectors, without a shuffle. Interleaving the vectors at the end restores
   memory's order. */
#ifndef BRISK_MATRIX_NETWORK_H
#define BRISK_MATRIX_NETWORK_H

#include "kernel/generic/matrix/keys.h"

/* A larger window saves a partition, but does more comparisons a key and needs more registers. */
enum { MOST_VECTORS = 16, WINDOW_KEYS = MOST_VECTORS * VECTOR_REALS };

/* b in the lanes whose number has that bit, a constant; else a. */
INLINE keys by_bit(keys a, keys b, int bit) {
#ifdef __clang__
    return bits_select((LANE_NUMBERS & bit) != 0, b, a);
#else
    return __builtin_shuffle(a, b, LANE_NUMBERS + (((LANE_NUMBERS & bit) != 0) & VECTOR_REALS));
#endif
}

/* Orders each two keys whose numbers differ in the bits of `distance`, the highest of which is `top`. */
INLINE void order_pairs(keys *v, int size, int distance, int top) {
    UNROLL
    for (int i = 0; i < size; i++) {
        const int j = i ^ distance % size;
        if (j < i)
            continue;
        const keys other = bits_exchange(v[j], distance / size);
        const keys low = keys_min(v[i], other), high = keys_max(v[i], other);
        v[j] = bits_exchange(by_bit(high, low, top / size), distance / size);
        v[i] = by_bit(low, high, top / size);
    }
}

INLINE void interleave(keys *v, int size) {
    keys zipped[MOST_VECTORS];
    UNROLL
    for (int i = 0; i < size / 2; i++) {
        zipped[2 * i] = SHUFFLE(v[i], v[i + size / 2], ZIP_LOW);
        zipped[2 * i + 1] = SHUFFLE(v[i], v[i + size / 2], ZIP_HIGH);
    }
    UNROLL
    for (int i = 0; i < size; i++)
        v[i] = zipped[i];
}

/* Merges sorted runs of 2^level keys in pairs: against each other's mirror image, then at halving distances.
 */
INLINE void merge_runs(keys *v, int size, int level) {
    if (1 << level >= size * VECTOR_REALS)
        return;
    order_pairs(v, size, (2 << level) - 1, 1 << level);
    UNROLL
    for (int step = 1; step <= level; step++)
        order_pairs(v, size, 1 << (level - step), 1 << (level - step));
}

INLINE void sort_vectors(keys *v, int size) {
    _Static_assert(WINDOW_KEYS <= 1 << 8, "a level is missing");
    /* Written out, so that each level's loop has a constant length. */
    merge_runs(v, size, 0), merge_runs(v, size, 1), merge_runs(v, size, 2), merge_runs(v, size, 3);
    merge_runs(v, size, 4), merge_runs(v, size, 5), merge_runs(v, size, 6), merge_runs(v, size, 7);
    UNROLL
    for (int round = 0; round < __builtin_ctz(size); round++)
        interleave(v, size);
}

INLINE void sort_in_registers(key *window, int size) {
    keys v[MOST_VECTORS];
    UNROLL
    for (int i = 0; i < size; i++)
        v[i] = load_keys(window + i * VECTOR_REALS);
    sort_vectors(v, size);
    UNROLL
    for (int i = 0; i < size; i++)
        store_keys(window + i * VECTOR_REALS, v[i]);
}

/* The length of the smallest window for 1 to WINDOW_KEYS keys. */
INLINE ptrdiff_t window_for(ptrdiff_t count) {
    return (ptrdiff_t)1 << (32 - __builtin_clz((unsigned)(count - 1) | (VECTOR_REALS - 1)));
}

static NOINLINE void sort_wide_window(key *window, ptrdiff_t length) {
    if (length == 16 * VECTOR_REALS)
        sort_in_registers(window, 16);
    else if (length == 8 * VECTOR_REALS)
        sort_in_registers(window, 8);
    else if (length == 4 * VECTOR_REALS)
        sort_in_registers(window, 4);
    else
        sort_in_registers(window, 2);
}

INLINE void sort_window(key *window, ptrdiff_t length) {
    if (length == VECTOR_REALS)
        sort_in_registers(window, 1);
    else
        sort_wide_window(window, length);
}

#endif
