/* kernel/simd/kept_lanes.h has the contract. */
#ifndef BRISK_MASKED_LOAD_H
#define BRISK_MASKED_LOAD_H

#include "simd.h"

INLINE vec vec_load_kept(vec v, const char *p, vec_bits keep, bool is_readable) {
    (void)is_readable;
#if BRISK_REAL_BYTES == 4
    return AVX(mask_loadu)(v, JOIN(AVX_WIDTH, movepi32, _mask)((vec_integers)keep), p);
#else
    return AVX(mask_loadu)(v, JOIN(AVX_WIDTH, movepi64, _mask)((vec_integers)keep), p);
#endif
}

#endif
