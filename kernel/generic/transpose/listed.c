/* Moves the elements of a listed_move by square tiles of one vector width. At an edge the last tile moves
 * back to fit. */
/* Built for: every vector width, in few registers. */
#include "kernel/generic/transpose/kernels.h"
#include "kernel/generic/transpose/prefetch.h"

INLINE void listed_tile(const listed_move *m, ptrdiff_t r, ptrdiff_t c) {
    const char *from = m->from.base + c * ELEMENT_BYTES;
    char *to = (char *)m->to.base + r * ELEMENT_BYTES;
    vec v[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = in_register(vec_load(from + m->from.offsets[r + i]));
    vec_transpose(v);
    if (VECTOR_BYTES == CACHE_LINE && m->streams) {
        UNROLL
        for (int i = 0; i < LANES; i++)
            vec_stream(to + m->to.offsets[c + i], v[i]);
        return;
    }
    UNROLL
    for (int i = 0; i < LANES; i++)
        vec_store(to + m->to.offsets[c + i], v[i]);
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
