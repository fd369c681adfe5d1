/* The element type of a file that is compiled once per type. The build defines BRISK_LETTER (s, d, c or z),
   BRISK_REAL_BYTES (4 or 8) and BRISK_PARTS (the reals in an element: 1 or 2). */
#ifndef BRISK_ELEMENT_H
#define BRISK_ELEMENT_H

#include "kernel/gemm.h"

#include <float.h>
#include <stdint.h>

#if BRISK_REAL_BYTES == 4
typedef float real;
typedef int32_t real_bits;
#define REALS_OF(value) ((value).s)
#define REAL_LIMIT(name) FLT_##name
#define OF_PRECISION(function) function##f
#else
typedef double real;
typedef int64_t real_bits;
#define REALS_OF(value) ((value).d)
#define REAL_LIMIT(name) DBL_##name
#define OF_PRECISION(function) function
#endif

enum { PARTS = BRISK_PARTS, IS_COMPLEX = BRISK_PARTS == 2 };
#define REAL_BYTES ((ptrdiff_t)BRISK_REAL_BYTES)
#define ELEMENT_BYTES (REAL_BYTES * PARTS)
#define ELEMENT_TYPE ((element_type)((BRISK_REAL_BYTES == 8) + 2 * IS_COMPLEX))

/* An entry of a matrix. C's operators do not compile for a complex one, so code for all types uses the
   functions below. C's own complex types would call the compiler's library to multiply and divide. */
#if BRISK_PARTS == 1
typedef real element;
INLINE element element_of(real re, __attribute__((unused)) real im) { return re; }
INLINE real element_re(element x) { return x; }
INLINE real element_im(__attribute__((unused)) element x) { return 0; }
#else
typedef struct {
    real re, im;
} element;
INLINE element element_of(real re, real im) { return (element){re, im}; }
INLINE real element_re(element x) { return x.re; }
INLINE real element_im(element x) { return x.im; }
#endif

typedef real unaligned_real __attribute__((aligned(1), may_alias));

// NOLINTNEXTLINE(clang-analyzer-core.*): it does not see that stores of vectors have filled a buffer
INLINE real real_at(const char *p) { return *(const unaligned_real *)p; }
INLINE real real_magnitude(real x) { return OF_PRECISION(__builtin_fabs)(x); }

INLINE element element_at(const char *p) {
    return element_of(real_at(p), IS_COMPLEX ? real_at(p + REAL_BYTES) : 0);
}

INLINE element element_of_scalar(const scalar *x) {
    return element_of(REALS_OF(*x)[0], REALS_OF(*x)[PARTS - 1]);
}

INLINE void element_store(char *p, element x) {
    *(unaligned_real *)p = element_re(x);
    if (IS_COMPLEX)
        *(unaligned_real *)(p + REAL_BYTES) = element_im(x);
}

INLINE bool element_is_zero(element x) { return element_re(x) == 0 && element_im(x) == 0; }
INLINE element element_conjugate(element x) { return element_of(element_re(x), -element_im(x)); }
INLINE element element_conjugate_if(bool conjugates, element x) {
    return conjugates ? element_conjugate(x) : x;
}
INLINE element element_negate(element x) { return element_of(-element_re(x), -element_im(x)); }

/* |re| + |im|, by which LAPACK chooses its pivots. */
INLINE real element_size(element x) {
    const real re = real_magnitude(element_re(x));
    return IS_COMPLEX ? re + real_magnitude(element_im(x)) : re;
}

INLINE element element_add(element x, element y) {
    return element_of(element_re(x) + element_re(y), element_im(x) + element_im(y));
}

INLINE element element_subtract(element x, element y) {
    return element_of(element_re(x) - element_re(y), element_im(x) - element_im(y));
}

INLINE element element_scale(element x, real by) {
    return element_of(element_re(x) * by, IS_COMPLEX ? element_im(x) * by : 0);
}

INLINE element element_multiply(element x, element y) {
    const real a = element_re(x), b = element_im(x), c = element_re(y), d = element_im(y);
    return IS_COMPLEX ? element_of(a * c - b * d, a * d + b * c) : element_scale(x, c);
}

/* x y + sum. The product is rounded first, on every instruction set. */
INLINE element element_multiply_add(element x, element y, element sum) {
    return element_add(element_multiply(x, y), sum);
}

/* The element at p becomes x + beta times itself. With a beta of 0 it is not read. A real beta stays real, or
   it would turn Inf to NaN. */
INLINE void element_update(char *p, element x, element beta) {
    if (!element_is_zero(beta)) {
        const element old = element_at(p), crossed = element_im(beta) == 0 ? element_of(0, 0) : old;
        x = element_add(element_scale(old, element_re(beta)), x);
        if (IS_COMPLEX)
            x = element_add(
                element_scale(element_of(-element_im(crossed), element_re(crossed)), element_im(beta)), x);
    }
    element_store(p, x);
}

/* A power of 2 that takes x away from the ends of the range, where a sum of its parts would overflow or a
   fraction of them lose digits. */
INLINE real element_rescaling(element x) {
    const real re = real_magnitude(element_re(x)), im = real_magnitude(element_im(x));
    const real major = re > im ? re : im, epsilon = REAL_LIMIT(EPSILON);
    if (major > REAL_LIMIT(MAX) / 2)
        return (real)0.5;
    return major < REAL_LIMIT(MIN) / epsilon ? 1 / (epsilon * epsilon) : 1;
}

/* x / y, for a y other than 0. It overflows only if the quotient does. A complex one follows Smith's method,
   which squares nothing. */
INLINE element element_divide(element x, element y) {
    if (!IS_COMPLEX)
        return element_of(element_re(x) / element_re(y), 0);
    /* Volatile, or Clang multiplies by every scale before it chooses one, and raises the overflow flag. */
    const volatile real x_scale = element_rescaling(x), y_scale = element_rescaling(y);
    x = element_scale(x, x_scale);
    y = element_scale(y, y_scale);
    if (real_magnitude(element_im(y)) > real_magnitude(element_re(y))) { /* multiplies both by -i */
        x = element_of(element_im(x), -element_re(x));
        y = element_of(element_im(y), -element_re(y));
    }
    const real ratio = element_im(y) / element_re(y), divisor = element_re(y) + element_im(y) * ratio;
    const real re = element_re(x) + element_im(x) * ratio, im = element_im(x) - element_re(x) * ratio;
    return element_scale(element_of(re / divisor, im / divisor), y_scale / x_scale);
}

INLINE bool equals(const scalar *x, real value) {
    return REALS_OF(*x)[0] == value && (!IS_COMPLEX || REALS_OF(*x)[1] == 0);
}

INLINE scalar scalar_of(real value) {
    scalar result = {.d = {0, 0}};
    REALS_OF(result)[0] = value;
    return result;
}

INLINE void copy_scalar(scalar *to, const scalar *from) {
    for (int part = 0; part < PARTS; part++)
        REALS_OF(*to)[part] = REALS_OF(*from)[part];
}

/* Field by field: the terms were just written so, and a wider load would wait for those stores to retire. */
INLINE void copy_terms(gemm_terms *to, const gemm_terms *from) {
    to->k = from->k;
    to->a_down = from->a_down;
    to->a_across = from->a_across;
    to->b_down = from->b_down;
    to->b_across = from->b_across;
    to->c_across = from->c_across;
    copy_scalar(&to->alpha, &from->alpha);
    copy_scalar(&to->beta, &from->beta);
    to->conjugate = IS_COMPLEX ? from->conjugate : 0;
}

#endif
