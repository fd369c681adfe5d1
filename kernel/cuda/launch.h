/* The toolkit's device kernels, for C. Each function queues work in the stream and returns at once. Every
   pointer within a job is to device memory. The contracts are those of kernel/matrix.h. */
#ifndef BRISK_CUDA_LAUNCH_H
#define BRISK_CUDA_LAUNCH_H

#include "kernel/matrix.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A maximum is found for this many parts, and then for the whole. */
enum { MAXIMUM_PARTS = 256 };

/* ---- map.cu, once for each precision ---- */

cudaError_t brisk_cuda_c_map(cudaStream_t stream, map_function function, const map_job *job);
cudaError_t brisk_cuda_z_map(cudaStream_t stream, map_function function, const map_job *job);

typedef struct {
    char *result;
    char *parts; /* room for MAXIMUM_PARTS words */
    const char *from;
    ptrdiff_t count;
    bool of_integers;
} maximum_job;

cudaError_t brisk_cuda_c_maximum(cudaStream_t stream, const maximum_job *job);
cudaError_t brisk_cuda_z_maximum(cudaStream_t stream, const maximum_job *job);

/* ---- move.cu ---- */

/* Fails if the module has no code that the current device and its driver can run. */
cudaError_t brisk_cuda_load_a_kernel(void);

cudaError_t brisk_cuda_fill(cudaStream_t stream, char *to, ptrdiff_t count, ptrdiff_t bytes,
                            any_element element);
cudaError_t brisk_cuda_copy(cudaStream_t stream, const copy_job *job);
/* Sets *first_bad to the least position of an index that is out of range, or to all ones. */
cudaError_t brisk_cuda_gather(cudaStream_t stream, const gather_job *job, unsigned long long *first_bad);
/* `from` is dense, row-major and rows x cols. */
cudaError_t brisk_cuda_transpose(cudaStream_t stream, char *to, const char *from, ptrdiff_t rows,
                                 ptrdiff_t cols, ptrdiff_t bytes);

/* ---- order.cu. As in CUB, a call without memory only sets the bytes that it needs. ---- */

typedef struct {
    void *memory;
    size_t bytes;
} cuda_workspace;

/* Lists the positions, from `first` to `first + count - 1`, of the words that are not 0. */
typedef struct {
    int64_t *to, *found;
    const char *words;
    ptrdiff_t word_bytes, first;
    int count;
} nonzero_job;

cudaError_t brisk_cuda_list_nonzero(cudaStream_t stream, cuda_workspace *workspace, const nonzero_job *job);
/* Sorts each row. */
cudaError_t brisk_cuda_sort(cudaStream_t stream, cuda_workspace *workspace, int64_t *to, const int64_t *keys,
                            ptrdiff_t rows, ptrdiff_t cols);

#ifdef __cplusplus
}
#endif

#endif
