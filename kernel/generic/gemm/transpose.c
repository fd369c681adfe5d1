/* Transposes any number of lines into a buffer. */
#include "kernel/generic/gemm/kernels.h"
#include "kernel/generic/gemm/turn.h"

/* For a constant depth below a block. */
INLINE void transpose_short_lines(int depth, char *to, ptrdiff_t to_step, const char *from,
                                  ptrdiff_t line_step, ptrdiff_t count) {
    if (depth > 1 && line_step == depth * ELEMENT_BYTES) {
        for (; count > LANES; count -= LANES, to += VECTOR_BYTES, from += depth * VECTOR_BYTES) {
            vec v[BLOCK_ELEMENTS];
            turn_dense_lines(depth, v, from);
            UNROLL
            for (int l = 0; l < depth; l++)
                vec_store(to + l * to_step, v[l]);
        }
    }
    for (; count >= BLOCK_ELEMENTS;
         count -= BLOCK_ELEMENTS, to += BLOCK_BYTES, from += BLOCK_ELEMENTS * line_step) {
        UNROLL
        for (int l = 0; l < depth; l++)
            *(unaligned_block *)(to + l * to_step) = gathered(from + l * ELEMENT_BYTES, line_step);
    }
    for (; count > 0; count--, to += ELEMENT_BYTES, from += line_step) {
        UNROLL
        for (int l = 0; l < depth; l++)
            memcpy(to + l * to_step, from + l * ELEMENT_BYTES, ELEMENT_BYTES);
    }
}

void KERNEL(gemm_transpose)(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t line_step,
                            ptrdiff_t count, ptrdiff_t depth) {
    if (depth < BLOCK_ELEMENTS) {
        UNROLL
        for (int constant = 1; constant < BLOCK_ELEMENTS; constant++)
            if (constant == depth)
                transpose_short_lines(constant, to, to_step, from, line_step, count);
        return;
    }
    for (; count > LANES; count -= LANES, to += VECTOR_BYTES, from += LANES * line_step)
        transpose_lines(LANES, to, to_step, from, line_step, depth);
    transposer_for(count)(to, to_step, from, line_step, depth);
}
