/* What libbriskblas.so.0 exports to our other libraries, under names that no other BLAS can capture. It is
   no part of the public API. Matrices are column-major, sizes are positive, and nothing is checked. */
#ifndef BRISK_PRIVATE_H
#define BRISK_PRIVATE_H

#include "kernel/types.h"

typedef struct {
    const void *data;
    ptrdiff_t ld;
    char form; /* 'N', 'T' or 'C' */
} private_factor;

/* C = A B, by the route that ?gemm would take. */
typedef struct {
    element_type type;
    ptrdiff_t m, n, k;
    private_factor a, b;
    void *c;
    ptrdiff_t ldc;
} private_product;

EXPORT void brisk_private_gemm(const private_product *product);

/* B gets the bits of the transpose of A, which is rows x cols and shares no element with it. */
EXPORT void brisk_private_transpose(element_type type, ptrdiff_t rows, ptrdiff_t cols, const void *a,
                                    ptrdiff_t lda, void *b, ptrdiff_t ldb);

/* A X = B, without gaps between columns. With NULL for the pivots, A has a lower Cholesky factor. */
typedef struct {
    element_type type;
    ptrdiff_t n, sides;
    void *a, *b;
    int32_t *pivots;
} private_system;

/* They take the routes of ?getrf or ?potrf, and of ?getrs or ?potrs, and return info. In place of forwarding
   a call, they leave the matrices as they were and return this. */
enum { PRIVATE_FOR_LAPACK = -1 };
EXPORT ptrdiff_t brisk_private_factor(const private_system *system);
EXPORT ptrdiff_t brisk_private_solve(const private_system *system);

#endif
