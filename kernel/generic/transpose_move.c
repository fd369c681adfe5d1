/* Moves a block by the widest tiles that fit, by shuffles for a short axis, or cell by cell. */
#include "kernel/generic/transpose_kernels.h"

enum { ELEMENT_WORDS = ELEMENT_BYTES / 4, VECTOR_WORDS = VECTOR_BYTES / 4 };

/* Between `count` vectors of interleaved channels and one vector of each channel. Every output takes one
   permutation of every input, and keeps the lanes that come from there:

       x0 y0 z0 x1 | y1 z1 x2 y2 | z2 x3 y3 z3    <->    x0 x1 x2 x3 | y0 y1 y2 y3 | z0 z1 z2 z3 */
INLINE vec shuffle_channels(int count, bool interleaves, const vec *inputs, int output) {
    vec_words index, source;
    UNROLL
    for (int word = 0; word < VECTOR_WORDS; word++) {
        const int lane = word / ELEMENT_WORDS,
                  mixed = interleaves ? output * LANES + lane : lane * count + output;
        index[word] = (interleaves ? mixed / count : mixed % LANES) * ELEMENT_WORDS + word % ELEMENT_WORDS;
        source[word] = interleaves ? mixed % count : mixed / LANES;
    }
    vec_words result = (vec_words)vec_permute(inputs[0], index);
    UNROLL
    for (int i = 1; i < count; i++)
        result = (result & (source != i)) | ((vec_words)vec_permute(inputs[i], index) & (source == i));
    return (vec)result;
}

/* `length` is the long side, and `step` lies between its separate channels. */
INLINE void move_channels(int count, bool interleaves, const char *from, char *to, ptrdiff_t step,
                          ptrdiff_t length) {
    for (ptrdiff_t next = 0; next < length; next += LANES) {
        const ptrdiff_t at = smaller(next, length - LANES) * ELEMENT_BYTES;
        vec inputs[SHORT_AXIS];
        UNROLL
        for (int i = 0; i < count; i++)
            inputs[i] =
                in_register(vec_load(from + (interleaves ? i * step + at : at * count + i * VECTOR_BYTES)));
        UNROLL
        for (int i = 0; i < count; i++)
            vec_store(to + (interleaves ? at * count + i * VECTOR_BYTES : i * step + at),
                      shuffle_channels(count, interleaves, inputs, i));
    }
}

INLINE bool moved_channels(ptrdiff_t count, bool interleaves, const char *from, char *to, ptrdiff_t step,
                           ptrdiff_t length) {
    if (count < 2 || count > SHORT_AXIS || count >= LANES || length < LANES)
        return false;
    UNROLL
    for (int constant = 2; constant <= SHORT_AXIS; constant++)
        if (constant == count && constant < LANES)
            move_channels(constant, interleaves, from, to, step, length);
    return true;
}

static NOINLINE void move_thin(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step,
                               ptrdiff_t rows, ptrdiff_t cols) {
    const ptrdiff_t thin_bytes = smaller(rows, cols) * ELEMENT_BYTES;
    if ((from_step == cols * ELEMENT_BYTES && moved_channels(cols, false, from, to, to_step, rows)) ||
        (to_step == rows * ELEMENT_BYTES && moved_channels(rows, true, from, to, from_step, cols)))
        return;
    if (thin_bytes >= BLOCK_BYTES) {
        WIDEST(transpose_matrix, thin_bytes)(from, from_step, to, to_step, rows, cols);
        return;
    }
    for (ptrdiff_t c = 0; c < cols; c++)
        for (ptrdiff_t r = 0; r < rows; r++)
            memcpy(to + c * to_step + r * ELEMENT_BYTES, from + r * from_step + c * ELEMENT_BYTES,
                   ELEMENT_BYTES);
}

void KERNEL(transpose_matrix)(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step,
                              ptrdiff_t rows, ptrdiff_t cols) {
    const ptrdiff_t thin = smaller(rows, cols);
    if (thin > SHORT_AXIS || thin >= LANES)
        WIDEST(transpose_matrix, thin * ELEMENT_BYTES)(from, from_step, to, to_step, rows, cols);
    else
        move_thin(from, from_step, to, to_step, rows, cols);
}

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

/* Copies each cell in pieces of a constant size, of which the last may overlap the one before. */
INLINE void move_cells(const listed_move *move, ptrdiff_t piece, bool is_one_piece) {
    const listed_move m = *move; /* which the stores cannot alias */
    const ptrdiff_t last = is_one_piece ? 0 : m.cell_bytes - piece;
    for (ptrdiff_t c = 0; c < m.cols; c++) {
        const char *column = m.from.base + c * m.from_cell_step;
        char *to = (char *)m.to.base + m.to.offsets[c];
        if (m.next_from.base)
            for (ptrdiff_t r = 0; r < m.rows; r++)
                prefetch_cell(m.next_from.base + c * m.from_cell_step + m.next_from.offsets[r], m.cell_bytes);
        if (m.next_to.base && m.to_cell_step == m.cell_bytes)
            prefetch_cell(m.next_to.base + m.next_to.offsets[c], m.rows * m.cell_bytes);
        for (ptrdiff_t r = 0; r < m.rows; r++, to += m.to_cell_step) {
            const char *from = column + m.from.offsets[r];
            for (ptrdiff_t at = 0; at < last; at += piece)
                copy_piece(to + at, opaque(from + at), piece);
            copy_piece(to + last, from + last, piece);
        }
    }
}

void KERNEL(transpose_listed)(const listed_move *move) {
    const ptrdiff_t bytes = move->cell_bytes, thin_bytes = smaller(move->rows, move->cols) * ELEMENT_BYTES;
    if (bytes == ELEMENT_BYTES && move->from_cell_step == bytes && move->to_cell_step == bytes &&
        thin_bytes >= BLOCK_BYTES) {
        WIDEST(transpose_listed, thin_bytes)(move);
        return;
    }
    UNROLL
    for (ptrdiff_t piece = 4; piece <= VECTOR_BYTES; piece *= 2) {
        if (bytes == piece)
            move_cells(move, piece, true);
        else if (bytes > piece && (bytes < 2 * piece || piece == VECTOR_BYTES))
            move_cells(move, piece, false);
    }
}
