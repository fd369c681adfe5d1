/* What the files of ger share. */
#ifndef BRISK_GENERIC_GER_H
#define BRISK_GENERIC_GER_H

#include "kernel/generic/routines.h"
#include "kernel/simd/vector_ops.h"

/* Updates `bytes` of each column, more than three of the widest vectors, from `a` on. x is contiguous. */
INTERNAL void KERNEL(ger_tall)(const ger_problem *p, char *a, const char *x, ptrdiff_t bytes);

/* The signs for vec_flip. */
INLINE vec conjugating_if(bool conjugates) {
    return IS_COMPLEX && conjugates ? vec_conjugate(vec_zero()) : vec_zero();
}

#endif
