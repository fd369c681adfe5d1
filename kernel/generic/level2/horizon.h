/* A pass down a few columns side by side, of a matrix beyond L1, prefetches a little further down. Near their
   ends it turns to the starts of the next few, which the processor would find too late by itself. */
#ifndef BRISK_LEVEL2_HORIZON_H
#define BRISK_LEVEL2_HORIZON_H

#include "kernel/simd/vector.h"

/* Covers the latency of L3, and keeps what eight columns have asked for in L1. */
enum { AHEAD_BYTES = 512 };

/* Up to here, a matrix of short columns comes from L2 as fast without help. */
enum { FAR_BYTES = 192 << 10 };

/* In bytes along the pass. Before `turn` it looks `near` ahead, and from there on `far`. */
typedef struct {
    ptrdiff_t turn, near, far;
} horizon;

/* For a pass from `first` to `end`, in that direction. The next one starts at `next`, counted from the same
   origin. */
INLINE horizon horizon_of(ptrdiff_t first, ptrdiff_t end, ptrdiff_t next, ptrdiff_t direction) {
    const ptrdiff_t near = direction * smaller(AHEAD_BYTES, direction * (end - first));
    return (horizon){end - near, near, next - end + near};
}

/* `count` and `direction` are constants. */
INLINE void look_ahead(int count, char *const columns[], ptrdiff_t at, const horizon *ahead,
                       ptrdiff_t direction) {
    if (at & (CACHE_LINE - VECTOR_BYTES))
        return;
    at += direction * at < direction * ahead->turn ? ahead->near : ahead->far;
    UNROLL
    for (int c = 0; c < count; c++)
        prefetch_to_l1(columns[c] + at);
}

#endif
