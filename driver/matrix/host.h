/* The host back end's methods that have files of their own. */
#ifndef BRISK_MATRIX_HOST_H
#define BRISK_MATRIX_HOST_H

#include "driver/matrix/backend.h"

brisk_status brisk_host_transpose(backend *self, const array *result, const array *a);
brisk_status brisk_host_product(backend *self, const product_job *job);
brisk_status brisk_host_solve(backend *self, const solve_job *job, ptrdiff_t *zero_pivot);

#endif
