/* What the iterations on two diagonals share.

   Whether a vector comes out negated can turn on the last bit of a shift, wherever a matrix has a symmetry.
   So an iteration that is given its diagonals exactly rounds as the reference's does, one operation at a
   time. A quick one, for values alone or for diagonals that a reduction has rounded already, takes the same
   steps by other formulas, in which a division need not wait for a root. */
#ifndef BRISK_GENERIC_ITERATION_H
#define BRISK_GENERIC_ITERATION_H

#include "kernel/generic/orthogonal/rotations.h"

#include <string.h>

#define ROUNDOFF (REAL_LIMIT(EPSILON) / 2)

INLINE real root_of(real x) { return OF_PRECISION(__builtin_sqrt)(x); }
INLINE real with_sign_of(real x, real sign) { return OF_PRECISION(__builtin_copysign)(x, sign); }
INLINE real greater(real x, real y) { return x > y ? x : y; }
INLINE real lesser(real x, real y) { return x < y ? x : y; }

/* The power of 2 that is at most x, or the least normal number. */
INLINE real power_below(real x) {
    real_bits bits;
    x = greater(x, REAL_LIMIT(MIN));
    memcpy(&bits, &x, sizeof bits);
    bits &= -((real_bits)1 << (REAL_LIMIT(MANT_DIG) - 1));
    memcpy(&x, &bits, sizeof bits);
    return x;
}

/* An unreduced block, as a sweep passes through it: in either direction, towards the end that converges.
   Entry i of e lies between entries i and i + 1 of d. Both are found at i * step. */
typedef struct {
    real *d, *e;
    ptrdiff_t step;
} path;

INLINE path path_between(const diagonals *t, ptrdiff_t from, ptrdiff_t to) {
    const bool descends = to < from;
    return (path){(real *)(void *)t->d + from, (real *)(void *)t->e + from - descends, descends ? -1 : 1};
}

/* The rotation that takes (f, g) to (r, 0). Its c is never negative. */
typedef struct {
    rotation by;
    real r;
} turn;

INTERNAL turn KERNEL(find_faint_turn)(real f, real g);

/* Below this, a square is subnormal. */
#define LEAST_ROOT (REAL_BYTES == 4 ? (real)0x1p-63 : (real)0x1p-511)

INLINE turn turn_of_length(real f, real g, real length) {
    return (turn){{real_magnitude(f) / length, g * with_sign_of(1, f) / length}, with_sign_of(length, f)};
}

INLINE turn find_turn(real f, real g) {
    if (!LIKELY(lesser(real_magnitude(f), real_magnitude(g)) > LEAST_ROOT))
        return KERNEL(find_faint_turn)(f, g);
    return turn_of_length(f, g, root_of(f * f + g * g));
}

/* Each sorts by selection, which decides the order of equal values' vectors. The first takes the earliest of
   the least values times `sign` to the front, and the second the latest of the least to the back. `vectors`
   ends with a NULL. */
INTERNAL void KERNEL(select_to_front)(real *d, ptrdiff_t n, real sign, agenda *const *vectors);
INTERNAL void KERNEL(select_to_back)(real *d, ptrdiff_t n, agenda *const *vectors);

/* LAPACK's info for an iteration that has run out of steps. */
INLINE ptrdiff_t count_unconverged(const diagonals *t) {
    ptrdiff_t count = 0;
    for (ptrdiff_t i = 0; i < t->n - 1; i++)
        count += real_at(t->e + i * REAL_BYTES) != 0;
    return count;
}

#endif
