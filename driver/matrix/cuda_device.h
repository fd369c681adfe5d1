/* What the methods of the CUDA back end share. That back end is a shared library of its own, loaded on
   request, so that nothing else needs CUDA. All work goes into one stream, in order, so the pool may hand a
   block out again while earlier work on it is still queued. Each method has this form:

       device *d = enter(self);
       (void)(CUDA(d, one call) && CUDA(d, the next));
       return leave(d); */
#ifndef BRISK_MATRIX_CUDA_DEVICE_H
#define BRISK_MATRIX_CUDA_DEVICE_H

#include "driver/matrix/backend.h"
#include "kernel/cuda/launch.h"

#include <cublas_v2.h>
#include <cuda.h>
#include <cusolverDn.h>

typedef struct {
    backend *owner;
    CUcontext context; /* the one that was current when the back end was opened */
    __typeof__(cuCtxPushCurrent) *push_context;
    __typeof__(cuCtxPopCurrent) *pop_context;
    bool is_pushed; /* the running method has made `context` current, and must undo that */
    cudaStream_t stream;
    bool owns_stream;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    cusolverDnParams_t solver_options;
    void *host_workspace; /* cuSOLVER's; it only grows */
    size_t host_workspace_bytes;
    brisk_status status; /* of the running method */
} device;

/* Keeps the method's first failure, and returns false. `call` is the source text of the call that failed; the
   message shows only the function's name. */
bool brisk_cuda_fail(device *d, brisk_status status, const char *call, const char *reason);

INLINE bool runtime_succeeded(device *d, cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return true;
    (void)cudaGetLastError(); /* or the next launch would report it again */
    return brisk_cuda_fail(d, error == cudaErrorMemoryAllocation ? BRISK_NO_MEMORY : BRISK_DEVICE_ERROR, call,
                           cudaGetErrorString(error));
}

INLINE bool cublas_succeeded(device *d, cublasStatus_t status, const char *call) {
    return status == CUBLAS_STATUS_SUCCESS ||
           brisk_cuda_fail(d, status == CUBLAS_STATUS_ALLOC_FAILED ? BRISK_NO_MEMORY : BRISK_DEVICE_ERROR,
                           call, cublasGetStatusString(status));
}

/* For a failure that has only a number, of that `kind`. */
INLINE bool fail_with_code(device *d, brisk_status status, const char *call, const char *kind, int code) {
    char reason[32];
    snprintf(reason, sizeof reason, "%s %d", kind, code);
    return brisk_cuda_fail(d, status, call, reason);
}

INLINE bool cusolver_succeeded(device *d, cusolverStatus_t status, const char *call) {
    return status == CUSOLVER_STATUS_SUCCESS ||
           fail_with_code(d, status == CUSOLVER_STATUS_ALLOC_FAILED ? BRISK_NO_MEMORY : BRISK_DEVICE_ERROR,
                          call, "cuSOLVER status", (int)status);
}

INLINE bool driver_succeeded(device *d, CUresult result, const char *call) {
    return result == CUDA_SUCCESS || fail_with_code(d, BRISK_DEVICE_ERROR, call, "driver error", (int)result);
}

/* Each makes its call unless the method has failed, and tells whether it may go on. */
#define CUDA(d, call) ((d)->status == BRISK_OK && runtime_succeeded(d, call, #call))
#define CUBLAS(d, call) ((d)->status == BRISK_OK && cublas_succeeded(d, call, #call))
#define CUSOLVER(d, call) ((d)->status == BRISK_OK && cusolver_succeeded(d, call, #call))

/* enter() makes our CUDA context the thread's current one, and leave() restores what the thread had. That may
   be no context at all, which the runtime's cudaSetDevice could not restore: it would create one on device
   0. */
INLINE device *enter(backend *self) {
    device *d = self->state;
    d->status = BRISK_OK;
    d->is_pushed = driver_succeeded(d, d->push_context(d->context), "cuCtxPushCurrent");
    return d;
}

INLINE brisk_status leave(device *d) {
    CUcontext popped;
    if (d->is_pushed)
        driver_succeeded(d, d->pop_context(&popped), "cuCtxPopCurrent");
    d->is_pushed = false;
    return d->status;
}

/* Device memory until the operation ends, or NULL with a failure. */
void *brisk_cuda_borrow(device *d, size_t bytes);

/* Copies to the host, and waits for that copy and all earlier work in the stream. */
INLINE bool read_back(device *d, void *to, const void *from, size_t bytes) {
    return CUDA(d, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, d->stream)) &&
           CUDA(d, cudaStreamSynchronize(d->stream));
}

#endif
