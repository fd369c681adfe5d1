/* The search for a pivot, without a branch that depends on where it is. */
#ifndef BRISK_GENERIC_SEARCH_H
#define BRISK_GENERIC_SEARCH_H

#include "kernel/generic/factor/pivots.h"

/* Each lane's first largest size, and its row. */
typedef struct {
    vec largest;
    vec_bits row;
} search;

INLINE vec_bits rows_from(ptrdiff_t first) { return LANE_NUMBERS / PARTS + (real_bits)first; }

/* Rows come in order, so the later is the larger, which takes less time to find than a selection. */
INLINE void consider(search *s, vec sizes, vec_bits rows) {
    s->row = (vec_bits)vec_max_words((vec)s->row, (vec)((sizes > s->largest) & rows));
    s->largest = vec_max(s->largest, sizes);
}

INLINE vec largest_size(const search *s) {
    vec largest = s->largest;
    UNROLL
    for (int level = IS_COMPLEX; level < __builtin_ctz(VECTOR_REALS); level++)
        largest = vec_max(largest, vec_exchange(largest, 1 << level));
    return largest;
}

/* Some lane has that size. */
INLINE ptrdiff_t first_row_of_size(const search *s, vec size) {
    real_bits rows[VECTOR_REALS];
    memcpy(rows, &s->row, sizeof rows);
    lane_set lanes = lanes_equal(s->largest, size) & (IS_COMPLEX ? 0x5555 : ALL_LANES);
    ptrdiff_t row = rows[__builtin_ctz(lanes)];
    while (!LIKELY(!(lanes &= lanes - 1)))
        row = smaller(row, rows[__builtin_ctz(lanes)]);
    return row;
}

#endif
