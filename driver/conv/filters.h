/* Winograd's transforms can overflow or round where a plain sum would not. These ceilings, which follow from
   the weights, bound the magnitude of the inputs with which they do neither. */
#ifndef BRISK_CONV_FILTERS_H
#define BRISK_CONV_FILTERS_H

#include "driver/conv/problem.h"

/* The largest input with which no step of any Winograd algorithm overflows. It is negative if a weight is
   huge or not finite. */
double brisk_finite_ceiling(const conv_problem *p, const char *weights);

/* A plain sum is exact on integer images if its filter is whole: small integers, or those over a small power
   of 2. This is the largest input with which F(2x2) is exact too, or infinity if no filter is whole. */
double brisk_exact_ceiling(const conv_problem *p, const char *weights);

#endif
