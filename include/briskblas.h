/* BriskBLAS: fast small linear algebra behind the standard BLAS names.

   A BLAS program needs no header of ours: it keeps its cblas.h, or its Fortran calls. The library defines

       gemm  syrk  herk  syr2k  her2k  trmm  trsm                     for CBLAS and Fortran, in all types
       gemv  ger  geru  gerc  symv  hemv  trmv  trsv                  likewise
       syr  her  syr2  her2                                           likewise
       getrf  getrs  gesv  getri  gecon  trtrs  trtri  trcon          of LAPACK, for Fortran, in all types
       potrf  potrs  posv  potri  pocon                               likewise
       geqrf  orgqr  ormqr  gels  gebrd  bdsqr  gesdd                 likewise, with their complex twins
       syev  syevd  sytrd  ormtr  steqr  sterf                        likewise
       dlange                                                         of LAPACK, for Fortran
       cblas_?omatcopy  cblas_?imatcopy  ?omatcopy_  ?imatcopy_       with OpenBLAS's signatures
       ?TensorTranspose                                               with HPTT's, in briskblas_hptt.h

   and the batched products below. This header is valid C11 and C++, and can be used beside any cblas.h. Every
   function may be called from any thread. */
#ifndef BRISKBLAS_H
#define BRISKBLAS_H

#include <stddef.h>
#include <stdint.h>

#define BRISK_VERSION_MAJOR 0
#define BRISK_VERSION_MINOR 2
#define BRISK_VERSION_PATCH 0

#define BRISK_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is running, as "MAJOR.MINOR.PATCH". */
BRISK_API const char *brisk_version(void);

/* The instruction set whose kernels are in use: "avx512", "avx2", "neon" or "portable". */
BRISK_API const char *brisk_isa(void);

/* ---- Threads ---- */

/* The most threads that a call from this thread may use now. */
BRISK_API int brisk_get_num_threads(void);

/* Sets that limit for the whole process, in place of BRISK_NUM_THREADS; over 256 counts as 256. With 0 or
   less, the limit is again the variable's, or follows the program's BLAS. A forwarded call keeps that BLAS's
   own. Returns what was set before, or 0. */
BRISK_API int brisk_set_num_threads(int threads);

/* ---- Errors ---- */

/* Later versions may add values. */
typedef enum brisk_status {
    BRISK_OK = 0,
    BRISK_BAD_ARGUMENT = 1,
    BRISK_NO_MEMORY = 2,
    BRISK_FILE_ERROR = 3,
    BRISK_RECORDS_SKIPPED = 4, /* the usable part of a wisdom file was loaded */
    /* From the matrix toolkit: */
    BRISK_BAD_SHAPE = 5,
    BRISK_BAD_TYPE = 6,
    BRISK_BAD_INDEX = 7,
    BRISK_SINGULAR = 8,
    BRISK_POOL_EXHAUSTED = 9,
    BRISK_EXPIRED = 10, /* a matrix was used after its lifetime */
    BRISK_BAD_FORMAT = 11,
    BRISK_NO_DEVICE = 12,
    BRISK_DEVICE_ERROR = 13
} brisk_status;

BRISK_API const char *brisk_status_string(brisk_status status);

/* Why this thread's last failed call failed, naming the argument; "" if none has. The text lasts until the
   thread's next failure. */
BRISK_API const char *brisk_last_error(void);

/* ---- Planning ---- */

typedef enum brisk_effort {
    BRISK_ESTIMATE = 0, /* takes wisdom if there is any, and else a cost model's choice */
    BRISK_MEASURE = 1,  /* without wisdom, times the model's best few choices, and remembers the winner */
    BRISK_PATIENT = 2   /* times many more, unless the wisdom is from a patient search too */
} brisk_effort;

/* Wisdom is what measuring has learned. The default file (BRISK_WISDOM, or briskblas/wisdom in the user's
   cache folder) is loaded when it is first needed; a NULL path means that file. Nothing is saved unless you
   ask.

   Loading adds to what is known. Saving merges that into the file, which it replaces atomically. Forgetting
   empties the memory, and leaves the file. */
