/* What the rows of QR, the eigenproblems and the SVD share. A call must ask whose LAPACK the caller has
   before it chooses a sign, so the short paths take only what has no choice, which LAPACK does in a few
   nanoseconds. */
#ifndef BRISK_LAPACK_ORTHOGONAL_H
#define BRISK_LAPACK_ORTHOGONAL_H

#include "driver/lapack/orthogonal.h"
#include "interface/lapack/matrices.h"

/* A flag that chooses between a matrix and its adjoint, and arguments that only a complex routine has. */
#if BRISK_PARTS == 1
#define ADJOINT_FLAG(X, name) X(TRANSPOSE, name)
#define IF_COMPLEX(...)
#else
#define ADJOINT_FLAG(X, name) X(ADJOINT, name)
#define IF_COMPLEX(...) __VA_ARGS__
#endif

INLINE void copy_real(char *to, const char *from) { memcpy(to, from, REAL_BYTES); }

#endif
