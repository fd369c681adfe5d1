/* How the kernels share out their items: each thread takes every grid_threads()-th, so any count fits. */
#ifndef BRISK_CUDA_THREADS_H
#define BRISK_CUDA_THREADS_H

#include "kernel/cuda/launch.h"

enum {
    BLOCK_THREADS = 256,
    /* Enough to fill any device many times over. */
    MOST_BLOCKS = 1 << 16,
};

static inline unsigned blocks_for(ptrdiff_t items) {
    return (unsigned)smaller(divide_up(items, BLOCK_THREADS), MOST_BLOCKS);
}

static __device__ inline ptrdiff_t first_item() { return (ptrdiff_t)blockIdx.x * blockDim.x + threadIdx.x; }
static __device__ inline ptrdiff_t grid_threads() { return (ptrdiff_t)gridDim.x * blockDim.x; }

template <typename... Parameters, typename... Arguments>
static cudaError_t launch(cudaStream_t stream, unsigned blocks, void (*kernel)(Parameters...),
                          Arguments... arguments) {
    kernel<<<blocks, BLOCK_THREADS, 0, stream>>>(arguments...);
    return cudaGetLastError();
}

#endif
