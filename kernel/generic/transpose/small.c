/* Transposes a matrix that stays in L1, where the time goes to starting and to stores. It takes a block of
   the source's columns at a time, and writes those lines of the result from end to end. Edges cost no whole
   tile: the last block of columns stores only its new lines, and the last rows are stored block by block. */
/* Built for: every vector width, in few registers. */
#include "kernel/generic/transpose/change.h"

#if BRISK_VECTOR_BYTES <= 32
/* v[i] becomes column i of a block of rows at `low`, followed by that of one at `high`. */
INLINE void turn_two_blocks(const vec_change *change, vec *v, const char *low, const char *high,
                            ptrdiff_t step) {
    UNROLL
    for (int i = 0; i < BLOCK_ELEMENTS; i++)
        v[i] = changed(change, in_register(vec_of_blocks((const char *[]){low + i * step, high + i * step})));
    vec_transpose_blocks(v, BLOCK_ELEMENTS);
}

INLINE void store_block(char *to, vec v, int which) {
    const union {
        vec whole;
        block blocks[BLOCKS];
    } parts = {v};
    *(unaligned_block *)to = parts.blocks[which];
}

/* The columns of one block, from the constant `first` on. `blocks`, also constant, cover the rows that whole
   vectors leave. */
INLINE void move_columns(const vec_change *change, int first, int blocks, const char *from,
                         ptrdiff_t from_step, char *to, ptrdiff_t to_step, ptrdiff_t rows) {
    const char *const last_from = from + (rows - BLOCK_ELEMENTS) * from_step;
    char *const last_to = to + (rows - BLOCK_ELEMENTS) * ELEMENT_BYTES;
    vec v[BLOCK_ELEMENTS];
    for (; rows >= LANES;
         rows -= LANES, from = opaque(from + LANES * from_step), to = (char *)opaque(to + VECTOR_BYTES)) {
        turn_two_blocks(change, v, from, opaque(from + BLOCK_ELEMENTS * from_step), from_step);
        UNROLL
        for (int i = first; i < BLOCK_ELEMENTS; i++)
            vec_store(to + i * to_step, v[i]);
    }
    if (blocks == 0)
        return;
    turn_two_blocks(change, v, opaque(last_from), blocks == 2 ? from : opaque(last_from), from_step);
    UNROLL
    for (int i = first; i < BLOCK_ELEMENTS; i++) {
        if (blocks == 2)
            store_block(to + i * to_step, v[i], BLOCKS - 1);
        store_block(last_to + i * to_step, v[i], 0);
    }
}

INLINE void move_small(const vec_change *change, int blocks, const char *from, ptrdiff_t from_step, char *to,
                       ptrdiff_t to_step, ptrdiff_t rows, ptrdiff_t cols) {
    for (; cols >= BLOCK_ELEMENTS;
         cols -= BLOCK_ELEMENTS, from += BLOCK_BYTES, to += BLOCK_ELEMENTS * to_step)
        move_columns(change, 0, blocks, from, from_step, to, to_step, rows);
    UNROLL
    for (int first = 1; first < BLOCK_ELEMENTS; first++)
        if (cols == BLOCK_ELEMENTS - first)
            move_columns(change, first, blocks, from - first * ELEMENT_BYTES, from_step, to - first * to_step,
                         to_step, rows);
}

void KERNEL_OF_WIDTH(transpose_small)(MOVER_PARAMETERS) {
    UNROLL
    for (int blocks = 0; blocks <= BLOCKS; blocks++)
        if (blocks == divide_up((ptrdiff_t)((size_t)rows % LANES), BLOCK_ELEMENTS))
            WITH_CHANGE(change, move_small, blocks, from, from_step, to, to_step, rows, cols);
}
#endif
