/* The CUDA back end: its device, its memory, and the methods that are kernels of ours. */
#include "driver/matrix/cuda_algebra.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Below this, a workspace's size is not worth a block of its own. */
    SMALLEST_WORKSPACE = 4096,
    /* Before CUDA 13, CUB may count what it selects from in an int. */
    NONZERO_BATCH = 1 << 30,
};

static bool has_device(backend *self) {
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess && count > 0)
        return true;
    snprintf(self->reason, sizeof self->reason, "there is no CUDA device with a working driver (%s)",
             cudaGetErrorString(error == cudaSuccess ? cudaErrorNoDevice : error));
    return false;
}

/* cudaFree makes a context current if there is none. The runtime has loaded the driver by then; linking to it
   would keep the module from loading, and from saying what is missing, on a machine without one. */
static bool find_context(device *d) {
    if (!CUDA(d, cudaFree(NULL)))
        return false;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    __typeof__(cuCtxGetCurrent) *get_context = NULL;
    if (driver) {
        *(void **)&get_context = dlsym(driver, "cuCtxGetCurrent");
        *(void **)&d->push_context = dlsym(driver, "cuCtxPushCurrent_v2");
        *(void **)&d->pop_context = dlsym(driver, "cuCtxPopCurrent_v2");
    }
    if (!get_context || !d->push_context || !d->pop_context)
        return brisk_cuda_fail(d, BRISK_NO_DEVICE, "Finding contexts", "libcuda.so.1 is not the driver");
    return driver_succeeded(d, get_context(&d->context), "cuCtxGetCurrent");
}

static bool kernels_suit_device(device *d) {
    const cudaError_t error = brisk_cuda_load_a_kernel();
    if (error == cudaSuccess || error == cudaErrorMemoryAllocation)
        return runtime_succeeded(d, error, "Loading a kernel");
    (void)cudaGetLastError();
    snprintf(d->owner->reason, sizeof d->owner->reason,
             "the CUDA module cannot run on this device (%s). Update the driver, or build BriskBLAS with "
             "-DCMAKE_CUDA_ARCHITECTURES=native",
             cudaGetErrorString(error));
    d->status = BRISK_NO_DEVICE;
    return false;
}

static brisk_status open_device(backend *self, void *stream) {
    device opened = {.owner = self, .stream = stream};
    if (!has_device(self))
        return BRISK_NO_DEVICE;
    if (!find_context(&opened) || !kernels_suit_device(&opened))
        return opened.status;
    device *d = self->state = malloc(sizeof *d);
    if (!d) {
        snprintf(self->reason, sizeof self->reason, "out of memory");
        return BRISK_NO_MEMORY;
    }
    *d = opened;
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

/* CUB is called twice: for the size of its workspace, and with it. That size varies with the count, so it is
   rounded up to a power of two, which a loop's next step is likely to ask for again. */
static bool needs_second_call(device *d, cuda_workspace *workspace) {
    if (workspace->memory)
        return false;
    size_t bytes = SMALLEST_WORKSPACE;
    while (bytes < workspace->bytes)
        bytes *= 2;
    *workspace = (cuda_workspace){brisk_cuda_borrow(d, bytes), bytes};
    return workspace->memory != NULL;
}

/* The first batch is the largest, so its workspace serves all. */
static brisk_status list_nonzero(backend *self, const array *result, const array *mask, ptrdiff_t *count) {
    device *d = enter(self);
    int64_t found = 0;
    nonzero_job job = {.found = brisk_cuda_borrow(d, sizeof found),
                       .words = mask->data,
                       .word_bytes = element_bytes(mask->type)};
    cuda_workspace workspace = {0};
    for (*count = 0; job.first < size_of(mask) && d->status == BRISK_OK; job.first += job.count) {
        job.to = (int64_t *)result->data + *count;
        job.count = (int)smaller(size_of(mask) - job.first, NONZERO_BATCH);
        while (CUDA(d, brisk_cuda_list_nonzero(d->stream, &workspace, &job)) &&
               needs_second_call(d, &workspace))
            continue;
        if (read_back(d, &found, job.found, sizeof found))
            *count += found;
    }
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
