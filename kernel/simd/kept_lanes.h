/* Loads and stores of some lanes, for instruction sets without masks. Each instruction set's masked.h gives:

     vec_load_kept(v, p, keep, is_readable)   v, with the reals at p in the lanes where `keep` is negative.
                                              There v must be 0. Unless `is_readable`, it reads no others
     vec_load_lanes(p, set, idle)             reads only that lane_set. The other lanes come from `idle`
     vec_store_lanes(p, set, v)               writes only that lane_set
     vec_keep_lanes(set, v)                   v in that lane_set, and else 0

   Bits of a set beyond the last lane are ignored. vec_load_lanes and vec_keep_lanes hide their results from
   Clang, which would otherwise multiply first and mask afterwards, and so raise flags in the idle lanes. */
#ifndef BRISK_KEPT_LANES_H
#define BRISK_KEPT_LANES_H

#include "kernel/simd/lanes.h"

/* Where code is optimised for size, these long sequences are shared. */
#ifdef __OPTIMIZE_SIZE__
#define BY_LANE static inline __attribute__((unused))
#else
#define BY_LANE INLINE
#endif

BY_LANE vec vec_load_kept(vec v, const char *p, vec_bits keep, bool is_readable) {
    if (is_readable)
        return (vec)((vec_bits)v | ((vec_bits)vec_load(p) & (keep < 0)));
    static const real zero = 0;
    vec kept = vec_zero();
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        kept[i] = real_at(keep[i] < 0 ? p + i * REAL_BYTES : (const char *)&zero);
    return (vec)((vec_bits)v | (vec_bits)kept);
}

INLINE vec hidden(vec v) {
#ifdef __clang__
    __asm__("" : "+m"(v));
#endif
    return v;
}

BY_LANE vec vec_load_lanes(const char *p, lane_set set, vec idle) {
    if ((set & ALL_LANES) == ALL_LANES)
        return vec_load(p);
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        if (set >> i & 1)
            idle[i] = real_at(p + i * REAL_BYTES);
    return hidden(idle);
}

BY_LANE void vec_store_lanes(char *p, lane_set set, vec v) {
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        if (set >> i & 1)
            *(unaligned_real *)(p + i * REAL_BYTES) = v[i];
}

INLINE vec vec_keep_lanes(lane_set set, vec v) { return hidden(vec_keep(mask_of(set), v)); }

#endif