BRISK_API brisk_status brisk_wisdom_load(const char *path);
BRISK_API brisk_status brisk_wisdom_save(const char *path);
BRISK_API void brisk_wisdom_forget(void);

/* ---- Tensor transposition: B = alpha * permute(op(A)) + beta * B ---- */

#define BRISK_MAX_RANK 32

typedef enum brisk_order {
    BRISK_COL_MAJOR = 0, /* the first axis is contiguous, as in Fortran */
    BRISK_ROW_MAJOR = 1  /* the last axis is, as in C */
} brisk_order;

/* Start from BRISK_TRANSPOSE_DESC_INIT. Each array has `rank` elements. */
typedef struct brisk_transpose_desc {
    size_t size;              /* of this struct, so that it can grow */
    int rank;                 /* 0 to BRISK_MAX_RANK */
    brisk_order order;        /* of a tensor whose strides are NULL */
    const int *perm;          /* axis i of B is axis perm[i] of A */
    const int64_t *extents;   /* of A's axes; with an extent of 0 there is nothing to do */
    const int64_t *a_strides; /* in elements, for A's axes, not negative; NULL if A is dense */
    const int64_t *b_strides; /* likewise for B's axes; they must keep its elements apart */
    int conjugate;            /* nonzero to conjugate A */
    int accumulate;           /* nonzero to tune for a beta other than 0; every plan takes any beta */
    int threads;              /* the most to use; 0 for the library's limit */
    int max_candidates;       /* the most to time; 0 for the effort's default */
    double time_limit;        /* seconds after which no further timing starts; 0 for the effort's default */
} brisk_transpose_desc;

#define BRISK_TRANSPOSE_DESC_INIT                                                                            \
    { sizeof(brisk_transpose_desc), 0, BRISK_COL_MAJOR, NULL, NULL, NULL, NULL, 0, 0, 0, 0, 0.0 }

/* Immutable. It holds no pointer to the caller's memory, and many threads may execute it at once. */
typedef struct brisk_transpose_plan brisk_transpose_plan;

/* The letter is the element type, as in BLAS. Measuring uses memory of its own. On failure *plan is NULL. */
BRISK_API brisk_status brisk_stranspose_plan(brisk_transpose_plan **plan, const brisk_transpose_desc *desc,
                                             brisk_effort effort);
BRISK_API brisk_status brisk_dtranspose_plan(brisk_transpose_plan **plan, const brisk_transpose_desc *desc,
                                             brisk_effort effort);
BRISK_API brisk_status brisk_ctranspose_plan(brisk_transpose_plan **plan, const brisk_transpose_desc *desc,
                                             brisk_effort effort);
BRISK_API brisk_status brisk_ztranspose_plan(brisk_transpose_plan **plan, const brisk_transpose_desc *desc,
                                             brisk_effort effort);

/* A and B must not overlap. alpha = 1 with beta = 0 copies the bits; alpha = 0 never reads A, and beta = 0
   never reads B. Complex scalars are passed by address. On failure B is untouched. */
BRISK_API brisk_status brisk_stranspose_execute(const brisk_transpose_plan *plan, float alpha, const float *a,
                                                float beta, float *b);
BRISK_API brisk_status brisk_dtranspose_execute(const brisk_transpose_plan *plan, double alpha,
                                                const double *a, double beta, double *b);
BRISK_API brisk_status brisk_ctranspose_execute(const brisk_transpose_plan *plan, const void *alpha,
                                                const void *a, const void *beta, void *b);
BRISK_API brisk_status brisk_ztranspose_execute(const brisk_transpose_plan *plan, const void *alpha,
                                                const void *a, const void *beta, void *b);

/* Does share `part`, from 0 to parts - 1, on the calling thread alone. The shares may run in any order or at
   once; all of them, with the same other arguments, make one execution. */
BRISK_API brisk_status brisk_stranspose_execute_part(const brisk_transpose_plan *plan, float alpha,
                                                     const float *a, float beta, float *b, int part,
                                                     int parts);
BRISK_API brisk_status brisk_dtranspose_execute_part(const brisk_transpose_plan *plan, double alpha,
                                                     const double *a, double beta, double *b, int part,
                                                     int parts);
