/* Square register tiles of one vector width. At an edge the last tile moves back to fit, and copies some
   elements a second time. */
#include "kernel/generic/transpose_kernels.h"

INLINE void matrix_tile(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step) {
    vec v[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++, from = opaque(from + from_step))
        v[i] = in_register(vec_load(from));
    vec_transpose(v);
    UNROLL
    for (int i = 0; i < LANES; i++, to = (char *)opaque(to + to_step))
        vec_store(to, v[i]);
}

void KERNEL_OF_WIDTH(transpose_matrix)(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step,
                                       ptrdiff_t rows, ptrdiff_t cols) {
    for (ptrdiff_t col = 0; col < cols; col += LANES) {
        const ptrdiff_t c = smaller(col, cols - LANES);
        for (ptrdiff_t row = 0; row < rows; row += LANES) {
            const ptrdiff_t r = smaller(row, rows - LANES);
            matrix_tile(from + r * from_step + c * ELEMENT_BYTES, from_step,
                        to + c * to_step + r * ELEMENT_BYTES, to_step);
        }
    }
}

INLINE void listed_tile(const listed_move *m, ptrdiff_t r, ptrdiff_t c) {
    const char *from = m->from.base + c * ELEMENT_BYTES;
    char *to = (char *)m->to.base + r * ELEMENT_BYTES;
    vec v[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = in_register(vec_load(from + m->from.offsets[r + i]));
    vec_transpose(v);
    UNROLL
    for (int i = 0; i < LANES; i++)
        vec_store(to + m->to.offsets[c + i], v[i]);
}

/* Prefetches a list of lines in the order of their memory, a share for each tile. */
typedef struct {
    line_list lines;
    ptrdiff_t count, bytes, done, credit;
} prefetcher;

INLINE void prefetch_share(prefetcher *p, ptrdiff_t tiles) {
    for (p->credit += p->lines.base ? p->count : 0; p->credit > 0; p->credit -= tiles) {
        const char *line = p->lines.base + p->lines.offsets[p->done++];
        for (const char *at = line - (uintptr_t)line % CACHE_LINE; at < line + p->bytes; at += CACHE_LINE)
            prefetch_to_l2(at);
    }
}

void KERNEL_OF_WIDTH(transpose_listed)(const listed_move *move) {
    const listed_move m = *move; /* which the stores cannot alias */
    const ptrdiff_t tiles = divide_up(m.rows, LANES) * divide_up(m.cols, LANES);
    prefetcher from = {m.next_from, m.rows, m.cols * ELEMENT_BYTES, 0, 0},
               to = {m.next_to, m.cols, m.rows * ELEMENT_BYTES, 0, 0};
    for (ptrdiff_t col = 0; col < m.cols; col += LANES) {
        for (ptrdiff_t row = 0; row < m.rows; row += LANES) {
            prefetch_share(&from, tiles);
            prefetch_share(&to, tiles);
            listed_tile(&m, smaller(row, m.rows - LANES), smaller(col, m.cols - LANES));
        }
    }
}
