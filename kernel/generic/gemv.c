/* Covers a matrix-vector product with tiles. A vector that they need contiguous, and is not, is copied. */
#include "kernel/generic/real_kernels.h"

enum { PIECE = 512 }; /* elements of a vector that are copied at a time */

INLINE void with_plain_vectors(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m,
                               bool by_columns) {
    if (!by_columns) {
        if (gemv_turns_rows(LANES, REAL_BYTES, m, t->k, t->a_down)) {
            const ptrdiff_t done = KERNEL(gemv_short_rows)(t, a, x, y, m);
            a += done * t->a_down;
            y += done * REAL_BYTES;
            m -= done;
        }
        /* A vector that is mostly idle would only have more lanes to add up. */
        (t->k * REAL_BYTES <= 16 ? KERNEL(gemv_by_rows_16) : WIDEST(gemv_by_rows, t->k * REAL_BYTES))(t, a, x,
                                                                                                      y, m);
        return;
    }
    if (is_shallow(t, m)) {
        KERNEL(gemm_shallow)(t, a, x, y, m, 1);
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

static NOINLINE void with_copied_x(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    _Alignas(CACHE_LINE) char copy[PIECE * REAL_BYTES];
    gemm_terms piece;
    copy_terms(&piece, t);
    for (ptrdiff_t l = 0; l < t->k; l += PIECE) {
        piece.k = smaller(PIECE, t->k - l);
        KERNEL(gemm_transpose)(copy, 0, x + l * t->b_down, t->b_down, piece.k, 1);
        with_plain_vectors(&piece, a + l * REAL_BYTES, copy, y, m, false);
        piece.beta = scalar_of(1);
    }
}

INLINE void with_plain_y(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    /* A single dense row is contiguous both ways. */
    const bool by_columns =
        t->a_down == REAL_BYTES && (t->a_across != REAL_BYTES || t->k < LANES || t->b_down != REAL_BYTES);
    if (by_columns || t->b_down == REAL_BYTES)
        with_plain_vectors(t, a, x, y, m, by_columns);
    else
        with_copied_x(t, a, x, y, m);
}

static NOINLINE void with_copied_y(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    _Alignas(CACHE_LINE) char copy[PIECE * REAL_BYTES];
    gemm_terms own;
    copy_terms(&own, t);
    own.beta = scalar_of(0);
    for (ptrdiff_t i = 0; i < m; i += PIECE) {
        const ptrdiff_t rows = smaller(PIECE, m - i);
        with_plain_y(&own, a + i * t->a_down, x, copy, rows);
        KERNEL(gemm_merge)(t, copy, 0, y + i * t->c_across, 1, rows);
    }
}

void KERNEL(gemv)(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    if (LIKELY(t->c_across == REAL_BYTES))
        with_plain_y(t, a, x, y, m);
    else
        with_copied_y(t, a, x, y, m);
}

/* A row of C is a column of its transpose, B' A'. */
void KERNEL(gemm_vector)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                         ptrdiff_t n) {
    gemm_terms own;
    copy_terms(&own, t);
    if (n == 1) {
        own.c_across = REAL_BYTES;
        KERNEL(gemv)(&own, a, b, c, m);
        return;
    }
    own.a_down = t->b_across;
    own.a_across = t->b_down;
    own.b_down = t->a_across;
    KERNEL(gemv)(&own, b, a, c, n);
}
