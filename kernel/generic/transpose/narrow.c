/* What is too short for a wide vector: lines, thin matrices, and the edge of a square. It goes by blocks and
   by parts of one. No two stores overlap within a line. */
/* Built for: every vector width. */
#include "kernel/generic/transpose/change.h"

#if BRISK_VECTOR_BYTES == 16
typedef double block_halves __attribute__((vector_size(16)));

/* Loads 4, 8, 12 or 16 bytes, which is a constant. Idle lanes repeat an element, so they raise no flag of
 * their own. */
INLINE vec load_short(const char *p, ptrdiff_t bytes) {
    if (bytes == BLOCK_BYTES)
        return vec_load(p);
    if (bytes == REAL_BYTES)
        return vec_splat(real_at(p));
    double half;
    memcpy(&half, p, sizeof half);
    const vec halves = (vec)(block_halves){half, half};
    return bytes == sizeof half ? halves : vec_zip_low_halves(halves, vec_splat(real_at(p + sizeof half)));
}

/* Clang would see that the idle lanes are never stored, and leave 0 in them for the factor to meet. */
INLINE vec load_changed(const vec_change *change, const char *p, ptrdiff_t bytes) {
    const vec v = changed(change, load_short(p, bytes));
#ifdef __clang__
    if (change->kind == CHANGE_SCALE && bytes < BLOCK_BYTES)
        __asm__("" : : "m"(v));
#endif
    return v;
}

INLINE void store_short(char *p, ptrdiff_t bytes, vec v) {
    const double half = ((block_halves)v)[0];
    if (bytes == BLOCK_BYTES) {
        vec_store(p, v);
        return;
    }
    if (bytes >= (ptrdiff_t)sizeof half)
        memcpy(p, &half, sizeof half);
    if (bytes % sizeof half != 0)
        *(unaligned_real *)(p + bytes - REAL_BYTES) = v[bytes / REAL_BYTES - 1];
}

INLINE void copy_short(const vec_change *change, const char *from, char *to, ptrdiff_t bytes) {
    uint64_t bits; /* many processors store more integers than vectors in a cycle */
    const size_t held = (size_t)smaller(bytes, sizeof bits);
    if (change->kind == CHANGE_NOTHING && held == (size_t)bytes)
        memcpy(to, memcpy(&bits, from, held), held);
    else
        store_short(to, bytes, load_changed(change, from, bytes));
}

/* Each line has `blocks` bytes of whole blocks, and a constant `rest`. */
INLINE void copy_line(const vec_change *change, const char *from, char *to, ptrdiff_t blocks,
                      ptrdiff_t rest) {
    for (ptrdiff_t at = 0; at < blocks; at += BLOCK_BYTES)
        copy_short(change, from + at, to + at, BLOCK_BYTES);
    copy_short(change, from + blocks, to + blocks, rest);
}

INLINE void copy_lines(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                       ptrdiff_t to_step, ptrdiff_t count, ptrdiff_t blocks, ptrdiff_t rest) {
    if (count % 2 != 0) {
        copy_line(change, from, to, blocks, rest);
        from += from_step;
        to += to_step;
    }
    for (; count > 1; count -= 2, from += 2 * from_step, to += 2 * to_step) {
        copy_line(change, from, to, blocks, rest);
        copy_line(change, from + from_step, to + to_step, blocks, rest);
    }
}

/* The compiler would merge the bodies of these loops if they returned early. */
INLINE void copy_short_lines(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                             ptrdiff_t to_step, ptrdiff_t count, ptrdiff_t length, int blocks) {
    UNROLL
    for (int rest = 1; rest <= LANES; rest++)
        if (length == blocks * LANES + rest)
            copy_lines(change, from, from_step, to, to_step, count, blocks * BLOCK_BYTES,
                       rest * ELEMENT_BYTES);
}

INLINE void copy_long_lines(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                            ptrdiff_t to_step, ptrdiff_t count, ptrdiff_t length) {
    UNROLL
    for (int rest = 1; rest <= LANES; rest++)
        if ((size_t)(length - rest) % LANES == 0)
            for (ptrdiff_t i = 0; i < count; i++, from += from_step, to += to_step)
                copy_line(change, from, to, (length - rest) * ELEMENT_BYTES, rest * ELEMENT_BYTES);
}

