/* kernel/simd/kept_lanes.h has the contract. */
#ifndef BRISK_MASKED_LOAD_H
#define BRISK_MASKED_LOAD_H

#include "simd.h"

INLINE vec vec_load_kept(vec v, const char *p, vec_bits keep, bool is_readable) {
    (void)is_readable;
    return AVX(mask_loadu)(v, SIGNS_OF((vec_integers)keep), p);
}

#endif
