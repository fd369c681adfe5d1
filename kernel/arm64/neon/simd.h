/* NEON. kernel/simd/vector.h has the contract. */
#ifndef BRISK_SIMD_H
#define BRISK_SIMD_H

#include "kernel/simd/first_lanes.h"
#include "kernel/simd/shuffles.h"

#include <arm_neon.h>

#if BRISK_REAL_BYTES == 4
#define NEON(operation) operation##_f32
INLINE vec vec_swap_pairs(vec v) { return vrev64q_f32(v); }
#else
#define NEON(operation) operation##_f64
INLINE vec vec_swap_pairs(vec v) { return vextq_f64(v, v, 1); }
#endif

INLINE vec vec_splat(real x) { return NEON(vdupq_n)(x); }
INLINE vec vec_fma(vec a, vec b, vec c) { return NEON(vfmaq)(c, a, b); }
/* A multiply-add by lane: x needs no broadcast. */
INLINE vec vec_fma_scalar(vec a, real x, vec c) { return NEON(vfmaq_n)(c, a, x); }
INLINE vec vec_zip_low(vec a, vec b) { return NEON(vzip1q)(a, b); }
INLINE vec vec_zip_high(vec a, vec b) { return NEON(vzip2q)(a, b); }
INLINE vec vec_zip_low_halves(vec a, vec b) { return (vec)vzip1q_f64((float64x2_t)a, (float64x2_t)b); }
INLINE vec vec_zip_high_halves(vec a, vec b) { return (vec)vzip2q_f64((float64x2_t)a, (float64x2_t)b); }
INLINE vec in_register(vec v) { return v; }
INLINE void keep_until_here(vec v) { (void)v; }
INLINE vec vec_of_blocks(const char *const p[BLOCKS]) { return vec_load(p[0]); }
INLINE vec vec_splat_block(const char *p) { return vec_load(p); }
INLINE vec vec_permute(vec v, vec_words index) {
    return (vec)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)(index * 0x04040404 + 0x03020100));
}
INLINE vec vec_max_words(vec a, vec b) { return (vec)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b); }
INLINE void vec_exchange_blocks(vec v[BLOCKS]) { (void)v; }
INLINE block vec_sum_blocks(vec v) { return v; }
/* Arm cores stop allocating by themselves when they see whole cache lines written. */
INLINE void vec_stream(char *p, vec v) { vec_store(p, v); }
INLINE void finish_streaming(void) {}
INLINE vec vec_max(vec a, vec b) { return NEON(vmaxq)(a, b); }
INLINE vec vec_sqrt(vec v) { return NEON(vsqrtq)(v); }

/* Summing the halves of 8-byte lanes gives the same, since the upper ones are 0. */
INLINE lane_set lanes_of(vec_bits mask) {
    return vaddvq_u32((uint32x4_t)(mask & ((vec_bits){0} + 1) << LANE_NUMBERS));
}

INLINE lane_set lanes_equal(vec a, vec b) { return lanes_of(a == b); }

#include "kernel/simd/halves.h"

#endif
