/* Transposes up to one vector's worth of lines in registers. Compiled once per vector width. */
#include "kernel/generic/gemm_kernels.h"
#include "kernel/generic/vector_ops.h"

/* One block from each line becomes BLOCK_ELEMENTS vectors. Lanes beyond `count` repeat the last line. */
INLINE void transpose_step(int count, char *to, ptrdiff_t to_step, const char *from, ptrdiff_t line_step) {
    enum { GROUP = 4 }; /* lines that are an index register away from one address */
    const char *groups[(LANES + GROUP - 1) / GROUP];
    vec v[BLOCK_ELEMENTS];
    UNROLL
    for (int g = 0; g * GROUP < count; g++)
        groups[g] = opaque(g ? groups[g - 1] + GROUP * line_step : from);
    UNROLL
    for (int i = 0; i < BLOCK_ELEMENTS; i++) {
        const char *blocks[BLOCKS];
        UNROLL
        for (int g = 0; g < BLOCKS; g++) {
            const ptrdiff_t line = smaller(g * BLOCK_ELEMENTS + i, count - 1);
            blocks[g] = groups[line / GROUP] + line % GROUP * line_step;
        }
        v[i] = vec_of_blocks(blocks);
    }
    vec_transpose_blocks(v, BLOCK_ELEMENTS);
    UNROLL
    for (int i = 0; i < BLOCK_ELEMENTS; i++)
        vec_store(to + i * to_step, v[i]);
}

/* For lines that are shorter than any vector load. */
static NOINLINE void transpose_elements(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t line_step,
                                        ptrdiff_t depth, int count) {
    for (ptrdiff_t l = 0; l < depth; l++)
        for (ptrdiff_t i = 0; i < count; i++)
            memcpy(to + l * to_step + i * ELEMENT_BYTES, from + i * line_step + l * ELEMENT_BYTES,
                   ELEMENT_BYTES);
}

/* The last block moves back to end with the lines. */
INLINE void transpose_lines(int count, char *to, ptrdiff_t to_step, const char *from, ptrdiff_t line_step,
                            ptrdiff_t depth) {
    const ptrdiff_t last = depth - BLOCK_ELEMENTS;
    if (last < 0) {
        transpose_elements(to, to_step, from, line_step, depth, count);
        return;
    }
    for (ptrdiff_t l = 0; l < depth; l += BLOCK_ELEMENTS) {
        const ptrdiff_t at = smaller(l, last);
        transpose_step(count, to + at * to_step, to_step, from + at * ELEMENT_BYTES, line_step);
    }
}

#define EXISTS(count) ((count) <= LANES && (VECTOR_BYTES == BLOCK_BYTES || 2 * (count) > LANES))
#define DEFINE_TRANSPOSER(unused, count)                                                                     \
    static void transpose_##count(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t line_step,        \
                                  ptrdiff_t depth) {                                                         \
        if (EXISTS(count))                                                                                   \
            transpose_lines(count, to, to_step, from, line_step, depth);                                     \
    }
FOR_1_TO_16(DEFINE_TRANSPOSER, 0)

#define TRANSPOSER_ENTRY(unused, count) EXISTS(count) ? transpose_##count : NULL,
line_transposer *const KERNEL_OF_WIDTH(gemm_transposers)[] = {NULL, FOR_1_TO_16(TRANSPOSER_ENTRY, 0)};
