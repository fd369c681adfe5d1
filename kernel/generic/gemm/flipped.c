/* Products whose vectors run across C, for a B whose rows are contiguous. No lane idles however few the rows
   of C, and A is read as it lies. A piece of the transpose of C is computed on the stack, as B' A', and then
   turned into C. */
#include "kernel/generic/crowding.h"
#include "kernel/generic/gemm/kernels.h"
#include "kernel/simd/vector_ops.h"

enum {
    /* The rows of C in one piece. More read B less often, but in shorter runs. */
    PIECE_ROWS = 48,
    /* Far rows of B are separate streams to the processor, which follows only so many. So k is then cut. */
    STREAMS = 32,
};

/* For a constant count of rows, below a block. */
INLINE void merge_thin(use_of_c use, int count, const gemm_terms *t, const char *rows, ptrdiff_t row_step,
                       char *c, ptrdiff_t n) {
    gemm_terms own = {.alpha = scalar_of(1), .beta = scalar_of(use == C_ADDED)};
    if (use == C_SCALED)
        copy_scalar(&own.beta, &t->beta);
    for (const ptrdiff_t across = t->c_across; n > 0; n--, rows += ELEMENT_BYTES, c += across) {
        UNROLL
        for (int i = 0; i < count; i++) {
            const char *const from = rows + i * row_step;
            char *const to = c + i * ELEMENT_BYTES;
            if (use == C_UNREAD)
                memcpy(to, from, ELEMENT_BYTES);
            else if (IS_COMPLEX)
                update_element(&own, to, (const real *)from);
            else
                *(unaligned_real *)to = real_at(from) + REALS_OF(own.beta)[0] * real_at(to);
        }
    }
}

void KERNEL(gemm_merge)(const gemm_terms *t, const char *rows, ptrdiff_t row_step, char *c, ptrdiff_t m,
                        ptrdiff_t n) {
    while (m >= BLOCK_ELEMENTS) {
        const ptrdiff_t bytes = m >= LANES ? VECTOR_BYTES : m * ELEMENT_BYTES >= 32 ? 32 : 16;
        WIDEST(gemm_merge, bytes)(t, rows, row_step, c, n);
        rows += bytes / ELEMENT_BYTES * row_step;
        c += bytes;
        m -= bytes / ELEMENT_BYTES;
    }
    UNROLL
    for (int count = 1; count < BLOCK_ELEMENTS; count++)
        if (count == m)
            FOR_USE_OF_C(t, merge_thin, count, t, rows, row_step, c, n);
}

static NOINLINE void merge_by_turns(const gemm_terms *t, const char *rows, ptrdiff_t row_step, char *c,
                                    ptrdiff_t m, ptrdiff_t n) {
    const ptrdiff_t step = lines_per_turn(t->c_across);
    for (; n > 0; n -= step, rows += step * ELEMENT_BYTES, c += step * t->c_across) {
        KERNEL(gemm_merge)(t, rows, row_step, c, m, smaller(step, n));
        hold_back();
    }
}

void KERNEL(gemm_flipped)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                          ptrdiff_t n) {
    _Alignas(CACHE_LINE) char sums[GEMM_STACK_BYTES];
    const bool streams = t->b_down >= GEMM_FAR_BYTES && t->k > STREAMS;
    const ptrdiff_t depth = streams ? even_piece(t->k, STREAMS, 1) : t->k;
    ptrdiff_t most_rows = m, most_cols = round_up(n, LANES);
    if (m * most_cols * ELEMENT_BYTES > GEMM_STACK_BYTES) {
        most_rows = even_piece(m, PIECE_ROWS, LANES);
        /* Each piece is whole tiles wide. */
        most_cols = smaller(
            most_cols, divide_down(GEMM_STACK_BYTES / (PANEL_ROWS * ELEMENT_BYTES), most_rows) * PANEL_ROWS);
    }
    gemm_terms flipped;
    flipped.a_down = ELEMENT_BYTES;
    flipped.a_across = t->b_down;
    flipped.b_down = t->a_across;
    flipped.b_across = t->a_down;
    flipped.c_across = most_cols * ELEMENT_BYTES;
    flipped.conjugate = IS_COMPLEX ? swapped_conjugation(t->conjugate) : 0;
    copy_scalar(&flipped.alpha, &t->alpha);
    for (ptrdiff_t j = 0; j < n; j += most_cols) {
        for (ptrdiff_t i = 0; i < m; i += most_rows) {
            const ptrdiff_t rows = smaller(most_rows, m - i), cols = smaller(most_cols, n - j);
            ptrdiff_t l = 0;
            do {
                flipped.k = smaller(depth, t->k - l);
                flipped.beta = scalar_of(l > 0);
                (cols >= 2 * PANEL_ROWS ? KERNEL(gemm_stream_in_place) : KERNEL(gemm_tiles_in_place))(
                    &flipped, b + j * ELEMENT_BYTES + l * t->b_down, a + i * t->a_down + l * t->a_across,
                    sums, cols, rows);
            } while ((l += depth) < t->k);
            char *const piece = c + i * ELEMENT_BYTES + j * t->c_across;
            if (rows < larger(BLOCK_ELEMENTS, 2) && product_outruns_its_stores(t, rows * ELEMENT_BYTES, cols))
                merge_by_turns(t, sums, flipped.c_across, piece, rows, cols);
            else
                KERNEL(gemm_merge)(t, sums, flipped.c_across, piece, rows, cols);
        }
    }
}
