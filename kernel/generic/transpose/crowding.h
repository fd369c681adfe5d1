/* Lines whose step is a multiple of a large power of two fall on a few of L1's sets, and drive each other
 * out. */
#ifndef BRISK_TRANSPOSE_CROWDING_H
#define BRISK_TRANSPOSE_CROWDING_H

#include "kernel/gemm.h"

/* Whether L1 cannot hold a piece of each line, because of their step rather than their number. */
INLINE bool are_crowded(ptrdiff_t lines, ptrdiff_t step) {
    return step % (8 * CACHE_LINE) == 0 && lines > lines_that_stay(step);
}

#endif
