/* What each function of kernel/matrix.h does to an element, for the host's vectors and CUDA's threads alike.
   matrix/lanes.h or kernel/cuda/lanes.h comes first. Special values are as in NumPy. */
#ifndef BRISK_MATRIX_ELEMENTS_H
#define BRISK_MATRIX_ELEMENTS_H

#include "kernel/generic/matrix/math.h"

/* A real arrives with an imaginary part of 0. An integer arrives as the bits of a real part. */
typedef struct {
    reals re, im;
} number;

ELEMENT number complex_of(reals re, reals im) {
    const number result = {re, im};
    return result;
}

ELEMENT number real_of(reals x) { return complex_of(x, every(0)); }

/* All have one signature, and some ignore b. */
#define FUNCTION(name) ELEMENT number name(number a, __attribute__((unused)) number b)

FUNCTION(same) { return a; }
FUNCTION(imaginary_part) { return real_of(a.im); }
FUNCTION(from_parts) { return complex_of(a.re, b.re); }

FUNCTION(real_add) { return real_of(a.re + b.re); }
FUNCTION(real_subtract) { return real_of(a.re - b.re); }
FUNCTION(real_multiply) { return real_of(a.re * b.re); }
FUNCTION(real_divide) { return real_of(a.re / b.re); }
FUNCTION(real_power) { return real_of(POWER(a.re, b.re)); }
FUNCTION(real_sin) { return real_of(circular(a.re).sine); }
FUNCTION(real_cos) { return real_of(circular(a.re).cosine); }
FUNCTION(real_abs) { return real_of(magnitude(a.re)); }
FUNCTION(real_sign) { return real_of(pick(a.re > 0, every(1), pick(a.re < 0, every(-1), magnitude(a.re)))); }
FUNCTION(real_mask) { return real_of(pick(a.re == 0, every(0), every(1))); }
FUNCTION(real_maximum) { return real_of(pick((a.re > b.re) | is_nan(a.re), a.re, b.re)); }

FUNCTION(real_angle) {
    return real_of(pick(is_nan(a.re), a.re, pick((words_of(a.re) & SIGN_BIT) != 0, every(PI), every(0))));
}

FUNCTION(complex_add) { return complex_of(a.re + b.re, a.im + b.im); }
FUNCTION(complex_subtract) { return complex_of(a.re - b.re, a.im - b.im); }
FUNCTION(complex_multiply) { return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }
FUNCTION(complex_conjugate) { return complex_of(a.re, -a.im); }
FUNCTION(complex_abs) { return real_of(length(a.re, a.im)); }
FUNCTION(complex_angle) { return real_of(direction(a.re, a.im)); }
FUNCTION(complex_mask) { return real_of(pick((a.re == 0) & (a.im == 0), every(0), every(1))); }

/* Smith's method, which squares nothing. Dividing by 0 divides each part by it. */
FUNCTION(complex_divide) {
    const flags is_flat = magnitude(b.re) >= magnitude(b.im), is_zero = (b.re == 0) & (b.im == 0);
    const reals major = pick(is_flat, b.re, b.im), minor = pick(is_flat, b.im, b.re);
    const reals ratio = minor / major, divisor = pick(is_zero, every(0), major + minor * ratio);
    const reals re = pick(is_flat, a.re + a.im * ratio, a.re * ratio + a.im);
    const reals im = pick(is_flat, a.im - a.re * ratio, a.im * ratio - a.re);
    return complex_of(pick(is_zero, a.re, re) / divisor, pick(is_zero, a.im, im) / divisor);
}

FUNCTION(complex_power) {
    const reals size = POWER(length(a.re, a.im), b.re);
    const wave turn = circular(direction(a.re, a.im) * b.re);
    return complex_of(size * turn.cosine, size * turn.sine);
}

/* x y, where a 0 wins even over an infinity or a NaN. */
ELEMENT reals wave_product(reals x, reals y) {
    return pick(y == 0, times_sign_of(y, x), pick(x == 0, times_sign_of(x, y), x * y));
}

/* Multiplies z by the growth that limited_hyperbolic(y) leaves out. That comes last, and in two factors, so
   that a part overflows only if its true value does. */
