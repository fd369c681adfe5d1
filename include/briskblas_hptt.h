/* HPTT's four C functions, which libbriskblas defines: B = alpha * permute(A) + beta * B. Include this header
   or HPTT's own, not both. HPTT's C++ interface, such as hptt::create_plan, is not provided; briskblas.h has
   plans of its own.

   Axis i of B is axis perm[i] of A, whose `rank` axes have the extents size_a. An outer size gives the
   extents of a larger array that holds the tensor, or is NULL for a dense one. `threads` can lower the
   library's limit, and 0 leaves it. A bad argument goes to xerbla_ with its position, counting from 1. */
#ifndef BRISKBLAS_HPTT_H
#define BRISKBLAS_HPTT_H

#include "briskblas.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

BRISK_API void sTensorTranspose(const int *perm, int rank, float alpha, const float *a, const int *size_a,
                                const int *outer_size_a, float beta, float *b, const int *outer_size_b,
                                int threads, int is_row_major);
BRISK_API void dTensorTranspose(const int *perm, int rank, double alpha, const double *a, const int *size_a,
                                const int *outer_size_a, double beta, double *b, const int *outer_size_b,
                                int threads, int is_row_major);

/* C++ has _Complex only as an extension. */
__extension__ BRISK_API void cTensorTranspose(const int *perm, int rank, float _Complex alpha, bool conjugate,
                                              const float _Complex *a, const int *size_a,
                                              const int *outer_size_a, float _Complex beta, float _Complex *b,
                                              const int *outer_size_b, int threads, int is_row_major);
__extension__ BRISK_API void zTensorTranspose(const int *perm, int rank, double _Complex alpha,
                                              bool conjugate, const double _Complex *a, const int *size_a,
                                              const int *outer_size_a, double _Complex beta,
                                              double _Complex *b, const int *outer_size_b, int threads,
                                              int is_row_major);

#ifdef __cplusplus
}
#endif

#endif
