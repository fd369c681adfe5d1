/* The CUDA back end: its device, its memory, and the methods that are kernels of ours. */
#include "driver/matrix/cuda.h"

#include <stdlib.h>
#include <string.h>

bool brisk_cuda_fail(device *d, brisk_status status, const char *call, const char *reason) {
    if (d->status == BRISK_OK) {
        d->status = status;
        snprintf(d->owner->reason, sizeof d->owner->reason, "%.*s failed: %s", (int)strcspn(call, "("), call,
                 reason);
    }
    return false;
}

/* The pool may come back through `allocate`, which enters and leaves on its own account. */
void *brisk_cuda_borrow(device *d, size_t bytes) {
    if (d->status != BRISK_OK)
        return NULL;
    const int callers_ordinal = d->callers_ordinal;
    void *memory = d->owner->borrow(d->owner, (ptrdiff_t)bytes);
    d->callers_ordinal = callers_ordinal;
    d->status = memory ? BRISK_OK : BRISK_NO_MEMORY;
    return memory;
}

static brisk_status find_device(backend *self, int *ordinal) {
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess)
        error = count > 0 ? cudaGetDevice(ordinal) : cudaErrorNoDevice;
    if (error == cudaSuccess)
        return BRISK_OK;
    snprintf(self->reason, sizeof self->reason, "there is no CUDA device with a working driver (%s)",
             cudaGetErrorString(error));
    return BRISK_NO_DEVICE;
}

static brisk_status open_device(backend *self, void *stream) {
    int ordinal = 0;
    if (find_device(self, &ordinal) != BRISK_OK)
        return BRISK_NO_DEVICE;
    device *d = self->state = malloc(sizeof *d);
    if (!d) {
        snprintf(self->reason, sizeof self->reason, "out of memory");
        return BRISK_NO_MEMORY;
    }
    *d = (device){.owner = self, .ordinal = ordinal, .stream = stream};
    d->owns_stream = !stream && CUDA(d, cudaStreamCreateWithFlags(&d->stream, cudaStreamNonBlocking));
    self->stream = d->stream;
    (void)(CUBLAS(d, cublasCreate(&d->blas)) && CUBLAS(d, cublasSetStream(d->blas, d->stream)) &&
           CUSOLVER(d, cusolverDnCreate(&d->solver)) &&
           CUSOLVER(d, cusolverDnSetStream(d->solver, d->stream)) &&
           CUSOLVER(d, cusolverDnCreateParams(&d->solver_options)));
    return d->status;
}

static void close_device(backend *self) {
    if (!self->state)
        return;
    device *d = enter(self);
    if (d->solver_options)
        cusolverDnDestroyParams(d->solver_options);
    if (d->solver)
        cusolverDnDestroy(d->solver);
    if (d->blas)
        cublasDestroy(d->blas);
    if (d->owns_stream)
        cudaStreamDestroy(d->stream);
    leave(d);
    free(d->host_workspace);
    free(d);
}

static brisk_status allocate(backend *self, ptrdiff_t bytes, char **block) {
    device *d = enter(self);
    void *memory = NULL;
    (void)CUDA(d, cudaMalloc(&memory, (size_t)bytes));
    *block = memory;
    return leave(d);
}

static brisk_status wait_for_stream(backend *self) {
    device *d = enter(self);
    (void)CUDA(d, cudaStreamSynchronize(d->stream));
    return leave(d);
}

/* Queued work may still use the block. */
static void release(backend *self, void *memory) {
    device *d = enter(self);
    (void)CUDA(d, cudaStreamSynchronize(d->stream));
    runtime_succeeded(d, cudaFree(memory), "cudaFree");
    leave(d);
}

static brisk_status fill(backend *self, const array *a, const any_element *element) {
    device *d = enter(self);
    (void)CUDA(d, brisk_cuda_fill(d->stream, a->data, size_of(a), element_bytes(a->type), *element));
    return leave(d);
}

