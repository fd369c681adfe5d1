/* The toolkit's kernels of one instruction set and precision, other than the element functions. */
#ifndef BRISK_MATRIX_KERNELS_H
#define BRISK_MATRIX_KERNELS_H

#include "kernel/generic/variants.h"
#include "kernel/matrix.h"

maximum_kernel KERNEL(matrix_maximum);
nonzero_kernel KERNEL(matrix_nonzero);
sort_kernel KERNEL(matrix_sort);

#endif
