/* BriskBLAS: fast small linear algebra behind the standard BLAS names.

   A BLAS program needs no header of ours: it keeps its cblas.h, or its Fortran calls. The library defines

       cblas_sgemm  cblas_dgemm  cblas_cgemm  cblas_zgemm      sgemm_  dgemm_  cgemm_  zgemm_

   and the batched products below. This header is valid C11 and C++, and can be used beside any cblas.h. Every
   function may be called from any thread. */
#ifndef BRISKBLAS_H
#define BRISKBLAS_H

#define BRISK_VERSION_MAJOR 0
#define BRISK_VERSION_MINOR 1
#define BRISK_VERSION_PATCH 0

#define BRISK_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is running, as "MAJOR.MINOR.PATCH". */
BRISK_API const char *brisk_version(void);

/* The instruction set whose kernels are in use: "avx512", "avx2", "neon" or "portable". */
BRISK_API const char *brisk_isa(void);

#ifdef __cplusplus
}
#endif

#endif

/* Batched products, with oneMKL's signatures. Newer cblas.h files declare them. With one that does not,
   define BRISK_DECLARE_GEMM_BATCH after including it and before including this header.

   cblas_?gemm_batch computes group_count groups. Group g has group_size[g] products, which share element g of
   every array but a, b and c; those list the operands of all products, group after group. The outputs within
   a group must not overlap.

   cblas_?gemm_batch_strided computes batch_size products of one shape. Product i uses a + i * stride_a,
   b + i * stride_b and c + i * stride_c, counted in elements. A stride of 0 repeats an operand.

   A bad argument or a negative count goes to xerbla_, and no output is changed. */
#if defined BRISK_DECLARE_GEMM_BATCH && !defined BRISKBLAS_GEMM_BATCH_DECLARED
#define BRISKBLAS_GEMM_BATCH_DECLARED

/* `element` is what the pointers point to, and `factor` is how alpha and beta are passed singly. */
#define BRISK_GEMM_BATCH_PROTOTYPES(letter, element, factor)                                                 \
    BRISK_API void cblas_##letter##gemm_batch(                                                               \
        enum CBLAS_ORDER layout, const enum CBLAS_TRANSPOSE *trans_a, const enum CBLAS_TRANSPOSE *trans_b,   \
        const int *m, const int *n, const int *k, const element *alpha, const element **a, const int *lda,   \
        const element **b, const int *ldb, const element *beta, element **c, const int *ldc,                 \
        int group_count, const int *group_size);                                                             \
    BRISK_API void cblas_##letter##gemm_batch_strided(                                                       \
        enum CBLAS_ORDER layout, enum CBLAS_TRANSPOSE trans_a, enum CBLAS_TRANSPOSE trans_b, int m, int n,   \
        int k, factor alpha, const element *a, int lda, int stride_a, const element *b, int ldb,             \
        int stride_b, factor beta, element *c, int ldc, int stride_c, int batch_size);

#ifdef __cplusplus
extern "C" {
#endif
BRISK_GEMM_BATCH_PROTOTYPES(s, float, float)
BRISK_GEMM_BATCH_PROTOTYPES(d, double, double)
BRISK_GEMM_BATCH_PROTOTYPES(c, void, const void *)
BRISK_GEMM_BATCH_PROTOTYPES(z, void, const void *)
#ifdef __cplusplus
}
#endif

#undef BRISK_GEMM_BATCH_PROTOTYPES
#endif
