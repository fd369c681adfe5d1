/* What each function of kernel/matrix.h does to an element, for the host's vectors and CUDA's threads alike.
   math.h says what comes first. Special values are as in NumPy. */
#ifndef BRISK_MATRIX_ELEMENTS_H
#define BRISK_MATRIX_ELEMENTS_H

#include "kernel/generic/matrix/math.h"

/* A real arrives with an imaginary part of 0. An integer arrives as the bits of a real part. */
typedef struct {
    vec re, im;
} number;

ELEMENT number complex_of(vec re, vec im) {
    const number result = {re, im};
    return result;
}

ELEMENT number real_of(vec x) { return complex_of(x, vec_splat(0)); }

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
FUNCTION(real_abs) { return real_of(vec_abs(a.re)); }
FUNCTION(real_sign) {
    return real_of(vec_select(a.re > 0, vec_splat(1), vec_select(a.re < 0, vec_splat(-1), vec_abs(a.re))));
}
FUNCTION(real_mask) { return real_of(vec_select(a.re == 0, vec_splat(0), vec_splat(1))); }
FUNCTION(real_maximum) { return real_of(vec_select((a.re > b.re) | is_nan(a.re), a.re, b.re)); }

FUNCTION(real_angle) {
    return real_of(vec_select(is_nan(a.re), a.re,
                              vec_select((unsigned_of(a.re) & SIGN_BIT) != 0, vec_splat(PI), vec_splat(0))));
}

FUNCTION(complex_add) { return complex_of(a.re + b.re, a.im + b.im); }
FUNCTION(complex_subtract) { return complex_of(a.re - b.re, a.im - b.im); }
FUNCTION(complex_multiply) { return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }
FUNCTION(complex_conjugate) { return complex_of(a.re, -a.im); }
FUNCTION(complex_abs) { return real_of(length(a.re, a.im)); }
FUNCTION(complex_angle) { return real_of(direction(a.re, a.im)); }
FUNCTION(complex_mask) { return real_of(vec_select((a.re == 0) & (a.im == 0), vec_splat(0), vec_splat(1))); }

/* Smith's method, which squares nothing. Dividing by 0 divides each part by it. */
FUNCTION(complex_divide) {
    const vec_mask is_flat = vec_abs(b.re) >= vec_abs(b.im), is_zero = (b.re == 0) & (b.im == 0);
    const vec major = vec_select(is_flat, b.re, b.im), minor = vec_select(is_flat, b.im, b.re);
    const vec ratio = minor / major, divisor = vec_select(is_zero, vec_splat(0), major + minor * ratio);
    const vec re = vec_select(is_flat, a.re + a.im * ratio, a.re * ratio + a.im);
    const vec im = vec_select(is_flat, a.im - a.re * ratio, a.im * ratio - a.re);
    return complex_of(vec_select(is_zero, a.re, re) / divisor, vec_select(is_zero, a.im, im) / divisor);
}

FUNCTION(complex_power) {
    const vec size = POWER(length(a.re, a.im), b.re);
    const wave turn = circular(direction(a.re, a.im) * b.re);
    return complex_of(size * turn.cosine, size * turn.sine);
}

/* x y, where a 0 wins even over an infinity or a NaN. */
ELEMENT vec wave_product(vec x, vec y) {
    return vec_select(y == 0, times_sign_of(y, x), vec_select(x == 0, times_sign_of(x, y), x * y));
}

/* Multiplies z by the growth that limited_hyperbolic(y) leaves out. That comes last, and in two factors, so
   that a part overflows only if its true value does. */
ELEMENT number fully_grown(number z, vec y) {
    const vec_mask is_far = is_beyond_hyperbolic(y);
    if (!mask_any(is_far))
        return z;
    const vec excess = vec_select(is_far, vec_abs(y) - (real)HYPERBOLIC_LIMIT, vec_splat(0));
    const vec share = vec_select(is_beyond_hyperbolic(excess), vec_splat(HYPERBOLIC_LIMIT), excess);
    const vec first = LIBRARY(exp, share), second = LIBRARY(exp, excess - share);
    return complex_of(wave_product(z.re * first, second), wave_product(z.im * first, second));
}

/* One part of the result is infinite if the imaginary part y is, even when the real part has no sine. */
ELEMENT vec infinite_with(vec y, vec part) {
    return vec_select(is_nan(part) & (vec_abs(y) == INFINITE), vec_splat(INFINITE), part);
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
    const vec_mask is_across = vec_abs(a.re) == INFINITE, is_up = vec_abs(a.im) == INFINITE;
    const vec sum = vec_abs(a.re) + vec_abs(a.im);
    const vec scale = vec_select(sum > SQUARABLE, vec_splat((real)0.5),
                                 vec_select(sum < 1 / SQUARABLE, vec_splat(RESCALING), vec_splat(1)));
    const vec x = a.re * scale, y = a.im * scale, size = length(x, y), nan = vec_splat((real)NAN);
    const vec re = vec_select(is_across, times_sign_of(vec_splat(1), x),
                              vec_select(is_up | (size == 0), vec_splat(0), x / size));
    const vec im = vec_select(is_up, times_sign_of(vec_splat(1), y),
                              vec_select(is_across | (size == 0), vec_splat(0), y / size));
    return complex_of(vec_select(is_across & is_up, nan, re), vec_select(is_across & is_up, nan, im));
}

#if BRISK_REAL_BYTES == 8
ELEMENT vec_bits signed_bits(number x) { return (vec_bits)unsigned_of(x.re); }
ELEMENT number integer_of(vec_unsigned bits) { return real_of(vec_of_unsigned(bits)); }

FUNCTION(integer_add) { return integer_of(unsigned_of(a.re) + unsigned_of(b.re)); }
FUNCTION(integer_subtract) { return integer_of(unsigned_of(a.re) - unsigned_of(b.re)); }
FUNCTION(integer_multiply) { return integer_of(unsigned_of(a.re) * unsigned_of(b.re)); }
FUNCTION(integer_abs) {
    return real_of(vec_select(signed_bits(a) < 0, vec_of_unsigned(0 - unsigned_of(a.re)), a.re));
}
FUNCTION(integer_mask) {
    return real_of(vec_select(signed_bits(a) == 0, a.re, vec_of_unsigned(unsigned_splat(1))));
}
FUNCTION(integer_sign) {
    return integer_of(unsigned_of(integer_mask(a, b).re) | (vec_unsigned)(signed_bits(a) >> 63));
}
FUNCTION(integer_maximum) { return real_of(vec_select(signed_bits(a) > signed_bits(b), a.re, b.re)); }
FUNCTION(from_integer) { return real_of(CONVERT(signed_bits(a), vec)); }

FUNCTION(to_integer) {
    return integer_of(
        (vec_unsigned)CONVERT(vec_select(vec_abs(a.re) < 0x1p63, a.re, vec_splat(-0x1p63)), vec_bits));
}

/* Keys are integers that rise as the reals do, with NaN above infinity. */
FUNCTION(from_sort_key) {
    return integer_of(unsigned_of(a.re) ^ ((vec_unsigned)(signed_bits(a) >> 63) >> 1));
}

/* Every NaN gets one key. Clearing its sign would not do: nvcc may use an instruction that keeps a NaN's. */
FUNCTION(sort_key) {
    const vec positive_nan = vec_of_unsigned(unsigned_splat(0x7ff8000000000000));
    return from_sort_key(real_of(vec_select(is_nan(a.re), positive_nan, a.re)), b);
}
#endif

#endif
