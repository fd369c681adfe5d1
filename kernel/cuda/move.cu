/* The device kernels that only move elements. Most move words of 4 bytes, and so serve every type. */
#include "kernel/cuda/threads.h"

enum { WORD_BYTES = sizeof(uint32_t), TILE = 32 };

static __device__ void move_word(char *to, const char *from) {
    *reinterpret_cast<uint32_t *>(to) = *reinterpret_cast<const uint32_t *>(from);
}

/* An element has 1, 2 or 4 words. */
static __global__ void fill(uint32_t *to, ptrdiff_t count, ptrdiff_t element_words, any_element element) {
    for (ptrdiff_t i = first_item(); i < count; i += grid_threads())
        to[i] = element.words[i & (element_words - 1)];
}

cudaError_t brisk_cuda_load_a_kernel(void) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, fill);
}

cudaError_t brisk_cuda_fill(cudaStream_t stream, char *to, ptrdiff_t count, ptrdiff_t bytes,
                            any_element element) {
    const ptrdiff_t element_words = bytes / WORD_BYTES;
    return launch(stream, blocks_for(count * element_words), fill, reinterpret_cast<uint32_t *>(to),
                  count * element_words, element_words, element);
}

static __global__ void copy(copy_job job, ptrdiff_t line_words) {
    for (ptrdiff_t i = first_item(); i < job.count * line_words; i += grid_threads()) {
        const ptrdiff_t line = i / line_words, offset = i % line_words * WORD_BYTES;
        move_word(job.to + line * job.to_step + offset, job.from + line * job.from_step + offset);
    }
}

cudaError_t brisk_cuda_copy(cudaStream_t stream, const copy_job *job) {
    const ptrdiff_t line_words = job->bytes / WORD_BYTES;
    return launch(stream, blocks_for(job->count * line_words), copy, *job, line_words);
}

/* An empty line still has one item, which checks its index. */
static __global__ void gather(gather_job job, ptrdiff_t line_items, unsigned long long *first_bad) {
    for (ptrdiff_t i = first_item(); i < job.count * line_items; i += grid_threads()) {
        const ptrdiff_t line = i / line_items, offset = i % line_items * WORD_BYTES;
        const int64_t index = job.indices[line];
        if (index < 0 || index >= job.limit)
            atomicMin(first_bad, static_cast<unsigned long long>(line));
        else if (offset < job.bytes)
            move_word(job.to + line * job.bytes + offset, job.from + index * job.bytes + offset);
    }
}

cudaError_t brisk_cuda_gather(cudaStream_t stream, const gather_job *job, unsigned long long *first_bad) {
    const ptrdiff_t line_items = larger(job->bytes / WORD_BYTES, 1);
    const cudaError_t error = cudaMemsetAsync(first_bad, 0xff, sizeof *first_bad, stream);
    return error ? error
                 : launch(stream, blocks_for(job->count * line_items), gather, *job, line_items, first_bad);
}

/* A tile passes through shared memory, so that a warp both reads and writes along a row. Its extra column
   spreads a column over the banks. */
template <typename Element>
static __global__ void transpose(char *to, const char *from, ptrdiff_t rows, ptrdiff_t cols) {
    __shared__ Element tile[TILE][TILE + 1];
    const ptrdiff_t across = (cols + TILE - 1) / TILE, down = (rows + TILE - 1) / TILE;
    const unsigned x = threadIdx.x % TILE;
    for (ptrdiff_t t = blockIdx.x; t < across * down; t += gridDim.x) {
        const ptrdiff_t row = t / across * TILE, col = t % across * TILE;
        for (unsigned y = threadIdx.x / TILE; y < TILE; y += BLOCK_THREADS / TILE)
            if (row + y < rows && col + x < cols)
                tile[y][x] = reinterpret_cast<const Element *>(from)[(row + y) * cols + col + x];
        __syncthreads();
        for (unsigned y = threadIdx.x / TILE; y < TILE; y += BLOCK_THREADS / TILE)
            if (col + y < cols && row + x < rows)
                reinterpret_cast<Element *>(to)[(col + y) * rows + row + x] = tile[x][y];
        __syncthreads();
    }
}

cudaError_t brisk_cuda_transpose(cudaStream_t stream, char *to, const char *from, ptrdiff_t rows,
                                 ptrdiff_t cols, ptrdiff_t bytes) {
    void (*kernel)(char *, const char *, ptrdiff_t, ptrdiff_t) = transpose<uint32_t>;
    if (bytes == 8)
        kernel = transpose<uint64_t>;
    if (bytes == 16)
        kernel = transpose<uint4>;
    const ptrdiff_t tiles = divide_up(rows, TILE) * divide_up(cols, TILE);
    return launch(stream, (unsigned)smaller(tiles, MOST_BLOCKS), kernel, to, from, rows, cols);
}
