/* Elementary functions without branches, for the host's vectors and CUDA's threads alike. Each reduces its
   argument and sums a Taylor series, to a relative error of 4 epsilons.

   The includer gives kernel/simd/lanes.h or kernel/cuda/lanes.h, where a vector is a single real, and these:

     ELEMENT                          qualifies a function
     vec_mask                         what a comparison gives; combined with & and |
     CONVERT(v, type)                 the lanes' values in another type
     LIBRARY(name, v), POWER(x, y)    the C library's function, a lane at a time */
#ifndef BRISK_MATRIX_MATH_H
#define BRISK_MATRIX_MATH_H

#define PI ((real)3.14159265358979323846)
#define INFINITE ((real)INFINITY)
#define SIGN_BIT ((real_unsigned)1 << (8 * BRISK_REAL_BYTES - 1))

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
#define ROUNDER ((real)((real_unsigned)3 << (FRACTION_BITS - 1)))

typedef struct {
    vec sine, cosine;
} wave;

ELEMENT vec_mask is_nan(vec x) { return x != x; }
ELEMENT vec times_sign_of(vec x, vec y) {
    return vec_of_unsigned(unsigned_of(x) ^ (unsigned_of(y) & SIGN_BIT));
}

/* The sine and cosine of |r| <= pi / 4 if `square` is -r r, and the hyperbolic ones if it is r r. */
ELEMENT wave near_zero(vec r, vec square) {
    vec odd = vec_splat(0), even = vec_splat(0);
    UNROLL
    for (int n = 2 * WAVE_TERMS; n > 0; n -= 2) {
        odd = (odd + 1) * (square * (real)(1.0 / (n * (n + 1))));
        even = (even + 1) * (square * (real)(1.0 / (n * (n - 1))));
    }
    const wave result = {vec_select(r == 0, r, r + r * odd), even + 1};
    return result;
}

ELEMENT wave circular(vec x) {
    const real pieces[] = {HALF_PI_PIECES};
    const vec rounded = x * (2 / PI) + ROUNDER, k = rounded - ROUNDER;
    const vec r = x - k * pieces[0] - k * pieces[1] - k * pieces[2] - k * pieces[3];
    const wave near = near_zero(r, -(r * r));
    const vec_unsigned quadrant = unsigned_of(rounded);
    const vec_mask swaps = (quadrant & 1) != 0, is_far = vec_abs(x) > (real)CIRCULAR_LIMIT;
    const int to_sign = 8 * BRISK_REAL_BYTES - 2;
    wave result = {
        times_sign_of(vec_select(swaps, near.cosine, near.sine), vec_of_unsigned(quadrant << to_sign)),
        times_sign_of(vec_select(swaps, near.sine, near.cosine), vec_of_unsigned((quadrant + 1) << to_sign))};
    if (mask_any(is_far)) {
        result.sine = vec_select(is_far, LIBRARY(sin, x), result.sine);
        result.cosine = vec_select(is_far, LIBRARY(cos, x), result.cosine);
    }
    return result;
}

ELEMENT vec_mask is_beyond_hyperbolic(vec x) { return vec_abs(x) > (real)HYPERBOLIC_LIMIT; }

/* By the addition theorems, with x = k log 2 + r. An argument beyond the limit counts as the limit. */
ELEMENT wave limited_hyperbolic(vec argument) {
    const vec x = vec_select(is_beyond_hyperbolic(argument),
                             times_sign_of(vec_splat(HYPERBOLIC_LIMIT), argument), argument);
    const real pieces[] = {LOG_2_PIECES};
    const vec rounded = x * (1 / pieces[0]) + ROUNDER, k = rounded - ROUNDER;
    const vec r = x - k * pieces[0] - k * pieces[1];
    const wave near = near_zero(r, r * r);
    const vec_unsigned half = unsigned_of(vec_splat((real)0.5));
    const vec_unsigned exponent = unsigned_of(rounded) << (int)FRACTION_BITS;
    const vec up = vec_of_unsigned(half + exponent), down = vec_of_unsigned(half - exponent);
    const wave result = {vec_select(x == 0, x, near.cosine * (up - down) + near.sine * (up + down)),
                         near.cosine * (up + down) + near.sine * (up - down)};
    return result;
}

/* Of 0 <= t <= 1. */
ELEMENT vec arctangent(vec t) {
    const vec_mask is_high = t > (real)0.41421356237309503; /* tan(pi / 8) */
    const vec u = vec_select(is_high, (t - 1) / (t + 1), t), square = u * u;
    vec sum = vec_splat(0);
    UNROLL
    for (int n = 2 * ARCTANGENT_TERMS + 1; n > 1; n -= 2)
        sum = square * ((real)(1.0 / n) - sum);
    return vec_select(is_high, vec_splat(PI / 4), vec_splat(0)) + (u - u * sum);
}

/* C's atan2(y, x). */
ELEMENT vec direction(vec x, vec y) {
    const vec across = vec_abs(x), up = vec_abs(y);
    const vec_mask is_steep = up > across;
    const vec ratio = vec_select(is_steep, across, up) / vec_select(is_steep, up, across);
    const vec octant =
        arctangent(vec_select(up == across, vec_select(up == 0, vec_splat(0), vec_splat(1)), ratio));
    const vec quadrant = vec_select(is_steep, PI / 2 - octant, octant);
    return times_sign_of(vec_select((unsigned_of(x) & SIGN_BIT) != 0, PI - quadrant, quadrant), y);
}

/* C's hypot(x, y). */
ELEMENT vec length(vec x, vec y) {
    const vec sum = vec_abs(x) + vec_abs(y);
    const vec_mask is_huge = sum > SQUARABLE, is_tiny = sum < 1 / SQUARABLE;
    const vec scale = vec_select(is_huge, vec_splat(1 / RESCALING),
                                 vec_select(is_tiny, vec_splat(RESCALING), vec_splat(1)));
    const vec unscale = vec_select(is_huge, vec_splat(RESCALING),
                                   vec_select(is_tiny, vec_splat(1 / RESCALING), vec_splat(1)));
    const vec u = x * scale, v = y * scale;
    return vec_select((vec_abs(x) == INFINITE) | (vec_abs(y) == INFINITE), vec_splat(INFINITE),
                      vec_sqrt(u * u + v * v) * unscale);
}

#endif
