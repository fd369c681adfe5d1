/* What AVX2 and AVX-512 share: everything in a simd.h but partial vectors and sets of lanes. */
#ifndef BRISK_AVX_H
#define BRISK_AVX_H

#include "kernel/simd/vector.h"

#include <immintrin.h>

#if BRISK_VECTOR_BYTES == 64
#define AVX_WIDTH _mm512_
typedef __m512i vec_integers;
#elif BRISK_VECTOR_BYTES == 32
#define AVX_WIDTH _mm256_
typedef __m256i vec_integers;
#else
#define AVX_WIDTH _mm_
typedef __m128i vec_integers;
#endif

/* The intrinsic for this width, on this file's reals. */
#if BRISK_REAL_BYTES == 4
#define AVX(operation) JOIN(AVX_WIDTH, operation, _ps)
INLINE vec vec_swap_pairs(vec v) { return AVX(permute)(v, 0xb1); }
#else
#define AVX(operation) JOIN(AVX_WIDTH, operation, _pd)
INLINE vec vec_swap_pairs(vec v) { return AVX(permute)(v, 0x55 & ((1 << VECTOR_REALS) - 1)); }
#endif

INLINE vec vec_splat(real x) { return AVX(set1)(x); }
INLINE vec vec_fma(vec a, vec b, vec c) { return AVX(fmadd)(a, b, c); }
INLINE vec vec_fma_scalar(vec a, real x, vec c) { return vec_fma(a, vec_splat(x), c); }
INLINE vec vec_max(vec a, vec b) { return AVX(max)(a, b); }
INLINE vec vec_sqrt(vec v) { return AVX(sqrt)(v); }

/* As integers, which Intel's processors since Ice Lake zip on two ports instead of one. */
#define AVX_ZIP(half, unit, a, b) ((vec)JOIN(AVX_WIDTH, half, unit)((vec_integers)(a), (vec_integers)(b)))
INLINE vec vec_zip_low_halves(vec a, vec b) { return AVX_ZIP(unpacklo, _epi64, a, b); }
INLINE vec vec_zip_high_halves(vec a, vec b) { return AVX_ZIP(unpackhi, _epi64, a, b); }
INLINE vec vec_zip_low(vec a, vec b) {
    return REAL_BYTES == 4 ? AVX_ZIP(unpacklo, _epi32, a, b) : vec_zip_low_halves(a, b);
}
INLINE vec vec_zip_high(vec a, vec b) {
    return REAL_BYTES == 4 ? AVX_ZIP(unpackhi, _epi32, a, b) : vec_zip_high_halves(a, b);
}

INLINE vec vec_max_words(vec a, vec b) {
    return (vec)JOIN(AVX_WIDTH, max, _epu32)((vec_integers)a, (vec_integers)b);
}

/* Left alone, GCC folds a load into each multiply-add that uses it, and so loads it several times. */
INLINE vec in_register(vec v) {
    __asm__("" : "+v"(v));
    return v;
}

/* For the results of masked.h. */
INLINE vec hidden(vec v) {
#ifdef __clang__
    v = in_register(v);
#endif
    return v;
}

/* x86's multiply-add may overwrite any of its operands. Given a factor that is dead, GCC puts the sum there,
   and a loop must then move every sum back. */
INLINE void keep_until_here(vec v) { __asm__ volatile("" : : "v"(v)); }

INLINE void vec_stream(char *p, vec v) { AVX(stream)((real *)p, v); }
INLINE void finish_streaming(void) { _mm_sfence(); }

INLINE __m128 load_block(const char *p) { return _mm_loadu_ps((const float *)p); }

/* Inserting from memory does not use the shuffle port, which is what limits a transposition. */
#if BRISK_VECTOR_BYTES == 64
INLINE vec vec_of_blocks(const char *const p[BLOCKS]) {
    __m512 v = _mm512_castps128_ps512(load_block(p[0]));
    v = _mm512_insertf32x4(v, load_block(p[1]), 1);
    v = _mm512_insertf32x4(v, load_block(p[2]), 2);
    return (vec)_mm512_insertf32x4(v, load_block(p[3]), 3);
}

INLINE vec vec_splat_block(const char *p) { return (vec)_mm512_broadcast_f32x4(load_block(p)); }

INLINE vec vec_permute(vec v, vec_words index) {
    return (vec)_mm512_permutexvar_ps((__m512i)index, (__m512)v);
}

INLINE void vec_exchange_blocks(vec v[BLOCKS]) {
    enum { EVEN = 0x88, ODD = 0xdd }; /* those blocks of one vector, then of the other */
    const __m512 even01 = _mm512_shuffle_f32x4((__m512)v[0], (__m512)v[1], EVEN),
                 odd01 = _mm512_shuffle_f32x4((__m512)v[0], (__m512)v[1], ODD);
    const __m512 even23 = _mm512_shuffle_f32x4((__m512)v[2], (__m512)v[3], EVEN),
                 odd23 = _mm512_shuffle_f32x4((__m512)v[2], (__m512)v[3], ODD);
    v[0] = (vec)_mm512_shuffle_f32x4(even01, even23, EVEN);
    v[1] = (vec)_mm512_shuffle_f32x4(odd01, odd23, EVEN);
    v[2] = (vec)_mm512_shuffle_f32x4(even01, even23, ODD);
    v[3] = (vec)_mm512_shuffle_f32x4(odd01, odd23, ODD);
}

INLINE block vec_sum_blocks(vec v) {
    typedef real half __attribute__((vector_size(32)));
    __m256 sum =
        (__m256)((half)_mm512_castps512_ps256((__m512)v) + (half)_mm512_extractf32x8_ps((__m512)v, 1));
    return (block)_mm256_castps256_ps128(sum) + (block)_mm256_extractf128_ps(sum, 1);
}
#elif BRISK_VECTOR_BYTES == 32
INLINE vec vec_of_blocks(const char *const p[BLOCKS]) {
    return (vec)_mm256_insertf128_ps(_mm256_castps128_ps256(load_block(p[0])), load_block(p[1]), 1);
}

INLINE vec vec_splat_block(const char *p) { return (vec)_mm256_broadcast_ps((const __m128 *)p); }

INLINE vec vec_permute(vec v, vec_words index) {
    return (vec)_mm256_permutevar8x32_ps((__m256)v, (__m256i)index);
}

INLINE void vec_exchange_blocks(vec v[BLOCKS]) {
    const __m256 lows = _mm256_permute2f128_ps((__m256)v[0], (__m256)v[1], 0x20);
    v[1] = (vec)_mm256_permute2f128_ps((__m256)v[0], (__m256)v[1], 0x31);
    v[0] = (vec)lows;
}

INLINE block vec_sum_blocks(vec v) {
    return (block)_mm256_castps256_ps128((__m256)v) + (block)_mm256_extractf128_ps((__m256)v, 1);
}
#else
INLINE vec vec_of_blocks(const char *const p[BLOCKS]) { return vec_load(p[0]); }
INLINE vec vec_splat_block(const char *p) { return vec_load(p); }
INLINE vec vec_permute(vec v, vec_words index) { return (vec)_mm_permutevar_ps((__m128)v, (__m128i)index); }
INLINE void vec_exchange_blocks(vec v[BLOCKS]) { (void)v; }
INLINE block vec_sum_blocks(vec v) { return v; }
#endif

#endif
