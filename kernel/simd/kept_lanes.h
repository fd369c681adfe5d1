/* A load that keeps some lanes, for instruction sets without masked loads. Each instruction set's
   masked_load.h gives:

     vec_load_kept(v, p, keep, is_readable)   v, with the reals at p in the lanes where `keep` is negative.
                                              There v must be 0. Unless `is_readable`, it reads no others */
#ifndef BRISK_KEPT_LANES_H
#define BRISK_KEPT_LANES_H

#include "simd.h"

INLINE vec vec_load_kept(vec v, const char *p, vec_bits keep, bool is_readable) {
    if (is_readable)
        return (vec)((vec_bits)v | ((vec_bits)vec_load(p) & (keep < 0)));
    static const real zero = 0;
    vec kept = vec_zero();
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        kept[i] = real_at(keep[i] < 0 ? p + i * REAL_BYTES : (const char *)&zero);
    return (vec)((vec_bits)v | (vec_bits)kept);
}

#endif
