/* Sums of products, lane by lane. A complex one is kept as the two sums with each part of its second factor,
   so that no step needs a shuffle of the first. */
#ifndef BRISK_LEVEL2_BY_PARTS_H
#define BRISK_LEVEL2_BY_PARTS_H

#include "masked.h"

typedef struct {
    vec re, im;
} by_parts;

INLINE by_parts splat_parts(const char *p) {
    return (by_parts){vec_splat(real_at(p)), IS_COMPLEX ? vec_splat(real_at(p + REAL_BYTES)) : vec_zero()};
}

INLINE by_parts parts_by_lane(vec v) {
    return IS_COMPLEX ? (by_parts){vec_dup(v, 0), vec_dup(v, 1)} : (by_parts){v, vec_zero()};
}

INLINE by_parts keep_parts(lane_set set, by_parts x) {
    return (by_parts){vec_keep_lanes(set, x.re), vec_keep_lanes(set, x.im)};
}

INLINE by_parts product_of(vec a, by_parts x) {
    return (by_parts){a * x.re, IS_COMPLEX ? a * x.im : vec_zero()};
}

INLINE by_parts plus_product(by_parts sum, vec a, by_parts x) {
    return (by_parts){vec_fma(a, x.re, sum.re), IS_COMPLEX ? vec_fma(a, x.im, sum.im) : vec_zero()};
}

/* The sum of the products a x, and of conj(a) x. */
INLINE vec joined(by_parts sum) {
    return IS_COMPLEX ? vec_fma(vec_swap_pairs(sum.im), vec_alternate(-1, 1), sum.re) : sum.re;
}

INLINE vec joined_conjugating(by_parts sum) {
    return IS_COMPLEX ? vec_fma(sum.re, vec_alternate(1, -1), vec_swap_pairs(sum.im)) : sum.re;
}

#endif
