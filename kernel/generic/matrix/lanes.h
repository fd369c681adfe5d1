/* What the element functions work on, on the host: a vector of reals. kernel/cuda/lanes.h defines the same
   names for a single real.

     ELEMENT                      qualifies a function
     reals, words, integers       the lanes as numbers, and as unsigned and signed bits
     flags                        what a comparison gives; combined with & and |
     every(x), every_word(x)      x in every lane
     words_of(v), reals_of(w)     the same bits
     pick(f, a, b)                a where f holds, else b
     somewhere(f)                 whether f holds in some lane
     CONVERT(v, type)             the lanes' values in another type
     square_root(v)
     LIBRARY(name, v), POWER(x, y)
                                  the C library's function, a lane at a time */
#ifndef BRISK_MATRIX_LANES_H
#define BRISK_MATRIX_LANES_H

#include "kernel/simd/vector.h"

#include <math.h>

#if BRISK_REAL_BYTES == 4
typedef uint32_t word;
#else
typedef uint64_t word;
#endif

#define ELEMENT INLINE
#define CONVERT(v, type) __builtin_convertvector(v, type)
#define LIBRARY(name, v) by_lane(OF_PRECISION(name), v)
#define POWER(x, y) by_lane_of_two(OF_PRECISION(pow), x, y)

typedef vec reals;
typedef vec_bits integers, flags;
typedef word words __attribute__((vector_size(BRISK_VECTOR_BYTES)));

ELEMENT words words_of(reals v) { return (words)v; }
ELEMENT reals reals_of(words w) { return (reals)w; }
ELEMENT words every_word(word x) { return (words){0} + x; }
ELEMENT reals every(real x) { return x - vec_zero(); }
ELEMENT reals pick(flags f, reals a, reals b) { return (reals)((f & (flags)a) | (~f & (flags)b)); }

ELEMENT bool somewhere(flags f) {
    real_bits found = 0;
    for (int i = 0; i < VECTOR_REALS; i++)
        found |= f[i];
    return found != 0;
}

/* One instruction, since these files are built with the vectoriser on and without errno. */
ELEMENT reals square_root(reals v) {
    reals root = v;
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++)
        root[i] = OF_PRECISION(sqrt)(v[i]);
    return root;
}

static NOINLINE reals by_lane(real (*function)(real), reals v) {
    for (int i = 0; i < VECTOR_REALS; i++)
        v[i] = function(v[i]);
    return v;
}

static NOINLINE reals by_lane_of_two(real (*function)(real, real), reals a, reals b) {
    for (int i = 0; i < VECTOR_REALS; i++)
        a[i] = function(a[i], b[i]);
    return a;
}

#endif
