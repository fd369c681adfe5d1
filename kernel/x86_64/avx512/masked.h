/* kernel/simd/kept_lanes.h has the contract. */
#ifndef BRISK_MASKED_H
#define BRISK_MASKED_H

#include "kernel/simd/lanes.h"

INLINE vec vec_load_kept(vec v, const char *p, vec_bits keep, bool is_readable) {
    (void)is_readable;
    return AVX(mask_loadu)(v, SIGNS_OF((vec_integers)keep), p);
}

INLINE vec vec_load_lanes(const char *p, lane_set set, vec idle) {
    return hidden(AVX(mask_loadu)(idle, (vec_part)set, p));
}
INLINE void vec_store_lanes(char *p, lane_set set, vec v) { AVX(mask_storeu)(p, (vec_part)set, v); }
INLINE vec vec_keep_lanes(lane_set set, vec v) { return hidden(AVX(maskz_mov)((vec_part)set, v)); }

#endif
