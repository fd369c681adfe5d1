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

#endif
