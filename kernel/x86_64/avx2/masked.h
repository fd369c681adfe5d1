/* kernel/simd/kept_lanes.h has the contract. */
#ifndef BRISK_MASKED_H
#define BRISK_MASKED_H

#include "kernel/simd/lanes.h"

INLINE vec vec_load_kept(vec v, const char *p, vec_bits keep, bool is_readable) {
    (void)is_readable;
    return (vec)((vec_bits)v | (vec_bits)AVX(maskload)((const real *)p, (vec_integers)keep));
}

INLINE vec vec_load_lanes(const char *p, lane_set set, vec idle) {
    return hidden(vec_load_kept(vec_keep(~mask_of(set), idle), p, mask_of(set), false));
}

INLINE void vec_store_lanes(char *p, lane_set set, vec v) {
    AVX(maskstore)((real *)p, (vec_integers)mask_of(set), v);
}

INLINE vec vec_keep_lanes(lane_set set, vec v) { return hidden(vec_keep(mask_of(set), v)); }

#endif
