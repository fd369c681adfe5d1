/* The names of kernel/simd/ that the element functions use, for a device: a vector is one thread's single
   real. kernel/generic/matrix/math.h has the contract of the rest. The build defines BRISK_REAL_BYTES. */
#ifndef BRISK_CUDA_LANES_H
#define BRISK_CUDA_LANES_H

#include "kernel/hints.h"

#include <math.h>
#include <string.h>

#if BRISK_REAL_BYTES == 4
typedef float real;
typedef uint32_t real_unsigned;
typedef int32_t vec_bits;
#else
typedef double real;
typedef uint64_t real_unsigned;
typedef int64_t vec_bits;
#endif

typedef real vec;
typedef real_unsigned vec_unsigned;
typedef bool vec_mask;

#define ELEMENT static __device__ __forceinline__ __attribute__((unused))
#define CONVERT(v, type) static_cast<type>(v)
/* C++ overloads these by precision. */
#define LIBRARY(name, v) name(v)
#define POWER(x, y) exact_power_or(x, y, pow(x, y))

#undef UNROLL
#define UNROLL _Pragma("unroll")

template <typename To, typename From> ELEMENT To same_bits(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

ELEMENT vec_unsigned unsigned_of(vec v) { return same_bits<vec_unsigned>(v); }
ELEMENT vec vec_of_unsigned(vec_unsigned w) { return same_bits<vec>(w); }
ELEMENT vec_unsigned unsigned_splat(real_unsigned x) { return x; }
ELEMENT vec vec_splat(real x) { return x; }
ELEMENT vec vec_select(vec_mask f, vec a, vec b) { return f ? a : b; }
ELEMENT bool mask_any(vec_mask f) { return f; }
ELEMENT vec vec_abs(vec v) { return vec_of_unsigned(unsigned_of(v) & (~(real_unsigned)0 >> 1)); }
ELEMENT vec vec_sqrt(vec v) { return sqrt(v); }

#include "kernel/cuda/power.h"

#endif