ELEMENT number fully_grown(number z, reals y) {
    const flags is_far = is_beyond_hyperbolic(y);
    if (!somewhere(is_far))
        return z;
    const reals excess = pick(is_far, magnitude(y) - (real)HYPERBOLIC_LIMIT, every(0));
    const reals share = pick(is_beyond_hyperbolic(excess), every(HYPERBOLIC_LIMIT), excess);
    const reals first = LIBRARY(exp, share), second = LIBRARY(exp, excess - share);
    return complex_of(wave_product(z.re * first, second), wave_product(z.im * first, second));
}

/* One part of the result is infinite if the imaginary part y is, even when the real part has no sine. */
ELEMENT reals infinite_with(reals y, reals part) {
    return pick(is_nan(part) & (magnitude(y) == INFINITE), every(INFINITE), part);
}

FUNCTION(complex_sin) {
    const wave x = circular(a.re), y = limited_hyperbolic(a.im);
    const number z =
        fully_grown(complex_of(wave_product(x.sine, y.cosine), wave_product(x.cosine, y.sine)), a.im);
    return complex_of(z.re, infinite_with(a.im, z.im));
}

FUNCTION(complex_cos) {
    const wave x = circular(a.re), y = limited_hyperbolic(a.im);
    const number z =
        fully_grown(complex_of(wave_product(x.cosine, y.cosine), -wave_product(x.sine, y.sine)), a.im);
    return complex_of(infinite_with(a.im, z.re), z.im);
}

/* One infinite part gives a unit along its axis. Scaling keeps the length finite, and not subnormal. */
FUNCTION(complex_sign) {
    const flags is_across = magnitude(a.re) == INFINITE, is_up = magnitude(a.im) == INFINITE;
    const reals sum = magnitude(a.re) + magnitude(a.im);
    const reals scale =
        pick(sum > SQUARABLE, every((real)0.5), pick(sum < 1 / SQUARABLE, every(RESCALING), every(1)));
    const reals x = a.re * scale, y = a.im * scale, size = length(x, y), nan = every((real)NAN);
    const reals re =
        pick(is_across, times_sign_of(every(1), x), pick(is_up | (size == 0), every(0), x / size));
    const reals im =
        pick(is_up, times_sign_of(every(1), y), pick(is_across | (size == 0), every(0), y / size));
    return complex_of(pick(is_across & is_up, nan, re), pick(is_across & is_up, nan, im));
}

#if BRISK_REAL_BYTES == 8
ELEMENT integers signed_bits(number x) { return (integers)words_of(x.re); }
ELEMENT number integer_of(words bits) { return real_of(reals_of(bits)); }

FUNCTION(integer_add) { return integer_of(words_of(a.re) + words_of(b.re)); }
FUNCTION(integer_subtract) { return integer_of(words_of(a.re) - words_of(b.re)); }
FUNCTION(integer_multiply) { return integer_of(words_of(a.re) * words_of(b.re)); }
FUNCTION(integer_abs) { return real_of(pick(signed_bits(a) < 0, reals_of(0 - words_of(a.re)), a.re)); }
FUNCTION(integer_mask) { return real_of(pick(signed_bits(a) == 0, a.re, reals_of(every_word(1)))); }
FUNCTION(integer_sign) { return integer_of(words_of(integer_mask(a, b).re) | (words)(signed_bits(a) >> 63)); }
FUNCTION(integer_maximum) { return real_of(pick(signed_bits(a) > signed_bits(b), a.re, b.re)); }
FUNCTION(from_integer) { return real_of(CONVERT(signed_bits(a), reals)); }

FUNCTION(to_integer) {
    return integer_of((words)CONVERT(pick(magnitude(a.re) < 0x1p63, a.re, every(-0x1p63)), integers));
}

/* Keys are integers that rise as the reals do, with NaN above infinity. */
FUNCTION(from_sort_key) { return integer_of(words_of(a.re) ^ ((words)(signed_bits(a) >> 63) >> 1)); }

/* Every NaN gets one key. Clearing its sign would not do: nvcc may use an instruction that keeps a NaN's. */
FUNCTION(sort_key) {
    const reals positive_nan = reals_of(every_word(0x7ff8000000000000));
    return from_sort_key(real_of(pick(is_nan(a.re), positive_nan, a.re)), b);
}
#endif

#endif
