/* Portable 16-byte vectors, in the compiler's own terms. kernel/simd/vector.h has the contract. */
#ifndef BRISK_SIMD_H
#define BRISK_SIMD_H

#include "kernel/simd/first_lanes.h"
#include "kernel/simd/shuffles.h"

#if BRISK_REAL_BYTES == 4
INLINE vec vec_splat(real x) { return (vec){x, x, x, x}; }
INLINE vec vec_swap_pairs(vec v) { return (vec){v[1], v[0], v[3], v[2]}; }
INLINE vec vec_zip_low(vec a, vec b) { return (vec){a[0], b[0], a[1], b[1]}; }
INLINE vec vec_zip_high(vec a, vec b) { return (vec){a[2], b[2], a[3], b[3]}; }
INLINE vec vec_zip_low_halves(vec a, vec b) { return (vec){a[0], a[1], b[0], b[1]}; }
INLINE vec vec_zip_high_halves(vec a, vec b) { return (vec){a[2], a[3], b[2], b[3]}; }
#else
INLINE vec vec_splat(real x) { return (vec){x, x}; }
INLINE vec vec_swap_pairs(vec v) { return (vec){v[1], v[0]}; }
INLINE vec vec_zip_low(vec a, vec b) { return (vec){a[0], b[0]}; }
INLINE vec vec_zip_high(vec a, vec b) { return (vec){a[1], b[1]}; }
INLINE vec vec_zip_low_halves(vec a, vec b) { return vec_zip_low(a, b); }
INLINE vec vec_zip_high_halves(vec a, vec b) { return vec_zip_high(a, b); }
#endif

INLINE vec vec_fma(vec a, vec b, vec c) { return a * b + c; }
INLINE vec vec_fma_scalar(vec a, real x, vec c) { return a * x + c; }
INLINE vec in_register(vec v) { return v; }
INLINE void keep_until_here(vec v) { (void)v; }
INLINE vec vec_of_blocks(const char *const p[BLOCKS]) { return vec_load(p[0]); }
INLINE vec vec_splat_block(const char *p) { return vec_load(p); }
INLINE vec vec_permute(vec v, vec_words index) {
    const vec_words words = (vec_words)v;
    return (vec)(vec_words){words[index[0]], words[index[1]], words[index[2]], words[index[3]]};
}
INLINE vec vec_max_words(vec a, vec b) {
    typedef uint32_t unsigned_words __attribute__((vector_size(BRISK_VECTOR_BYTES)));
    const vec_words is_a = (vec_words)((unsigned_words)a > (unsigned_words)b);
    return (vec)((is_a & (vec_words)a) | (~is_a & (vec_words)b));
}
INLINE void vec_exchange_blocks(vec v[BLOCKS]) { (void)v; }
INLINE block vec_sum_blocks(vec v) { return v; }
INLINE void vec_stream(char *p, vec v) { vec_store(p, v); }
INLINE void finish_streaming(void) {}
INLINE vec vec_max(vec a, vec b) { return vec_select(a > b, a, b); }

INLINE vec vec_sqrt(vec v) {
    vec root = v;
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        root[i] = OF_PRECISION(__builtin_sqrt)(v[i]);
    return root;
}

INLINE lane_set lanes_of(vec_bits mask) {
    const vec_bits bits = mask & ((vec_bits){0} + 1) << LANE_NUMBERS;
    lane_set set = 0;
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        set += (lane_set)bits[i];
    return set;
}

INLINE lane_set lanes_equal(vec a, vec b) { return lanes_of(a == b); }

#include "kernel/simd/halves.h"

#endif
