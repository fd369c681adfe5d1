/* Built as libcuda.so.1. Contexts behave as cuda_runtime_api.h describes them, under "Interactions with the
   CUDA Driver API". */
#include "stand_in.h"

#include <stdlib.h>
#include <string.h>

stand_in_state stand_in;

static _Thread_local bool *contexts[8]; /* a stack, whose entries point into `has_context` */
static _Thread_local int top;

int stand_in_current_device(void) { return contexts[top] ? (int)(contexts[top] - stand_in.has_context) : -1; }

cudaError_t cudaSetDevice(int ordinal) {
    contexts[top] = &stand_in.has_context[ordinal];
    *contexts[top] = true;
    return cudaSuccess;
}

static cudaError_t use_context(void) {
    if (!contexts[top])
        cudaSetDevice(0);
    stand_in.calls[stand_in_current_device()]++;
    return cudaSuccess;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = (CUcontext)contexts[top];
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    contexts[++top] = (bool *)context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    if (top == 0)
        abort();
    *context = (CUcontext)contexts[top--];
    return CUDA_SUCCESS;
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = STAND_IN_DEVICES;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    stand_in.allocations++;
    if (stand_in.allocation_error)
        return stand_in.allocation_error;
    stand_in.blocks++;
    *memory = malloc(bytes);
    return use_context();
}

cudaError_t cudaFree(void *memory) {
    stand_in.blocks -= memory != NULL;
    free(memory);
    return use_context();
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t s) {
    memcpy(to, from, bytes);
    return use_context();
}

cudaError_t brisk_cuda_load_a_kernel(void) { return stand_in.loading_error; }

cudaError_t brisk_cuda_fill(cudaStream_t s, char *to, ptrdiff_t count, ptrdiff_t bytes, any_element element) {
    for (ptrdiff_t i = 0; i < count; i++)
        memcpy(to + i * bytes, &element, (size_t)bytes);
    return use_context();
}

/* Like CUB's, the workspace grows with the count. */
cudaError_t brisk_cuda_list_nonzero(cudaStream_t s, cuda_workspace *workspace, const nonzero_job *job) {
    const size_t needed = 767 + (size_t)job->count / 8;
    if (!workspace->memory) {
        workspace->bytes = needed;
        return cudaSuccess;
    }
    *job->found = 0;
    const ptrdiff_t step = stand_in.finds_batch_ends ? job->count - 1 : 1;
    for (ptrdiff_t i = job->first; i < job->first + job->count; i += step)
        if (stand_in.finds_batch_ends ||
            memcmp(job->words + i * job->word_bytes, &(int64_t){0}, (size_t)job->word_bytes) != 0)
            job->to[(*job->found)++] = i;
    return workspace->bytes < needed ? cudaErrorInvalidValue : use_context();
}

const char *cudaGetErrorString(cudaError_t error) { return "the stand-in's error"; }
const char *cublasGetStatusString(cublasStatus_t status) { return "the stand-in's status"; }

#define SUCCEEDS(type, name, ...)                                                                            \
    type name(__VA_ARGS__) { return (type)use_context(); }
#define FAILS(name, ...)                                                                                     \
    cudaError_t name(cudaStream_t s, __VA_ARGS__) { return cudaErrorNotSupported; }

cudaError_t cudaGetLastError(void) { return cudaSuccess; }
SUCCEEDS(cudaError_t, cudaStreamCreateWithFlags, cudaStream_t *s, unsigned flags)
SUCCEEDS(cudaError_t, cudaStreamDestroy, cudaStream_t s)
SUCCEEDS(cudaError_t, cudaStreamSynchronize, cudaStream_t s)
SUCCEEDS(cublasStatus_t, cublasCreate, cublasHandle_t *h)
SUCCEEDS(cublasStatus_t, cublasDestroy, cublasHandle_t h)
SUCCEEDS(cublasStatus_t, cublasSetStream, cublasHandle_t h, cudaStream_t s)
SUCCEEDS(cusolverStatus_t, cusolverDnCreate, cusolverDnHandle_t *h)
SUCCEEDS(cusolverStatus_t, cusolverDnDestroy, cusolverDnHandle_t h)
SUCCEEDS(cusolverStatus_t, cusolverDnSetStream, cusolverDnHandle_t h, cudaStream_t s)
SUCCEEDS(cusolverStatus_t, cusolverDnCreateParams, cusolverDnParams_t *p)
SUCCEEDS(cusolverStatus_t, cusolverDnDestroyParams, cusolverDnParams_t p)
FAILS(brisk_cuda_c_map, map_function function, const map_job *job)
FAILS(brisk_cuda_z_map, map_function function, const map_job *job)
FAILS(brisk_cuda_c_maximum, const maximum_job *job)
FAILS(brisk_cuda_z_maximum, const maximum_job *job)
FAILS(brisk_cuda_copy, const copy_job *job)
FAILS(brisk_cuda_gather, const gather_job *job, unsigned long long *first_bad)
FAILS(brisk_cuda_transpose, char *to, const char *from, ptrdiff_t rows, ptrdiff_t cols, ptrdiff_t bytes)
FAILS(brisk_cuda_sort, cuda_workspace *w, int64_t *to, const int64_t *keys, ptrdiff_t rows, ptrdiff_t cols)

brisk_status brisk_cuda_product(backend *self, const product_job *job) { abort(); }
brisk_status brisk_cuda_solve(backend *self, const solve_job *job, ptrdiff_t *zero_pivot) { abort(); }
