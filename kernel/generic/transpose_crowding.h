/* Lines whose step is a multiple of a large power of two fall on a few of L1's sets, and drive each other
 * out. */
#ifndef BRISK_TRANSPOSE_CROWDING_H
#define BRISK_TRANSPOSE_CROWDING_H

#include "kernel/gemm.h"

/* Whether L1 cannot hold a piece of each line, because of their step rather than their number. */
INLINE bool are_crowded(ptrdiff_t lines, ptrdiff_t step) {
    return step % (8 * CACHE_LINE) == 0 && lines > lines_that_stay(step);
}

/* A processor fetches cache lines for the loads and stores that are waiting. If more of those share a set
   than it has ways, they drive each other out before they are used. So short, crowded lines are paced: they
   go one at a time, and idle stores after each keep the queues from holding many. A longer line makes enough
   stores itself. */
enum { PACED_LINE_BYTES = 2 * CACHE_LINE, MOST_PACING_STORES = 6 };

/* The stores that each line should take, its own included. They matter where all lines share one set, or two.
 */
INLINE ptrdiff_t pacing_stores(ptrdiff_t from_step, ptrdiff_t to_step) {
    enum { ONE_SET = 4096, TWO_SETS = ONE_SET / 2 };
    if (to_step % ONE_SET == 0)
        return MOST_PACING_STORES;
    return from_step % ONE_SET == 0 || (from_step | to_step) % TWO_SETS == 0 ? MOST_PACING_STORES / 2 : 0;
}

#endif
