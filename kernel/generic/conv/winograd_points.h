/* The interpolation points of Winograd's algorithms, from which the three transforms follow.

   F(m, 3) evaluates polynomials at 0, at m / 2 pairs +a and -a, and at infinity, in that order. With
   P(x) the product of x^2 - a^2 over the pairs, and Q(x) that product without one pair, a row of the input
   transform holds the coefficients of

       P(x) for 0          x (x + a) Q(x) for +a          x (x - a) Q(x) for -a          x P(x) for infinity

   so the rows of a pair share their even and their odd half. The filter is evaluated at each point and
   divided by that row's value there. Output r is the sum of the products times the r-th powers of their
   points.

   The points decide the rounding error. Those of F(4, 3) give half the typical error of the usual 0, 1 and 2,
   and a quarter of the largest. */
#ifndef BRISK_WINOGRAD_POINTS_H
#define BRISK_WINOGRAD_POINTS_H

#include "kernel/element.h"

enum { MOST_PAIRS = WINOGRAD_MOST_SIDE / 2 - 1 };

typedef struct {
    int pairs;
    long double a[MOST_PAIRS];
    /* Coefficients of 1, x^2, x^4 .., without the leading 1. */
    real p[MOST_PAIRS], q[MOST_PAIRS][MOST_PAIRS - 1];
} winograd_points;

#define ROOT_OF_2 1.41421356237309504880168872420969808L

static const winograd_points all_points[] = {
    [WINOGRAD_2] = {1, {1}, {-1}, {{0}}},
    [WINOGRAD_4] = {2, {ROOT_OF_2 / 2, ROOT_OF_2}, {1, -2.5F}, {{-2}, {-0.5F}}},
    [WINOGRAD_6] = {3, {1, 2, 0.5F}, {-1, 5.25F, -5.25F}, {{1, -4.25F}, {0.25F, -1.25F}, {4, -5}}},
};

INLINE const winograd_points *points_of(winograd_size size) {
    return &all_points[size == WINOGRAD_2_OF_5 ? WINOGRAD_4 : size];
}

#endif
