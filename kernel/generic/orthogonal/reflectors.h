/* Householder's reflectors in padded copies. Reflector k of a column has its v below row k, as in the
   `reflectors` of kernel/orthogonal.h. Arrays of taus are contiguous. */
#ifndef BRISK_GENERIC_REFLECTORS_H
#define BRISK_GENERIC_REFLECTORS_H

#include "kernel/generic/orthogonal/padded.h"

/* Finds the reflector whose adjoint turns the column's rows from k on into a real beta and zeros. Beta goes
   to row k, and v below it. Returns tau, which is 0 if there is nothing to do. */
INTERNAL element KERNEL(make_reflector)(char *column, ptrdiff_t k, ptrdiff_t rows);

/* C = H C, and C = C H in the rows from `first_row` on, for H = I - tau v v'. */
INTERNAL void KERNEL(reflect_columns)(const char *column, ptrdiff_t k, element tau, const padded *c);
INTERNAL void KERNEL(reflect_rows)(const char *column, ptrdiff_t k, element tau, const padded *c,
                                   ptrdiff_t first_row);

/* A = Q R, as for qr. */
INTERNAL void KERNEL(factor_padded)(const padded *a, char *taus);

/* As form_q. */
INTERNAL void KERNEL(expand_padded)(const padded *a, ptrdiff_t count, char *taus);

/* As apply_q from the left, where Q's reflectors are in a padded copy. */
INTERNAL void KERNEL(apply_padded)(const reflectors *q, bool is_adjoint, const padded *c);

/* Whether any of those reflectors did more than negate or exchange rows. */
INLINE bool have_rounded(const char *taus, ptrdiff_t count) {
    for (ptrdiff_t k = 0; k < count; k++) {
        const real re = real_at(taus + k * ELEMENT_BYTES);
        if (re != 0 && re != 1 && re != 2)
            return true;
    }
    return false;
}

/* Whether any of those reflectors began with a zero. */
INLINE bool have_met_zero(const char *taus, ptrdiff_t count) {
    bool is_any = false;
    for (ptrdiff_t k = 0; k < count; k++)
        is_any |= real_at(taus + k * ELEMENT_BYTES) == 1;
    return is_any;
}

/* ---- Products of vectors ---- */

/* A vector that is used many times, and what its complex products need. */
typedef struct {
    vec v, times_i;
} turned_vec;

INLINE turned_vec turned(vec v) { return (turned_vec){v, IS_COMPLEX ? vec_times_i(v) : v}; }

/* An element's two parts, each in every lane. */
typedef struct {
    vec re, im;
} spread;

INLINE spread spread_of(element x) { return (spread){vec_splat(element_re(x)), vec_splat(element_im(x))}; }

/* x y + sum */
INLINE vec plus_multiple(vec sum, turned_vec x, spread y) {
    sum = vec_fma(x.v, y.re, sum);
    return IS_COMPLEX ? vec_fma(x.times_i, y.im, sum) : sum;
}

/* The sum of all lanes of each is one part of x' y. */
typedef struct {
    vec re, im;
} dot_sums;

INLINE dot_sums plus_dot(dot_sums s, turned_vec x, vec y) {
    return (dot_sums){vec_fma(x.v, y, s.re), IS_COMPLEX ? vec_fma(x.times_i, y, s.im) : s.im};
}

/* Elements whose sum is the product. */
INLINE vec terms_of_dot(dot_sums s) {
    return IS_COMPLEX ? vec_mix(s.re, s.im, 1, false) + vec_mix(s.re, s.im, 1, true) : s.re;
}

/* The sum of all the reals. */
INLINE real total_of(vec v) {
    const element sum = vec_sum(v);
    return IS_COMPLEX ? element_re(sum) + element_im(sum) : element_re(sum);
}

INLINE vec_factor factor_of(element x) {
    return (vec_factor){vec_splat(element_re(x)), vec_alternate(-element_im(x), element_im(x))};
}

/* The vector of reflector k that holds its 1. */
INLINE vec head_of_reflector(const char *column, ptrdiff_t k) {
    return vec_select(lanes_after(k), vec_load(column + head_of(k)), unit_at(k));
}

#endif
