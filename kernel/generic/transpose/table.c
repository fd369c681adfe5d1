/* The transposition kernels of one instruction set and element type. */
#include "kernel/generic/transpose/kernels.h"

static void fence(void) { finish_streaming(); }

const transpose_kernels KERNEL(transpose) = {
    .move_matrix = {KERNEL(transpose_copy), KERNEL(transpose_move)},
    .move_far_matrix = KERNEL(transpose_far),
    .move_stack = KERNEL(transpose_stack),
    .exchange = KERNEL(transpose_exchange),
    .move_listed = KERNEL(transpose_listed),
    .combine = KERNEL(transpose_combine),
    .stream = KERNEL(transpose_stream),
    .finish_streaming = fence,
    .streams_tiles = VECTOR_BYTES == CACHE_LINE,
};
