/* Elementary functions without branches, for the lanes of matrix/lanes.h or kernel/cuda/lanes.h, one of which
   comes first. Each reduces its argument and sums a Taylor series, to a relative error of 4 epsilons. */
#ifndef BRISK_MATRIX_MATH_H
#define BRISK_MATRIX_MATH_H

#define PI ((real)3.14159265358979323846)
#define INFINITE ((real)INFINITY)
#define SIGN_BIT ((word)1 << (8 * BRISK_REAL_BYTES - 1))

/* The pieces of a constant add up to it. All but the last are so short that their products with the integers
   of a reduction are exact, as long as the argument is within the limit. */
#if BRISK_REAL_BYTES == 4
enum {
    FRACTION_BITS = 23,
    WAVE_TERMS = 5,
    ARCTANGENT_TERMS = 10,
    CIRCULAR_LIMIT = 512,
    HYPERBOLIC_LIMIT = 80
};
#define HALF_PI_PIECES 0x1.921cp+0F, 0x1.daap-15F, 0x1.10b4p-30F, 0x1.846988p-48F
#define LOG_2_PIECES 0x1.62e4p-1F, 0x1.7f7d1cp-20F
#define SQUARABLE 0x1p50F /* neither its square nor its reciprocal's leaves the normal numbers */
#define RESCALING 0x1p90F /* brings any other number between the two */
#else
enum {
    FRACTION_BITS = 52,
    WAVE_TERMS = 8,
    ARCTANGENT_TERMS = 21,
    CIRCULAR_LIMIT = 1 << 20,
    HYPERBOLIC_LIMIT = 700
};
#define HALF_PI_PIECES 0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104
#define LOG_2_PIECES 0x1.62e42fefp-1, 0x1.473de6af278ecp-34
#define SQUARABLE 0x1p450
#define RESCALING 0x1p700
#endif

/* Adding this rounds a number to an integer, and leaves that in the low bits. */
#define ROUNDER ((real)((word)3 << (FRACTION_BITS - 1)))

typedef struct {
    reals sine, cosine;
} wave;

ELEMENT flags is_nan(reals x) { return x != x; }
ELEMENT reals magnitude(reals x) { return reals_of(words_of(x) & ~SIGN_BIT); }
ELEMENT reals times_sign_of(reals x, reals y) { return reals_of(words_of(x) ^ (words_of(y) & SIGN_BIT)); }

/* The sine and cosine of |r| <= pi / 4 if `square` is -r r, and the hyperbolic ones if it is r r. */
ELEMENT wave near_zero(reals r, reals square) {
    reals odd = every(0), even = every(0);
    UNROLL
    for (int n = 2 * WAVE_TERMS; n > 0; n -= 2) {
        odd = (odd + 1) * (square * (real)(1.0 / (n * (n + 1))));
        even = (even + 1) * (square * (real)(1.0 / (n * (n - 1))));
    }
    const wave result = {pick(r == 0, r, r + r * odd), even + 1};
    return result;
}

ELEMENT wave circular(reals x) {
    const real pieces[] = {HALF_PI_PIECES};
    const reals rounded = x * (2 / PI) + ROUNDER, k = rounded - ROUNDER;
    const reals r = x - k * pieces[0] - k * pieces[1] - k * pieces[2] - k * pieces[3];
    const wave near = near_zero(r, -(r * r));
    const words quadrant = words_of(rounded);
    const flags swaps = (quadrant & 1) != 0, is_far = magnitude(x) > (real)CIRCULAR_LIMIT;
    const int to_sign = 8 * BRISK_REAL_BYTES - 2;
    wave result = {times_sign_of(pick(swaps, near.cosine, near.sine), reals_of(quadrant << to_sign)),
                   times_sign_of(pick(swaps, near.sine, near.cosine), reals_of((quadrant + 1) << to_sign))};
    if (somewhere(is_far)) {
        result.sine = pick(is_far, LIBRARY(sin, x), result.sine);
        result.cosine = pick(is_far, LIBRARY(cos, x), result.cosine);
    }
    return result;
}

ELEMENT flags is_beyond_hyperbolic(reals x) { return magnitude(x) > (real)HYPERBOLIC_LIMIT; }

/* By the addition theorems, with x = k log 2 + r. An argument beyond the limit counts as the limit. */
ELEMENT wave limited_hyperbolic(reals argument) {
    const reals x =
        pick(is_beyond_hyperbolic(argument), times_sign_of(every(HYPERBOLIC_LIMIT), argument), argument);
    const real pieces[] = {LOG_2_PIECES};
    const reals rounded = x * (1 / pieces[0]) + ROUNDER, k = rounded - ROUNDER;
    const reals r = x - k * pieces[0] - k * pieces[1];
    const wave near = near_zero(r, r * r);
    const words half = words_of(every((real)0.5)), exponent = words_of(rounded) << (int)FRACTION_BITS;
    const reals up = reals_of(half + exponent), down = reals_of(half - exponent);
    const wave result = {pick(x == 0, x, near.cosine * (up - down) + near.sine * (up + down)),
                         near.cosine * (up + down) + near.sine * (up - down)};
    return result;
}

/* Of 0 <= t <= 1. */
ELEMENT reals arctangent(reals t) {
    const flags is_high = t > (real)0.41421356237309503; /* tan(pi / 8) */
    const reals u = pick(is_high, (t - 1) / (t + 1), t), square = u * u;
    reals sum = every(0);
    UNROLL
    for (int n = 2 * ARCTANGENT_TERMS + 1; n > 1; n -= 2)
        sum = square * ((real)(1.0 / n) - sum);
    return pick(is_high, every(PI / 4), every(0)) + (u - u * sum);
}

/* C's atan2(y, x). */
ELEMENT reals direction(reals x, reals y) {
    const reals across = magnitude(x), up = magnitude(y);
    const flags is_steep = up > across;
    const reals ratio = pick(is_steep, across, up) / pick(is_steep, up, across);
    const reals octant = arctangent(pick(up == across, pick(up == 0, every(0), every(1)), ratio));
    const reals quadrant = pick(is_steep, PI / 2 - octant, octant);
    return times_sign_of(pick((words_of(x) & SIGN_BIT) != 0, PI - quadrant, quadrant), y);
}

/* C's hypot(x, y). */
ELEMENT reals length(reals x, reals y) {
    const reals sum = magnitude(x) + magnitude(y);
    const flags is_huge = sum > SQUARABLE, is_tiny = sum < 1 / SQUARABLE;
    const reals scale = pick(is_huge, every(1 / RESCALING), pick(is_tiny, every(RESCALING), every(1)));
    const reals unscale = pick(is_huge, every(RESCALING), pick(is_tiny, every(1 / RESCALING), every(1)));
    const reals u = x * scale, v = y * scale;
    return pick((magnitude(x) == INFINITE) | (magnitude(y) == INFINITE), every(INFINITE),
                square_root(u * u + v * v) * unscale);
}

#endif
