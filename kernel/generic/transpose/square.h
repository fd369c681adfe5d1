/* The steps of transposing a square of LANES elements in registers. */
#ifndef BRISK_TRANSPOSE_SQUARE_H
#define BRISK_TRANSPOSE_SQUARE_H

#include "kernel/generic/transpose/change.h"

/* The elements of a cache line. */
enum { BAND = CACHE_LINE / ELEMENT_BYTES };

/* Prefetches, for each vector, the end of the one that lies `ahead` bytes on. */
INLINE void load_tile(vec v[LANES], const char *from, ptrdiff_t step, ptrdiff_t ahead, bool prefetches) {
    UNROLL
    for (int i = 0; i < LANES; i++, from = opaque(from + step)) {
        v[i] = in_register(vec_load(from));
        if (prefetches)
            prefetch_to_l1(from + ahead + VECTOR_BYTES - 1);
    }
}

/* Prefetches, for each vector, the end of the one that lies a cache line on. */
INLINE void store_tile(char *to, ptrdiff_t step, const vec v[LANES], bool prefetches) {
    UNROLL
    for (int i = 0; i < LANES; i++, to = (char *)opaque(to + step)) {
        vec_store(to, v[i]);
        if (prefetches)
            prefetch_to_l1(to + CACHE_LINE + VECTOR_BYTES - 1);
    }
}

INLINE void turn_tile(const vec_change *change, vec v[LANES]) {
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = changed(change, v[i]);
    vec_transpose(v);
}

#endif
