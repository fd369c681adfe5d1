/* What the generic transposition files of one instruction set and element type share. */
#ifndef BRISK_TRANSPOSE_KERNELS_H
#define BRISK_TRANSPOSE_KERNELS_H

#include "kernel/generic/variants.h"
#include "kernel/generic/vector_ops.h"

typedef void listed_mover(const listed_move *move);

/* By vector width. Both sides must fill a vector. */
INTERNAL matrix_mover KERNEL(transpose_matrix_16), KERNEL(transpose_matrix_32), KERNEL(transpose_matrix_64);
INTERNAL listed_mover KERNEL(transpose_listed_16), KERNEL(transpose_listed_32), KERNEL(transpose_listed_64);

INTERNAL matrix_mover KERNEL(transpose_matrix), KERNEL(transpose_far_matrix);
INTERNAL void KERNEL(transpose_exchange)(char *x, char *y, ptrdiff_t step, ptrdiff_t rows, ptrdiff_t cols);
INTERNAL listed_mover KERNEL(transpose_listed);
INTERNAL void KERNEL(transpose_combine)(const line_copy *lines, const combination *how);
INTERNAL void KERNEL(transpose_stream)(const line_copy *lines, stream_window window);

#endif
