/* Products by cuBLAS and linear systems by cuSOLVER. Both are column-major. backend.h has the contracts. */
#ifndef BRISK_MATRIX_CUDA_ALGEBRA_H
#define BRISK_MATRIX_CUDA_ALGEBRA_H

#include "driver/matrix/cuda_device.h"

brisk_status brisk_cuda_product(backend *self, const product_job *job);
brisk_status brisk_cuda_solve(backend *self, const solve_job *job, ptrdiff_t *zero_pivot);

#endif
