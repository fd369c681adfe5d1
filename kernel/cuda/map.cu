/* The element functions on a device. Compiled once for each precision. */
#include "kernel/cuda/lanes.h"

#include "kernel/cuda/threads.h"
#include "kernel/generic/matrix/elements.h"

#define KERNEL(name) JOIN(brisk_cuda_, BRISK_LETTER, _##name)

typedef number element_function(number a, number b);

template <element_layout layout> static __device__ number load(const char *line, ptrdiff_t i) {
    const real *reals = reinterpret_cast<const real *>(line);
    if (layout == TWO_WORDS)
        return complex_of(reals[2 * i], reals[2 * i + 1]);
    return real_of(layout == ONE_FLOAT ? reinterpret_cast<const float *>(line)[i] : reals[i]);
}

template <element_layout layout>
static __device__ number load_operand(map_operand x, ptrdiff_t row, ptrdiff_t col) {
    return layout == NO_OPERAND ? real_of(0) : load<layout>(x.data + row * x.row_step, x.repeats ? 0 : col);
}

template <element_layout layout> static __device__ void store(char *line, ptrdiff_t i, number x) {
    real *reals = reinterpret_cast<real *>(line);
    if (layout == TWO_WORDS) {
        reals[2 * i] = x.re;
        reals[2 * i + 1] = x.im;
    } else if (layout == ONE_FLOAT) {
        reinterpret_cast<float *>(line)[i] = static_cast<float>(x.re);
    } else {
        reals[i] = x.re;
    }
}

template <element_function function, element_layout result, element_layout a, element_layout b>
static __global__ void map(map_job job) {
    for (ptrdiff_t i = first_item(); i < job.rows * job.cols; i += grid_threads()) {
        const ptrdiff_t row = job.rows == 1 ? 0 : i / job.cols, col = i - row * job.cols;
        store<result>(job.result, i,
                      function(load_operand<a>(job.a, row, col), load_operand<b>(job.b, row, col)));
    }
}

#define LAUNCH_MAP(constant, function, result, a, b)                                                         \
    case constant:                                                                                           \
        return launch(stream, blocks_for(job->rows * job->cols), map<function, result, a, b>, *job);

cudaError_t KERNEL(map)(cudaStream_t stream, map_function function, const map_job *job) {
    switch (function) {
        FUNCTIONS_OF_ANY_PRECISION(LAUNCH_MAP)
#if BRISK_REAL_BYTES == 8
        FUNCTIONS_OF_DOUBLE_PRECISION(LAUNCH_MAP)
#endif
    default:
        return cudaErrorInvalidValue;
    }
}

/* Each block stores the maximum of its items. Every thread starts from item 0, which can do no harm. */
template <element_function greater>
static __global__ void block_maxima(char *to, const char *from, ptrdiff_t count) {
    __shared__ real best[BLOCK_THREADS];
    number own = load<ONE_WORD>(from, 0);
    for (ptrdiff_t i = first_item(); i < count; i += grid_threads())
        own = greater(own, load<ONE_WORD>(from, i));
    for (unsigned half = BLOCK_THREADS / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half)
            best[threadIdx.x] = own.re;
        __syncthreads();
        if (threadIdx.x < half)
            own = greater(own, real_of(best[threadIdx.x + half]));
    }
    if (threadIdx.x == 0)
        store<ONE_WORD>(to, blockIdx.x, own);
}

cudaError_t KERNEL(maximum)(cudaStream_t stream, const maximum_job *job) {
    void (*kernel)(char *, const char *, ptrdiff_t) = block_maxima<real_maximum>;
#if BRISK_REAL_BYTES == 8
    if (job->of_integers)
        kernel = block_maxima<integer_maximum>;
#endif
    const ptrdiff_t parts = smaller(blocks_for(job->count), MAXIMUM_PARTS);
    const cudaError_t error = launch(stream, (unsigned)parts, kernel, job->parts, job->from, job->count);
    return error ? error : launch(stream, 1, kernel, job->result, job->parts, parts);
}
