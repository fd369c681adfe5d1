/* What the element functions work on, on a device: one real for each thread. kernel/generic/matrix/lanes.h
   has the contract. The build defines BRISK_REAL_BYTES. */
#ifndef BRISK_CUDA_LANES_H
#define BRISK_CUDA_LANES_H

#include "kernel/compiler.h"

#include <math.h>
#include <string.h>

#if BRISK_REAL_BYTES == 4
typedef float real;
typedef uint32_t word;
typedef int32_t integers;
#else
typedef double real;
typedef uint64_t word;
typedef int64_t integers;
#endif

typedef real reals;
typedef word words;
typedef bool flags;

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

ELEMENT words words_of(reals v) { return same_bits<words>(v); }
ELEMENT reals reals_of(words w) { return same_bits<reals>(w); }
ELEMENT words every_word(word x) { return x; }
ELEMENT reals every(real x) { return x; }
ELEMENT reals pick(flags f, reals a, reals b) { return f ? a : b; }
ELEMENT bool somewhere(flags f) { return f; }
ELEMENT reals square_root(reals v) { return sqrt(v); }

#include "kernel/cuda/power.h"

#endif
