#include "driver/matrix/cuda_algebra.h"

#include <stdlib.h>

static cublasOperation_t operation_of(brisk_form form) {
    return form == BRISK_AS_IS ? CUBLAS_OP_N : form == BRISK_TRANSPOSED ? CUBLAS_OP_T : CUBLAS_OP_C;
}

/* cuBLAS sees each row-major matrix as its transpose, so C = A B is C' = B' A' there. The scalars are on the
   host, as a new handle expects them. */
static cublasStatus_t cublas_gemm(cublasHandle_t blas, const product_job *job) {
    _Alignas(cuDoubleComplex) static const any_element zero, single_one = {.s = {1}}, double_one = {.d = {1}};
    const void *alpha = is_single(job->c.type) ? &single_one : &double_one, *beta = &zero;
    const array *a = &job->a, *b = &job->b, *c = &job->c;
#define GEMM(letter)                                                                                         \
    cublas##letter##gemm_64(blas, operation_of(job->b_form), operation_of(job->a_form), c->cols, c->rows,    \
                            depth_of(job), alpha, (const void *)b->data, b->cols, (const void *)a->data,     \
                            a->cols, beta, (void *)c->data, c->cols)
    if (is_complex(c->type))
        return is_single(c->type) ? GEMM(C) : GEMM(Z);
    return is_single(c->type) ? GEMM(S) : GEMM(D);
}

brisk_status brisk_cuda_product(backend *self, const product_job *job) {
    device *d = enter(self);
    (void)CUBLAS(d, cublas_gemm(d->blas, job));
    return leave(d);
}

static cudaDataType data_type(brisk_dtype type) {
    return (const cudaDataType[]){CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}[type];
}

/* No queued work uses the old one, since factoring ends by waiting. */
static bool has_host_workspace(device *d, size_t bytes) {
    if (bytes <= d->host_workspace_bytes)
        return true;
    free(d->host_workspace);
    d->host_workspace = malloc(bytes);
    d->host_workspace_bytes = d->host_workspace ? bytes : 0;
    return d->host_workspace || brisk_cuda_fail(d, BRISK_NO_MEMORY, "malloc", "out of memory");
}

/* Returns LAPACK's info, which cuSOLVER leaves on the device. */
static int factor(device *d, const array *a, int64_t *pivots, int *info_on_device) {
    const cudaDataType type = data_type(a->type);
    const int64_t n = a->rows;
    size_t device_bytes = 0, host_bytes = 0;
    int info = 0;
    if (!CUSOLVER(d, cusolverDnXgetrf_bufferSize(d->solver, d->solver_options, n, n, type, a->data, n, type,
                                                 &device_bytes, &host_bytes)))
        return 0;
    void *workspace = brisk_cuda_borrow(d, device_bytes);
    if (has_host_workspace(d, host_bytes) &&
        CUSOLVER(d,
                 cusolverDnXgetrf(d->solver, d->solver_options, n, n, type, a->data, n, pivots, type,
                                  workspace, device_bytes, d->host_workspace, host_bytes, info_on_device)) &&
        read_back(d, &info, info_on_device, sizeof info) && info < 0)
        brisk_cuda_fail(d, BRISK_DEVICE_ERROR, "cusolverDnXgetrf", "it refused an argument");
    return info;
}

brisk_status brisk_cuda_solve(backend *self, const solve_job *job, ptrdiff_t *zero_pivot) {
    device *d = enter(self);
    const cudaDataType type = data_type(job->factors.type);
    const int64_t n = job->solution.cols, count = job->solution.rows;
    int64_t *pivots = brisk_cuda_borrow(d, (size_t)n * sizeof *pivots);
    int *info = brisk_cuda_borrow(d, sizeof *info);
    *zero_pivot = factor(d, &job->factors, pivots, info);
    if (*zero_pivot == 0)
        (void)CUSOLVER(d, cusolverDnXgetrs(d->solver, d->solver_options, CUBLAS_OP_N, n, count, type,
                                           job->factors.data, n, pivots, type, job->solution.data, n, info));
    return leave(d);
}
