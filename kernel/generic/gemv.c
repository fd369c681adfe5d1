/* Covers a matrix-vector product with tiles. A vector that they need contiguous, and is not, is copied. */
#include "kernel/generic/real_kernels.h"

enum { PIECE = 512 }; /* elements of a vector that are copied at a time */

INLINE void with_plain_vectors(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m,
                               bool by_columns) {
    if (!by_columns) {
        /* A vector that is mostly idle would only have more lanes to add up. */
        (t->k * REAL_BYTES <= 16 ? KERNEL(gemv_by_rows_16) : WIDEST(gemv_by_rows, t->k * REAL_BYTES))(t, a, x,
                                                                                                      y, m);
        return;
    }
    while (m > TILE_MAX_VECTORS * LANES) {
        const ptrdiff_t rows = next_strip(m, TILE_MAX_VECTORS);
        KERNEL_OF_WIDTH(gemv_by_columns)[rows / LANES](t, a, x, y, rows);
        a += rows * REAL_BYTES;
        y += rows * REAL_BYTES;
        m -= rows;
    }
    TILE_FOR_ROWS(gemv_by_columns, m)(t, a, x, y, m);
}

INLINE void copy_vector(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, REAL_BYTES);
}

static NOINLINE void with_copied_x(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    _Alignas(CACHE_LINE) char copy[PIECE * REAL_BYTES];
    gemm_terms piece;
    copy_terms(&piece, t);
    for (ptrdiff_t l = 0; l < t->k; l += PIECE) {
        piece.k = smaller(PIECE, t->k - l);
        copy_vector(copy, REAL_BYTES, x + l * t->b_down, t->b_down, piece.k);
        with_plain_vectors(&piece, a + l * REAL_BYTES, copy, y, m, false);
        piece.beta = scalar_of(1);
    }
}

INLINE void with_plain_y(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    const bool by_columns = t->a_down == REAL_BYTES;
    if (by_columns || t->b_down == REAL_BYTES)
        with_plain_vectors(t, a, x, y, m, by_columns);
    else
        with_copied_x(t, a, x, y, m);
}

static NOINLINE void with_copied_y(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    _Alignas(CACHE_LINE) char copy[PIECE * REAL_BYTES];
    for (ptrdiff_t i = 0; i < m; i += PIECE) {
        const ptrdiff_t rows = smaller(PIECE, m - i);
        if (!equals(&t->beta, 0))
            copy_vector(copy, REAL_BYTES, y + i * t->c_across, t->c_across, rows);
        with_plain_y(t, a + i * t->a_down, x, copy, rows);
        copy_vector(y + i * t->c_across, t->c_across, copy, REAL_BYTES, rows);
    }
}

void KERNEL(gemv)(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    if (LIKELY(t->c_across == REAL_BYTES))
        with_plain_y(t, a, x, y, m);
    else
        with_copied_y(t, a, x, y, m);
}
