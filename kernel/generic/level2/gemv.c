/* Covers a matrix-vector product with tiles. A vector that they need contiguous, and is not, is copied. */
/* Built for: real types. */
#include "kernel/generic/level2/gemv_tiles.h"
#include "kernel/generic/routines.h"

enum { PIECE = 512 }; /* elements of a vector that are copied at a time */
/* A tall matrix beyond L1 is streamed, which aligns and prefetches, if it has few enough columns to follow.
 */
enum { STREAMED_ROWS = 6 * PANEL_ROWS, STREAMED_COLUMNS = 64 };

INLINE void with_plain_vectors(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m,
                               bool by_columns) {
    if (!by_columns) {
        if (m > LANES && t->k <= GEMV_SHORT_ROW) {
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
    if (t->k <= SHALLOW_DEPTH && m > 2 * TILE_MAX_VECTORS * LANES) {
        KERNEL(gemm_shallow)(t, a, x, y, m, 1);
        return;
    }
    if (t->k <= STREAMED_COLUMNS && m >= STREAMED_ROWS && m * t->k * REAL_BYTES > GEMM_NEAR_BYTES) {
        KERNEL(gemm_stream_in_place)(t, a, x, y, m, 1);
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

/* Columns that crowd one another out of the caches are taken a few at a time, so that what the processor
   fetches ahead stays until it is used. */
enum { CROWDED_COLUMNS = 8 };

INLINE bool are_crowded(const gemm_terms *t, ptrdiff_t m) {
    return t->k > 3 * lines_that_stay(t->a_across) && t->a_across > 2 * m * REAL_BYTES;
}

static NOINLINE void with_crowded_columns(const gemm_terms *t, const char *a, const char *x, char *y,
                                          ptrdiff_t m) {
    gemm_terms piece;
    copy_terms(&piece, t);
    for (ptrdiff_t l = 0; l < t->k; l += CROWDED_COLUMNS, piece.beta = scalar_of(1)) {
        piece.k = smaller(CROWDED_COLUMNS, t->k - l);
        with_plain_vectors(&piece, a + l * t->a_across, x + l * t->b_down, y, m, true);
    }
}

INLINE void with_plain_y(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    /* A single dense row is contiguous both ways. */
    const bool by_columns =
        t->a_down == REAL_BYTES && (t->a_across != REAL_BYTES || t->k < LANES || t->b_down != REAL_BYTES);
    if (by_columns && are_crowded(t, m))
        with_crowded_columns(t, a, x, y, m);
    else if (by_columns || t->b_down == REAL_BYTES)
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

/* For a y with gaps, where there is too little to sum for a copy to pay. */
INLINE void by_elements(ptrdiff_t depth, const gemm_terms *t, const char *a, const char *x, char *y,
                        ptrdiff_t m) {
    gemm_terms own; /* which the stores to y cannot alias */
    copy_terms(&own, t);
    for (; m > 0; m--, a += own.a_down, y += own.c_across) {
        real sum = real_at(a) * real_at(x);
        for (ptrdiff_t l = 1; l < depth; l++)
            sum += real_at(a + l * own.a_across) * real_at(x + l * own.b_down);
        update_element(&own, y, &sum);
    }
}

static NOINLINE void with_spaced_y(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    enum { FEW_TERMS = 32 };
    if (t->k == 1)
        by_elements(1, t, a, x, y, m);
    else if (t->k == 2)
        by_elements(2, t, a, x, y, m);
    else if (m * t->k <= FEW_TERMS || (t->k < BLOCK_REALS && t->a_down > t->k * REAL_BYTES))
        by_elements(t->k, t, a, x, y, m);
    else
        with_copied_y(t, a, x, y, m);
}

void KERNEL(gemv)(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    if (LIKELY(t->c_across == REAL_BYTES))
        with_plain_y(t, a, x, y, m);
    else
        with_spaced_y(t, a, x, y, m);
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
