/* Masks, moves and reductions across the lanes of a vector. A lane holds one real, so a complex element has
   two. */
#ifndef BRISK_LANES_H
#define BRISK_LANES_H

#include "kernel/simd/vector_ops.h"

/* ---- The lanes as unsigned integers, which wrap round and shift without their sign ---- */

#if BRISK_REAL_BYTES == 4
typedef uint32_t real_unsigned;
#else
typedef uint64_t real_unsigned;
#endif
typedef real_unsigned vec_unsigned __attribute__((vector_size(BRISK_VECTOR_BYTES)));

/* Both keep the bits. */
INLINE vec_unsigned unsigned_of(vec v) { return (vec_unsigned)v; }
INLINE vec vec_of_unsigned(vec_unsigned v) { return (vec)v; }

INLINE vec_unsigned unsigned_splat(real_unsigned x) { return (vec_unsigned){0} + x; }

/* ---- Numbers and masks ---- */

/* 0, 1, 2 .. in the 4-byte words, which is what vec_permute counts. LANE_NUMBERS counts the reals. */
INLINE vec_words word_numbers(void) {
    vec_words numbers = {0};
    UNROLL
    for (int i = 0; i < VECTOR_BYTES / 4; i++)
        numbers[i] = i;
    return numbers;
}

/* So many lanes at either end: none for 0 or fewer, and all for VECTOR_REALS or more. */
INLINE vec_bits mask_first(ptrdiff_t reals) { return LANE_NUMBERS < (real_bits)reals; }
INLINE vec_bits mask_last(ptrdiff_t reals) { return LANE_NUMBERS >= (real_bits)(VECTOR_REALS - reals); }

#define ALL_LANES ((lane_set)(1U << VECTOR_REALS) - 1)

/* The lanes of the elements before element i, for i from 0 to LANES. */
// NOLINTNEXTLINE(clang-analyzer-core.*): a search for the largest element ends within its vector
INLINE lane_set lanes_before(ptrdiff_t i) { return (1U << i * PARTS) - 1; }

/* The inverse of lanes_of. */
INLINE vec_bits mask_of(lane_set set) {
    const vec_bits own_bit = ((vec_bits){0} + 1) << LANE_NUMBERS;
    return (own_bit & (real_bits)set) == own_bit;
}

INLINE bool mask_any(vec_bits mask) { return lanes_of(mask) != 0; }
INLINE bool mask_all(vec_bits mask) { return lanes_of(mask) == ALL_LANES; }

/* ---- Moves ---- */

/* Every element becomes element i. */
INLINE vec vec_splat_lane(vec v, ptrdiff_t i) {
    enum { WORDS = ELEMENT_BYTES / 4 };
    return vec_permute(v, (word_numbers() & (WORDS - 1)) + (int32_t)i * WORDS);
}

/* Every lane gets the one whose number differs from its own in the bits of `distance`, a constant. */
INLINE vec_bits bits_exchange(vec_bits v, int distance) {
#ifdef __clang__
    vec_bits result = v;
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        result[i] = v[i ^ distance];
    return result;
#else
    return __builtin_shuffle(v, LANE_NUMBERS ^ distance);
#endif
}

INLINE vec vec_exchange(vec v, int distance) { return (vec)bits_exchange((vec_bits)v, distance); }

/* ---- Reductions. Each takes the lanes in an order that depends only on the vector's width ---- */

/* Every lane gets the combination of all. */
INLINE vec_bits bits_reduce(vec_bits v, vec_bits (*combine)(vec_bits, vec_bits)) {
    UNROLL
    for (int level = 0; level < __builtin_ctz(VECTOR_REALS); level++)
        v = combine(v, bits_exchange(v, 1 << level));
    return v;
}

/* vec_max, for bits_reduce. */
INLINE vec_bits greater_reals(vec_bits a, vec_bits b) { return (vec_bits)vec_max((vec)a, (vec)b); }

/* Every lane gets the greatest real. With a NaN among them, it gets any of them. */
INLINE vec vec_largest(vec v) { return (vec)bits_reduce((vec_bits)v, greater_reals); }

/* The first element that holds the greatest real, or with a NaN, any element. Of vec_sizes, it is a pivot. */
INLINE ptrdiff_t vec_first_largest(vec v) {
    return __builtin_ctz(lanes_equal(v, vec_largest(v)) | 1U << (VECTOR_REALS - 1)) / PARTS;
}

/* The sum of the elements. */
INLINE element vec_sum(vec v) {
    const block b = vec_sum_blocks(v);
    const real even = BLOCK_REALS == 2 ? b[0] : b[0] + b[BLOCK_REALS - 2],
               odd = BLOCK_REALS == 2 ? b[1] : b[1] + b[BLOCK_REALS - 1];
    return IS_COMPLEX ? element_of(even, odd) : element_of(even + odd, 0);
}

/* Lanes whose number has the bit `distance` clear come from a, and the others from b. With `crosses`, each
   comes from the lane that differs from its own in that bit. */
INLINE vec vec_mix(vec a, vec b, int distance, bool crosses) {
#ifdef __clang__
    vec result = a;
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        result[i] = (i & distance ? b : a)[crosses ? i ^ distance : i];
    return result;
#else
    return __builtin_shuffle(
        a, b, (LANE_NUMBERS ^ (crosses ? distance : 0)) + (((LANE_NUMBERS & distance) != 0) & VECTOR_REALS));
#endif
}

/* Element i gets the sum of the elements of v[i % count]. `count` is a constant power of two, up to LANES.
   Spoils v. */
INLINE vec vec_fold(vec *v, int count) {
    UNROLL
    for (int level = 0; level < __builtin_ctz(LANES); level++) {
        const int distance = PARTS << level, pairs = count >> level >> 1;
        UNROLL
        for (int i = 0; i < pairs; i++)
            v[i] = vec_mix(v[2 * i], v[2 * i + 1], distance, false) +
                   vec_mix(v[2 * i], v[2 * i + 1], distance, true);
        if (pairs == 0)
            v[0] += vec_exchange(v[0], distance);
    }
    return v[0];
}

/* The totals of the lanes of BLOCK_REALS vectors. Each is summed in the same order. */
INLINE block vec_totals(const vec *v) {
    if (BLOCK_REALS == 2)
        return vec_sum_blocks(vec_zip_low(v[0], v[1]) + vec_zip_high(v[0], v[1]));
    const vec first = vec_zip_low(v[0], v[1]) + vec_zip_high(v[0], v[1]),
              second = vec_zip_low(v[BLOCK_REALS - 2], v[BLOCK_REALS - 1]) +
                       vec_zip_high(v[BLOCK_REALS - 2], v[BLOCK_REALS - 1]);
    return vec_sum_blocks(vec_zip_low_halves(first, second) + vec_zip_high_halves(first, second));
}

#endif
