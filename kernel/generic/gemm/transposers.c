/* Transposes up to one vector's worth of lines in registers, to a buffer or into C. Compiled once per vector
   width. */
/* Built for: every vector width. */
#include "kernel/generic/gemm/kernels.h"
#include "kernel/generic/gemm/turn.h"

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

INLINE void merge_columns(use_of_c use, const gemm_terms *t, const char *rows, ptrdiff_t row_step, char *c,
                          ptrdiff_t n) {
    const vec_factor beta = vec_factor_of(&t->beta);
    const ptrdiff_t across = t->c_across;
    for (;; rows += BLOCK_BYTES) {
        vec v[BLOCK_ELEMENTS];
        turn_blocks(LANES, v, rows, row_step);
        UNROLL
        for (int j = 0; j < BLOCK_ELEMENTS; j++, c += across) {
            vec_store(c, with_c(use, v[j], c, beta));
            if (--n == 0)
                return;
        }
    }
}

void KERNEL_OF_WIDTH(gemm_merge)(const gemm_terms *t, const char *rows, ptrdiff_t row_step, char *c,
                                 ptrdiff_t n) {
    FOR_USE_OF_C(t, merge_columns, t, rows, row_step, c, n);
}
