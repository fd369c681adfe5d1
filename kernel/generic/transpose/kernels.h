/* What the generic transposition files of one instruction set and element type share. */
#ifndef BRISK_TRANSPOSE_KERNELS_H
#define BRISK_TRANSPOSE_KERNELS_H

#include "kernel/generic/variants.h"
#include "kernel/simd/vector_ops.h"
#include "kernel/transpose.h"

enum { ELEMENT_WORDS = ELEMENT_BYTES / 4, VECTOR_WORDS = VECTOR_BYTES / 4 };

/* Of a matrix_mover. */
#define MOVER_PARAMETERS                                                                                     \
    const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step, ptrdiff_t rows, ptrdiff_t cols,      \
        const combination *change
#define MOVER_ARGUMENTS from, from_step, to, to_step, rows, cols, change

typedef void listed_mover(const listed_move *move);

/* Does the rows from `first_row` on that fill whole tiles, and leaves the rest to a narrower width. */
typedef void square_exchanger(const square_part *part, const combination *change, ptrdiff_t first_row);

/* By vector width. Both sides must fill a vector; for one of two blocks, the shorter need only fill a block.
 */
INTERNAL matrix_mover LESSER_KERNEL(transpose_tiles_16), LESSER_KERNEL(transpose_tiles_32),
    KERNEL(transpose_tiles_64);
/* For vectors of one block or two. Both sides must fill a block. */
INTERNAL matrix_mover LESSER_KERNEL(transpose_small_16), LESSER_KERNEL(transpose_small_32),
    KERNEL(transpose_small_64);
/* Both sides must fill a vector. */
INTERNAL listed_mover LESSER_KERNEL(transpose_listed_16), LESSER_KERNEL(transpose_listed_32),
    KERNEL(transpose_listed_64);
/* A line must fill a vector, unless that is the narrowest. */
INTERNAL matrix_mover KERNEL(transpose_copy_16), KERNEL(transpose_copy_32), KERNEL(transpose_copy_64);
INTERNAL square_exchanger LESSER_KERNEL(transpose_exchange_16), LESSER_KERNEL(transpose_exchange_32),
    KERNEL(transpose_exchange_64);

/* For a side that does not fill the narrowest vector. */
INTERNAL matrix_mover KERNEL(transpose_thin);
/* For a square_part's rows from `first_row` on, one element at a time. */
INTERNAL square_exchanger KERNEL(transpose_exchange_elements);

INLINE square_exchanger *exchanger_for(ptrdiff_t rows) {
    const ptrdiff_t bytes = rows * ELEMENT_BYTES;
    return bytes < BLOCK_BYTES ? KERNEL(transpose_exchange_elements)
                               : WIDEST_SHARED(transpose_exchange, bytes);
}

INTERNAL matrix_mover KERNEL(transpose_copy), KERNEL(transpose_move), KERNEL(transpose_far);
INTERNAL void KERNEL(transpose_stack)(const stack_move *move);
INTERNAL void KERNEL(transpose_exchange)(const square_part *part, const combination *change);
INTERNAL listed_mover KERNEL(transpose_listed);
INTERNAL void KERNEL(transpose_combine)(const line_copy *lines, const combination *how);
INTERNAL void KERNEL(transpose_stream)(const line_copy *lines, stream_window window);

/* For other kernels: transpose_move of the bits. */
INLINE void KERNEL(transpose_matrix)(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step,
                                     ptrdiff_t rows, ptrdiff_t cols) {
    KERNEL(transpose_move)(from, from_step, to, to_step, rows, cols, NULL);
}

#endif
