/* From a transposition's scalars to what the kernels must do. Compiled once per element type. */
#ifndef BRISK_COMBINATION_H
#define BRISK_COMBINATION_H

#include "interface/entry/blas.h"

/* A NULL beta is 0. */
INLINE void describe_combination(combination *how, const void *alpha, const void *beta, bool conjugate) {
    how->alpha = how->beta = scalar_of(0);
    read_scalar(&how->alpha, alpha);
    if (beta)
        read_scalar(&how->beta, beta);
    how->conjugates = IS_COMPLEX && conjugate;
    how->scales = !equals(&how->alpha, 1);
    how->adds = equals(&how->beta, 0) ? BETA_ZERO : equals(&how->beta, 1) ? BETA_ONE : BETA_OTHER;
}

#endif
