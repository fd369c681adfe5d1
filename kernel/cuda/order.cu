/* Searching and sorting on a device, by CUB. */
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "kernel/cuda/launch.h"

#include <limits.h>

enum {
    KEY_BITS = 64,
    /* A segmented sort gives each row one block. From here on, a row is worth the whole device. */
    LONG_ROW = 1 << 16,
};

struct is_nonzero_word {
    const char *words;
    ptrdiff_t bytes;
    __host__ __device__ bool operator()(int64_t i) const {
        return bytes == 4 ? reinterpret_cast<const uint32_t *>(words)[i] != 0
                          : reinterpret_cast<const uint64_t *>(words)[i] != 0;
    }
};

/* CUB keeps the order of what it selects. */
cudaError_t brisk_cuda_list_nonzero(cudaStream_t stream, cuda_workspace *workspace, const nonzero_job *job) {
    return cub::DeviceSelect::If(workspace->memory, workspace->bytes,
                                 thrust::counting_iterator<int64_t>(job->first), job->to, job->found,
                                 job->count, is_nonzero_word{job->words, job->word_bytes}, stream);
}

struct start_of_row {
    int cols;
    __host__ __device__ int operator()(int row) const { return row * cols; }
};

static cudaError_t sort_some_rows(cudaStream_t stream, cuda_workspace workspace, size_t *needed, int64_t *to,
                                  const int64_t *keys, int rows, ptrdiff_t cols) {
    *needed = workspace.bytes;
    if (cols >= LONG_ROW)
        return cub::DeviceRadixSort::SortKeys(workspace.memory, *needed, keys, to, cols, 0, KEY_BITS, stream);
    const auto starts =
        thrust::make_transform_iterator(thrust::counting_iterator<int>(0), start_of_row{(int)cols});
    return cub::DeviceSegmentedRadixSort::SortKeys(workspace.memory, *needed, keys, to, rows * (int)cols,
                                                   rows, starts, starts + 1, 0, KEY_BITS, stream);
}

/* A segmented sort counts in int. The first batch is the largest, so its workspace serves all. */
cudaError_t brisk_cuda_sort(cudaStream_t stream, cuda_workspace *workspace, int64_t *to, const int64_t *keys,
                            ptrdiff_t rows, ptrdiff_t cols) {
    const ptrdiff_t batch = cols >= LONG_ROW ? 1 : INT_MAX / 2 / cols;
    size_t needed = 0;
    cudaError_t error = cudaSuccess;
    for (ptrdiff_t row = 0; !error && row < (workspace->memory ? rows : 1); row += batch)
        error = sort_some_rows(stream, *workspace, &needed, to + row * cols, keys + row * cols,
                               (int)smaller(batch, rows - row), cols);
    if (!workspace->memory)
        workspace->bytes = needed;
    return error;
}