BRISK_API brisk_status brisk_ctranspose_execute_part(const brisk_transpose_plan *plan, const void *alpha,
                                                     const void *a, const void *beta, void *b, int part,
                                                     int parts);
BRISK_API brisk_status brisk_ztranspose_execute_part(const brisk_transpose_plan *plan, const void *alpha,
                                                     const void *a, const void *beta, void *b, int part,
                                                     int parts);

/* Describes the plan for people, as snprintf would: returns the length of the whole text. */
BRISK_API size_t brisk_transpose_plan_print(const brisk_transpose_plan *plan, char *text, size_t size);

/* NULL is fine. */
BRISK_API void brisk_transpose_plan_destroy(brisk_transpose_plan *plan);

/* ---- Convolution: ONNX's two-dimensional Conv, with bias and ReLU ---- */

typedef enum brisk_layout {
    BRISK_NCHW = 0, /* [batch][channels][height][width] */
    BRISK_NHWC = 1  /* [batch][height][width][channels] */
} brisk_layout;

typedef enum brisk_activation {
    BRISK_NO_ACTIVATION = 0,
    BRISK_RELU = 1 /* after the bias, negative outputs become 0; a NaN stays */
} brisk_activation;

/* Later versions may add values. */
typedef enum brisk_conv_algorithm {
    BRISK_CONV_AUTO = 0,
    BRISK_CONV_DIRECT = 1,        /* for any convolution */
    BRISK_CONV_GEMM = 2,          /* for a 1x1 kernel without padding */
    BRISK_CONV_IMPLICIT_GEMM = 3, /* for any convolution */
    /* For a 3x3 kernel with strides and dilations of 1. The size is that of a tile of outputs. 4X4 also takes
       a 5x5 kernel. Forcing one gives up BRISK_CONV_AUTO's exact results for filters of small integers on
       integer images. */
    BRISK_CONV_WINOGRAD_2X2 = 4,
    BRISK_CONV_WINOGRAD_4X4 = 5,
    BRISK_CONV_WINOGRAD_6X6 = 6
} brisk_conv_algorithm;

/* Start from BRISK_CONV2D_DESC_INIT, and set at least the channels, the image's size and the kernel's. */
typedef struct brisk_conv2d_desc {
    size_t size;         /* of this struct, so that it can grow */
    brisk_layout layout; /* of the input and of the output */
    brisk_activation activation;
    brisk_conv_algorithm algorithm; /* forcing one where it does not apply is an error */
    int threads;                    /* the most to use; 0 for the library's limit */
    int64_t batch;                  /* 1 by default */
    int64_t in_channels, height, width;
    int64_t out_channels, kernel_h, kernel_w;
    int64_t stride_h, stride_w, dilation_h, dilation_w; /* 1 by default */
    int64_t pad_top, pad_left, pad_bottom, pad_right;   /* rows and columns of zeros */
    int64_t groups; /* 1 by default; it divides both numbers of channels */
} brisk_conv2d_desc;

#define BRISK_CONV2D_DESC_INIT                                                                               \
    {                                                                                                        \
        sizeof(brisk_conv2d_desc), BRISK_NCHW, BRISK_NO_ACTIVATION, BRISK_CONV_AUTO, 0, 1, 0, 0, 0, 0, 0, 0, \
            1, 1, 1, 1, 0, 0, 0, 0, 1                                                                        \
    }

/* Checks a description, except whether its algorithm applies, and gives the size of its output images; 0 and
   0 on failure. */
BRISK_API brisk_status brisk_conv2d_output_shape(const brisk_conv2d_desc *desc, int64_t *height,
                                                 int64_t *width);

/* Immutable. It holds its own copy of the weights and the bias, and many threads may execute it at once. */
typedef struct brisk_conv_plan brisk_conv_plan;

/* The weights are [out_channels][in_channels / groups][kernel_h][kernel_w] in both layouts, and are not
   flipped: the operation is cross-correlation. `bias` has out_channels elements, or is NULL. Measuring works
   on images of its own. On failure *plan is NULL. */
BRISK_API brisk_status brisk_sconv2d_plan(brisk_conv_plan **plan, const brisk_conv2d_desc *desc,
                                          const float *weights, const float *bias, brisk_effort effort);
