/* The judges' arithmetic: every element type as a complex double, and what rounding may do to it. */
#ifndef BRISK_OBSERVE_NUMBER_H
#define BRISK_OBSERVE_NUMBER_H

#include "driver/observe/judge.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct {
    double re, im;
} number;

static inline bool is_single(element_type type) { return type == TYPE_S || type == TYPE_C; }

static inline number number_at(element_type type, const void *address) {
    scalar x = {.d = {0, 0}};
    memcpy(&x, address, (size_t)bytes_of(type));
    return is_single(type) ? (number){x.s[0], x.s[1]} : (number){x.d[0], x.d[1]};
}

static inline number number_in(element_type type, matrix_view v, ptrdiff_t i, ptrdiff_t j) {
    return number_at(type, address_in(v, i, j));
}

static inline double size_of(number x) { return __builtin_fabs(x.re) + __builtin_fabs(x.im); }
static inline bool is_finite(number x) { return isfinite(x.re) && isfinite(x.im); }
static inline number minus(number x, number y) { return (number){x.re - y.re, x.im - y.im}; }

/* sum + x y */
static inline number plus_product(number sum, number x, number y) {
    return (number){sum.re + (x.re * y.re - x.im * y.im), sum.im + (x.re * y.im + x.im * y.re)};
}

/* How far apart two correct sums of so many terms may lie, if the terms' sizes add up to `size`. Each term
   may also be lost to underflow. */
static inline double allowance(element_type type, ptrdiff_t terms, double size) {
    return 4 * (double)(terms + 4) *
           (is_single(type) ? FLT_EPSILON * size + FLT_MIN : DBL_EPSILON * size + DBL_MIN);
}

/* Whether a sum of terms of that size can overflow in one order and not in another. */
static inline bool is_huge(element_type type, double size) {
    return size >= (is_single(type) ? FLT_MAX : DBL_MAX) / 4;
}

static inline verdict differs_at(const evidence *e, ptrdiff_t i, ptrdiff_t j) {
    return (verdict){DIFFERS, number_in(e->type, e->ours, i, j).re, number_in(e->type, e->theirs, i, j).re};
}

#endif
