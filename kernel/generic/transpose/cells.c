/* Moves the cells of a listed_move: by tiles if they are elements, and else one by one. */
#include "kernel/generic/transpose/kernels.h"
#include "kernel/generic/transpose/prefetch.h"

INLINE void copy_piece(char *to, const char *from, ptrdiff_t piece) {
    typedef char half_vec __attribute__((vector_size(BRISK_VECTOR_BYTES / 2), aligned(1), may_alias));
    if (piece == VECTOR_BYTES)
        vec_store(to, vec_load(from));
    else if (piece == VECTOR_BYTES / 2)
        *(half_vec *)to = *(const half_vec *)from;
    else
        memcpy(to, from, (size_t)piece);
}

INLINE void prefetch_cell(const char *cell, ptrdiff_t bytes) {
    for (ptrdiff_t at = 0; at < bytes - 1; at += CACHE_LINE)
        prefetch_to_l2(cell + at);
    if ((uintptr_t)cell % CACHE_LINE != 0)
        prefetch_to_l2(cell + bytes - 1);
}

/* How pieces of a constant size cover a cell. The last of several may overlap the one before. */
typedef enum { ONE_PIECE, TWO_PIECES, MANY_PIECES } covering;

/* Cells in a turn of the inner loop. */
enum { UNROLLED_CELLS = 4 };

INLINE void copy_cell(char *to, const char *from, ptrdiff_t bytes, ptrdiff_t piece, covering cover) {
    const ptrdiff_t last = cover == ONE_PIECE ? 0 : bytes - piece;
    if (cover == TWO_PIECES)
        copy_piece(to, from, piece);
    for (ptrdiff_t at = 0; cover == MANY_PIECES && at < last; at += piece)
        copy_piece(to + at, opaque(from + at), piece);
    copy_piece(to + last, from + last, piece);
}

/* Rows from `row` to before `end` of column c. */
INLINE void move_column(const listed_move *m, ptrdiff_t c, ptrdiff_t row, ptrdiff_t end, ptrdiff_t piece,
                        covering cover) {
    const char *column = m->from.base + c * m->from_cell_step;
    char *to = (char *)m->to.base + m->to.offsets[c] + row * m->to_cell_step;
    for (; cover != MANY_PIECES && row + UNROLLED_CELLS <= end; row += UNROLLED_CELLS) {
        UNROLL
        for (int i = 0; i < UNROLLED_CELLS; i++, to += m->to_cell_step)
            copy_cell(to, column + m->from.offsets[row + i], m->cell_bytes, piece, cover);
    }
    for (; row < end; row++, to += m->to_cell_step)
        copy_cell(to, column + m->from.offsets[row], m->cell_bytes, piece, cover);
}

/* Where cells touch on both sides, one piece of twice the size replaces two. It runs over into the next cell,
   which is written later; so the last row and the last column cannot do that. */
INLINE void move_cells(const listed_move *move, ptrdiff_t piece, covering cover) {
    const listed_move m = *move; /* which the stores cannot alias */
    const bool from_is_dense = m.from_cell_step == m.cell_bytes, to_is_dense = m.to_cell_step == m.cell_bytes;
    const bool shares_lines = from_is_dense && m.cell_bytes < CACHE_LINE;
    prefetcher from = {m.next_from, m.rows, m.cols * m.cell_bytes, 0, 0};
    for (ptrdiff_t c = 0; c < m.cols; c++) {
        if (shares_lines)
            prefetch_share(&from, m.cols);
        else if (m.next_from.base)
            for (ptrdiff_t r = 0; r < m.rows; r++)
                prefetch_cell(m.next_from.base + c * m.from_cell_step + m.next_from.offsets[r], m.cell_bytes);
        if (m.next_to.base && to_is_dense)
            prefetch_cell(m.next_to.base + m.next_to.offsets[c], m.rows * m.cell_bytes);
        const bool runs_over = cover == TWO_PIECES && from_is_dense && to_is_dense && c + 1 < m.cols;
        if (runs_over)
            move_column(&m, c, 0, m.rows - 1, 2 * piece, ONE_PIECE);
        move_column(&m, c, runs_over ? m.rows - 1 : 0, m.rows, piece, cover);
    }
}

/* From 4 bytes to a vector. */
enum { WIDEST_DOUBLINGS = 2 + (VECTOR_BYTES > 16) + (VECTOR_BYTES > 32) };

void KERNEL(transpose_listed)(const listed_move *move) {
    const ptrdiff_t bytes = move->cell_bytes, thin_bytes = smaller(move->rows, move->cols) * ELEMENT_BYTES;
    if (bytes == ELEMENT_BYTES && move->from_cell_step == bytes && move->to_cell_step == bytes &&
        thin_bytes >= BLOCK_BYTES) {
        WIDEST_SHARED(transpose_listed, thin_bytes)(move);
        return;
    }
    /* A loop that doubles its counter is not unrolled, and the pieces would lose their constant size. */
    UNROLL
    for (int doublings = 0; doublings <= WIDEST_DOUBLINGS; doublings++) {
        const ptrdiff_t piece = 4 << doublings;
        if (bytes == piece)
            move_cells(move, piece, ONE_PIECE);
        else if (piece == VECTOR_BYTES && bytes > piece)
            move_cells(move, piece, MANY_PIECES);
        else if (piece > 4 && piece < VECTOR_BYTES && bytes > piece && bytes < 2 * piece)
            move_cells(move, piece, TWO_PIECES);
    }
}