BRISK_API brisk_status brisk_dconv2d_plan(brisk_conv_plan **plan, const brisk_conv2d_desc *desc,
                                          const double *weights, const double *bias, brisk_effort effort);

/* The input and the output must not overlap. The output's old values are never used, and on failure it is
   untouched. Which floating-point flags are raised is unspecified. */
BRISK_API brisk_status brisk_sconv2d_execute(const brisk_conv_plan *plan, const float *input, float *output);
BRISK_API brisk_status brisk_dconv2d_execute(const brisk_conv_plan *plan, const double *input,
                                             double *output);

/* Plans, executes and destroys, in the way that is quickest for a single use. Wisdom plays no part. */
BRISK_API brisk_status brisk_sconv2d(const brisk_conv2d_desc *desc, const float *weights, const float *bias,
                                     const float *input, float *output);
BRISK_API brisk_status brisk_dconv2d(const brisk_conv2d_desc *desc, const double *weights, const double *bias,
                                     const double *input, double *output);

/* The algorithm that a plan uses; BRISK_CONV_AUTO for NULL. */
BRISK_API brisk_conv_algorithm brisk_conv_plan_algorithm(const brisk_conv_plan *plan);

/* For example "winograd-4x4". */
BRISK_API const char *brisk_conv_algorithm_string(brisk_conv_algorithm algorithm);

/* The bytes of scratch memory that each thread of an execution uses. The library allocates them. */
BRISK_API size_t brisk_conv_plan_scratch_size(const brisk_conv_plan *plan);

/* Describes the plan for people, as snprintf would: returns the length of the whole text. */
BRISK_API size_t brisk_conv_plan_print(const brisk_conv_plan *plan, char *text, size_t size);

/* NULL is fine. */
BRISK_API void brisk_conv_plan_destroy(brisk_conv_plan *plan);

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

   The integers are as wide as those of the BLAS that the program is linked to. If they have 64 bits and
   its cblas.h does not say so, define BRISK_BLAS_INT as int64_t.

   A bad argument or a negative count goes to xerbla_, and no output is changed. */
#if defined BRISK_DECLARE_GEMM_BATCH && !defined BRISKBLAS_GEMM_BATCH_DECLARED
#define BRISKBLAS_GEMM_BATCH_DECLARED

#ifndef BRISK_BLAS_INT
#if defined OPENBLAS_USE64BITINT || defined MKL_ILP64 || defined WeirdNEC
#define BRISK_BLAS_INT int64_t
#else
#define BRISK_BLAS_INT int
#endif
#endif

/* `element` is what the pointers point to, and `factor` is how alpha and beta are passed singly. */
#define BRISK_GEMM_BATCH_PROTOTYPES(letter, element, factor)                                                 \
    BRISK_API void cblas_##letter##gemm_batch(                                                               \
        enum CBLAS_ORDER layout, const enum CBLAS_TRANSPOSE *trans_a, const enum CBLAS_TRANSPOSE *trans_b,   \
        const BRISK_BLAS_INT *m, const BRISK_BLAS_INT *n, const BRISK_BLAS_INT *k, const element *alpha,     \
        const element **a, const BRISK_BLAS_INT *lda, const element **b, const BRISK_BLAS_INT *ldb,          \
        const element *beta, element **c, const BRISK_BLAS_INT *ldc, BRISK_BLAS_INT group_count,             \
        const BRISK_BLAS_INT *group_size);                                                                   \
    BRISK_API void cblas_##letter##gemm_batch_strided(                                                       \
        enum CBLAS_ORDER layout, enum CBLAS_TRANSPOSE trans_a, enum CBLAS_TRANSPOSE trans_b,                 \
        BRISK_BLAS_INT m, BRISK_BLAS_INT n, BRISK_BLAS_INT k, factor alpha, const element *a,                \
        BRISK_BLAS_INT lda, BRISK_BLAS_INT stride_a, const element *b, BRISK_BLAS_INT ldb,                   \
        BRISK_BLAS_INT stride_b, factor beta, element *c, BRISK_BLAS_INT ldc, BRISK_BLAS_INT stride_c,       \
        BRISK_BLAS_INT batch_size);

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