/* A copy from pinned memory reads it later, so an upload waits too. */
static brisk_status copy(backend *self, const copy_job *job, copy_direction direction) {
    device *d = enter(self);
    const size_t bytes = (size_t)job->bytes;
    if (direction == TO_HOST)
        read_back(d, job->to, job->from, bytes);
    else if (direction == FROM_HOST)
        (void)(CUDA(d, cudaMemcpyAsync(job->to, job->from, bytes, cudaMemcpyHostToDevice, d->stream)) &&
               CUDA(d, cudaStreamSynchronize(d->stream)));
    else if (job->count == 1)
        (void)CUDA(d, cudaMemcpyAsync(job->to, job->from, bytes, cudaMemcpyDeviceToDevice, d->stream));
    else
        (void)CUDA(d, brisk_cuda_copy(d->stream, job));
    return leave(d);
}

static brisk_status map(backend *self, map_function function, bool in_single, const map_job *job) {
    device *d = enter(self);
    (void)(in_single ? CUDA(d, brisk_cuda_c_map(d->stream, function, job))
                     : CUDA(d, brisk_cuda_z_map(d->stream, function, job)));
    return leave(d);
}

static brisk_status maximum(backend *self, const array *result, const array *a) {
    device *d = enter(self);
    const maximum_job job = {result->data, brisk_cuda_borrow(d, MAXIMUM_PARTS * sizeof(double)), a->data,
                             size_of(a), a->type == BRISK_INT64};
    (void)(is_single(a->type) ? CUDA(d, brisk_cuda_c_maximum(d->stream, &job))
                              : CUDA(d, brisk_cuda_z_maximum(d->stream, &job)));
    return leave(d);
}

static brisk_status gather(backend *self, const gather_job *job, ptrdiff_t *good_count) {
    device *d = enter(self);
    unsigned long long first_bad = 0, *on_device = brisk_cuda_borrow(d, sizeof first_bad);
    if (CUDA(d, brisk_cuda_gather(d->stream, job, on_device)) &&
        read_back(d, &first_bad, on_device, sizeof first_bad))
        *good_count = first_bad < (size_t)job->count ? (ptrdiff_t)first_bad : job->count;
    return leave(d);
}

/* CUB is called twice: for the size of its workspace, and with it. */
static bool needs_second_call(device *d, cuda_workspace *workspace) {
    return !workspace->memory && (workspace->memory = brisk_cuda_borrow(d, workspace->bytes));
}

static brisk_status list_nonzero(backend *self, const array *result, const array *mask, ptrdiff_t *count) {
    device *d = enter(self);
    int64_t found = 0, *on_device = brisk_cuda_borrow(d, sizeof found);
    cuda_workspace workspace = {0};
    while (CUDA(d, brisk_cuda_list_nonzero(d->stream, &workspace, (int64_t *)result->data, on_device,
                                           mask->data, size_of(mask), element_bytes(mask->type))) &&
           needs_second_call(d, &workspace))
        continue;
    if (read_back(d, &found, on_device, sizeof found))
        *count = found;
    return leave(d);
}

static brisk_status sort(backend *self, const array *result, const array *keys) {
    device *d = enter(self);
    cuda_workspace workspace = {0};
    while (CUDA(d, brisk_cuda_sort(d->stream, &workspace, (int64_t *)result->data,
                                   (const int64_t *)keys->data, keys->rows, keys->cols)) &&
           needs_second_call(d, &workspace))
        continue;
    return leave(d);
}

static brisk_status transpose(backend *self, const array *result, const array *a) {
    device *d = enter(self);
    (void)CUDA(
        d, brisk_cuda_transpose(d->stream, result->data, a->data, a->rows, a->cols, element_bytes(a->type)));
    return leave(d);
}

EXPORT const backend_methods brisk_cuda_backend = {
    .version = BACKEND_VERSION,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .wait = wait_for_stream,
    .fill = fill,
    .copy = copy,
    .map = map,
    .maximum = maximum,
    .gather = gather,
    .list_nonzero = list_nonzero,
    .sort = sort,
    .transpose = transpose,
    .product = brisk_cuda_product,
    .solve = brisk_cuda_solve,
};
