/* Lines whose step is a multiple of a large power of two fall on a few of L1's sets, and drive each other
 * out. */
#ifndef BRISK_TRANSPOSE_CROWDING_H
#define BRISK_TRANSPOSE_CROWDING_H

#include "kernel/gemm.h"

/* Whether L1 cannot hold a piece of each line, because of their step rather than their number. */
INLINE bool are_crowded(ptrdiff_t lines, ptrdiff_t step) {
    return step % (8 * CACHE_LINE) == 0 && lines > lines_that_stay(step);
}

/* A processor that sees a constant step fetches many lines ahead. If they are crowded, that drives out those
   that are still to be used. So they go by groups, each in an order whose steps all differ: 0 1 3 6 2 7 5 4.
 */
enum { SCRAMBLED_LINES = 8 };

INLINE void scramble(ptrdiff_t offsets[SCRAMBLED_LINES], ptrdiff_t step) {
    UNROLL
    for (int i = 0; i < SCRAMBLED_LINES; i++)
        offsets[i] = i * (i + 1) / 2 % SCRAMBLED_LINES * step;
}

/* Fewer lines do not repay the preparation, and a longer line hides the wait for the next. */
INLINE bool repay_scrambling(ptrdiff_t lines, ptrdiff_t bytes, ptrdiff_t step) {
    return lines >= 4 * SCRAMBLED_LINES && bytes <= CACHE_LINE && are_crowded(lines, step);
}

#endif
