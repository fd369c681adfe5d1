/* vec_load_first and vec_store_first for instruction sets without cheap masks: lane by lane. */
#ifndef BRISK_FIRST_LANES_H
#define BRISK_FIRST_LANES_H

#include "kernel/simd/vector.h"

INLINE vec vec_load_first(const char *p, ptrdiff_t reals) {
    vec v = vec_zero();
    /* Lane 0 has no test, or Clang would work out 0 times the other factor in advance, and raise a flag. */
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        if (i == 0 || i < reals)
            v[i] = real_at(p + i * REAL_BYTES);
    return v;
}

INLINE void vec_store_first(char *p, ptrdiff_t reals, vec v) {
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        if (i < reals)
            *(unaligned_real *)(p + i * REAL_BYTES) = v[i];
}

#endif
