/* Shuffles of two vectors whose pattern is known as they are compiled. */
#ifndef BRISK_SHUFFLES_H
#define BRISK_SHUFFLES_H

#include "kernel/simd/vector.h"

// clang-format off
#if BRISK_VECTOR_BYTES / BRISK_REAL_BYTES == 2
#define EACH_LANE(f) f(0), f(1)
#elif BRISK_VECTOR_BYTES / BRISK_REAL_BYTES == 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#elif BRISK_VECTOR_BYTES / BRISK_REAL_BYTES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), \
                     f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#endif
// clang-format on

#define OWN_NUMBER(i) (i)
#define LANE_NUMBERS ((vec_bits){EACH_LANE(OWN_NUMBER)})

/* Lane i of the result is lane f(i) of a and b, laid end to end. */
#ifdef __clang__
#define SHUFFLE(a, b, f) __builtin_shufflevector(a, b, EACH_LANE(f))
#else
#define SHUFFLE(a, b, f) __builtin_shuffle(a, b, (vec_bits){EACH_LANE(f)})
#endif
#define EVEN(i) (2 * (i))
#define ODD(i) (2 * (i) + 1)
#define RE_LANE(i) ((i) / 2 * 2)
#define IM_LANE(i) (RE_LANE(i) + 1)
#define ZIP_LOW(i) ((i) / 2 + (i) % 2 * VECTOR_REALS)
#define ZIP_HIGH(i) (ZIP_LOW(i) + VECTOR_REALS / 2)

#endif
