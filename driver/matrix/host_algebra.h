/* The host back end's methods that libbriskblas and LAPACKE carry out. backend.h has their contracts. */
#ifndef BRISK_MATRIX_HOST_ALGEBRA_H
#define BRISK_MATRIX_HOST_ALGEBRA_H

#include "driver/matrix/backend.h"
#include "kernel/types.h"

INLINE element_type blas_type(brisk_dtype type) {
    return (const element_type[]){TYPE_S, TYPE_D, TYPE_C, TYPE_Z, TYPE_D}[type];
}

brisk_status brisk_host_transpose(backend *self, const array *result, const array *a);
brisk_status brisk_host_product(backend *self, const product_job *job);
brisk_status brisk_host_solve(backend *self, const solve_job *job, ptrdiff_t *zero_pivot);

#endif
