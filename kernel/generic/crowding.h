/* Lines whose step is a multiple of a large power of two fall on a few of L1's sets, and drive each other
 * out. */
#ifndef BRISK_CROWDING_H
#define BRISK_CROWDING_H

#include "kernel/gemm.h"
#include "kernel/hints.h"

/* Whether L1 cannot hold a piece of each line, because of their step rather than their number. */
INLINE bool are_crowded(ptrdiff_t lines, ptrdiff_t step) {
    return step % (8 * CACHE_LINE) == 0 && lines > lines_that_stay(step);
}

/* A loop that writes short pieces of such lines fetches them so far ahead of its stores that they are driven
   out, and fetched again. The processor stops running ahead when its queue of stores is full. So such a loop
   takes lines_per_turn at a time, which fill one way of L1, and calls hold_back after each turn. */
INLINE ptrdiff_t lines_per_turn(ptrdiff_t step) { return lines_that_stay(step) / L1_WAYS; }

/* A longer piece has more stores of its own, and so needs less help. */
INLINE bool outruns_its_stores(ptrdiff_t lines, ptrdiff_t step, ptrdiff_t piece_bytes) {
    enum { LEAST_STEP = 1024, MOST_BYTES = 256 };
    return step % LEAST_STEP == 0 && piece_bytes * lines_per_turn(step) <= MOST_BYTES &&
           lines > lines_per_turn(step) * (2 * L1_WAYS + piece_bytes / 8);
}

/* A turn of a product costs more to start than one of a copy, and repays that only at larger steps. */
INLINE bool product_outruns_its_stores(const gemm_terms *t, ptrdiff_t column_bytes, ptrdiff_t cols) {
    enum { LEAST_STEP = 2048 };
    return t->c_across % LEAST_STEP == 0 && outruns_its_stores(cols, t->c_across, column_bytes);
}

INLINE void hold_back(void) {
    enum { IDLE_STORES = 8 };
    __attribute__((unused)) volatile int idle;
    UNROLL
    for (int i = 0; i < IDLE_STORES; i++)
        idle = 0;
}

#endif