void KERNEL_OF_WIDTH(transpose_copy)(MOVER_PARAMETERS) {
    if (cols <= LANES)
        WITH_CHANGE(change, copy_short_lines, from, from_step, to, to_step, rows, cols, 0);
    else if (cols <= 2 * LANES)
        WITH_CHANGE(change, copy_short_lines, from, from_step, to, to_step, rows, cols, 1);
    else
        WITH_CHANGE(change, copy_long_lines, from, from_step, to, to_step, rows, cols);
}

/* A tile of constant sizes, up to a block each way. */
INLINE void move_short_tile(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                            ptrdiff_t to_step, int rows, int cols) {
    vec v[LANES];
    UNROLL
    for (int r = 0; r < LANES; r++)
        v[r] = r < rows ? load_changed(change, from + r * from_step, cols * ELEMENT_BYTES) : v[0];
    vec_transpose(v);
    UNROLL
    for (int c = 0; c < cols; c++)
        store_short(to + c * to_step, rows * ELEMENT_BYTES, v[c]);
}

/* Elements along a strip in a turn of its loop: one block of them, or two. */
enum { STRIP_STEP = 4 };

/* `thin` is a constant: the number of rows, or else of columns. The other side has `length`, and is no
 * shorter. */
INLINE void move_strip(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                       ptrdiff_t to_step, int thin, bool has_few_rows, ptrdiff_t length) {
    const ptrdiff_t from_next = has_few_rows ? ELEMENT_BYTES : from_step,
                    to_next = has_few_rows ? to_step : ELEMENT_BYTES;
    const int rows = has_few_rows ? thin : LANES, cols = has_few_rows ? LANES : thin;
    for (; length >= STRIP_STEP;
         length -= STRIP_STEP, from += STRIP_STEP * from_next, to += STRIP_STEP * to_next) {
        move_short_tile(change, from, from_step, to, to_step, rows, cols);
        if (STRIP_STEP > (int)LANES)
            move_short_tile(change, from + LANES * from_next, from_step, to + LANES * to_next, to_step, rows,
                            cols);
    }
    for (; length > 0; length--, from += from_next, to += to_next) {
        UNROLL
        for (int i = 0; i < thin; i++)
            copy_short(change, from + i * (has_few_rows ? from_step : ELEMENT_BYTES),
                       to + i * (has_few_rows ? ELEMENT_BYTES : to_step), ELEMENT_BYTES);
    }
}

INLINE void move_thin(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                      ptrdiff_t to_step, ptrdiff_t rows, ptrdiff_t cols) {
    UNROLL
    for (int thin = 1; thin < LANES; thin++) {
        if (rows == thin && cols >= thin)
            move_strip(change, from, from_step, to, to_step, thin, true, cols);
        else if (cols == thin && rows > thin)
            move_strip(change, from, from_step, to, to_step, thin, false, rows);
    }
}

void KERNEL(transpose_thin)(MOVER_PARAMETERS) {
    WITH_CHANGE(change, move_thin, from, from_step, to, to_step, rows, cols);
}

INLINE void exchange_elements(const vec_change *change, const square_part *part, ptrdiff_t first_row) {
    const ptrdiff_t step = part->step, first_col = part->first_col, end_col = part->end_col,
                    end_row = part->end_row;
    char *const matrix = part->matrix;
    for (ptrdiff_t r = first_row; r < end_row; r++) {
        char *x = matrix + r * ELEMENT_BYTES + first_col * step,
             *y = matrix + first_col * ELEMENT_BYTES + r * step;
        for (ptrdiff_t c = first_col; c < end_col && c <= r; c++, x += step, y += ELEMENT_BYTES) {
            const vec from_x = load_changed(change, x, ELEMENT_BYTES),
                      from_y = load_changed(change, y, ELEMENT_BYTES);
            store_short(x, ELEMENT_BYTES, from_y);
            store_short(y, ELEMENT_BYTES, from_x);
        }
    }
}

void KERNEL(transpose_exchange_elements)(const square_part *part, const combination *change,
                                         ptrdiff_t first_row) {
    WITH_CHANGE(change, exchange_elements, part, first_row);
}
#endif
