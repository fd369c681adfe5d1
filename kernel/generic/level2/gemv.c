/* Covers a matrix-vector product with tiles. A vector that they need contiguous, and is not, is copied. */
#include "kernel/generic/level2/by_parts.h"
#include "kernel/generic/level2/gemv_tiles.h"
#include "kernel/generic/routines.h"

enum { PIECE = GEMM_STACK_BYTES / 2 / ELEMENT_BYTES }; /* elements of a vector that are copied at a time */
/* A tall matrix beyond L1 whose columns are too few for gemv_tall is streamed, which also prefetches. */
enum { STREAMED_ROWS = 6 * PANEL_ROWS };

/* What a gemv_strip reads. Field by field: the problem was just written so, and a wider load would wait for
   those stores to retire. */
INLINE void copy_shared(gemv_problem *to, const gemv_problem *from) {
    to->a.cols = from->a.cols;
    to->a.down = from->a.down;
    to->a.across = from->a.across;
    to->x_step = from->x_step;
    to->y_step = from->y_step;
    copy_scalar(&to->alpha, &from->alpha);
    copy_scalar(&to->beta, &from->beta);
    if (IS_COMPLEX)
        to->conjugates_a = from->conjugates_a;
}

static NOINLINE void as_product(const gemv_problem *p, const char *a, const char *x, char *y, ptrdiff_t m,
                                gemm_block *method) {
    gemm_terms t;
    describe_as_product(&t, p);
    method(&t, a, x, y, m, 1);
}

INLINE void with_plain_vectors(const gemv_problem *p, const char *a, const char *x, char *y, ptrdiff_t m,
                               bool by_columns) {
    if (!by_columns) {
        if (!IS_COMPLEX && m > LANES && p->a.cols <= GEMV_SHORT_ROW) {
            const ptrdiff_t done = KERNEL(gemv_short_rows)(p, a, x, y, m);
            a += done * p->a.down;
            y += done * ELEMENT_BYTES;
            m -= done;
        }
        /* A vector that is mostly idle would only have more lanes to add up. */
        (p->a.cols * ELEMENT_BYTES <= 16 ? KERNEL(gemv_by_rows_16)
                                         : WIDEST(gemv_by_rows, p->a.cols * ELEMENT_BYTES))(p, a, x, y, m);
        return;
    }
    if (p->a.cols <= SHALLOW_DEPTH && m > 2 * TILE_MAX_VECTORS * LANES) {
        as_product(p, a, x, y, m, KERNEL(gemm_shallow));
        return;
    }
    if (m >= STREAMED_ROWS && m * p->a.cols * ELEMENT_BYTES > GEMM_NEAR_BYTES) {
        as_product(p, a, x, y, m, KERNEL(gemm_stream_in_place));
        return;
    }
    while (m > TILE_MAX_VECTORS * LANES) {
        const ptrdiff_t rows = next_strip(m, TILE_MAX_VECTORS);
        KERNEL_OF_WIDTH(gemv_by_columns)[rows / LANES](p, a, x, y, rows);
        a += rows * ELEMENT_BYTES;
        y += rows * ELEMENT_BYTES;
        m -= rows;
    }
    TILE_FOR_ROWS(gemv_by_columns, m)(p, a, x, y, m);
}

static NOINLINE void with_copied_x(const gemv_problem *p, const char *a, const char *x, char *y,
                                   ptrdiff_t m) {
    _Alignas(CACHE_LINE) char copy[PIECE * ELEMENT_BYTES];
    gemv_problem piece;
    copy_shared(&piece, p);
    for (ptrdiff_t l = 0; l < p->a.cols; l += PIECE) {
        piece.a.cols = smaller(PIECE, p->a.cols - l);
        KERNEL(gemm_transpose)(copy, 0, x + l * p->x_step, p->x_step, piece.a.cols, 1);
        with_plain_vectors(&piece, a + l * ELEMENT_BYTES, copy, y, m, false);
        piece.beta = scalar_of(1);
    }
}

/* Columns that crowd one another out of the caches are taken a few at a time, so that what the processor
   fetches ahead stays until it is used. */
enum { CROWDED_COLUMNS = 8 };

/* Very many short columns come from far away, and then a single pass has more of them on their way at once.
 */
INLINE bool are_crowded(const gemv_problem *p, ptrdiff_t m) {
    enum { MANY_COLS = 1024 };
    return p->a.cols > 3 * lines_that_stay(p->a.across) && p->a.across > 2 * m * ELEMENT_BYTES &&
           m > (p->a.cols > MANY_COLS ? LANES : 1);
}

static NOINLINE void with_crowded_columns(const gemv_problem *p, const char *a, const char *x, char *y,
                                          ptrdiff_t m) {
    gemv_problem piece;
    copy_shared(&piece, p);
    for (ptrdiff_t l = 0; l < p->a.cols; l += CROWDED_COLUMNS, piece.beta = scalar_of(1)) {
        piece.a.cols = smaller(CROWDED_COLUMNS, p->a.cols - l);
        with_plain_vectors(&piece, a + l * p->a.across, x + l * p->x_step, y, m, true);
    }
}

/* For a matrix beyond L1, unless tiles go through it nearly in order: they do if its columns are short or
   few. */
INLINE bool is_tall(const gemv_problem *p, ptrdiff_t m) {
    enum {
        LEAST_BYTES = 3 * TILE_MAX_VECTORS * VECTOR_BYTES / 2,
        SHORT_BYTES = 16 * VECTOR_BYTES,
        LONG_BYTES = 4096,
        LEAST_COLS = 17
    };
    const ptrdiff_t bytes = m * ELEMENT_BYTES;
    return bytes > LEAST_BYTES &&
           p->a.cols >=
               (bytes > LONG_BYTES && p->a.cols <= lines_that_stay(p->a.across) ? 2 : 1) * LEAST_COLS &&
           bytes * p->a.cols > (bytes < SHORT_BYTES ? 3 : 1) * GEMM_NEAR_BYTES;
}

INLINE void with_plain_y(const gemv_problem *p, const char *a, const char *x, char *y, ptrdiff_t m) {
    /* A single dense row is contiguous both ways. */
    const bool by_columns = p->a.down == ELEMENT_BYTES &&
                            (p->a.across != ELEMENT_BYTES || p->a.cols < LANES || p->x_step != ELEMENT_BYTES);
    if (by_columns && is_tall(p, m))
        KERNEL(gemv_tall)(p, a, x, y, m);
    else if (by_columns && are_crowded(p, m))
        with_crowded_columns(p, a, x, y, m);
    else if (by_columns || p->x_step == ELEMENT_BYTES)
        with_plain_vectors(p, a, x, y, m, by_columns);
    else
        with_copied_x(p, a, x, y, m);
}

static NOINLINE void with_copied_y(const gemv_problem *p, const char *a, const char *x, char *y,
                                   ptrdiff_t m) {
    _Alignas(CACHE_LINE) char copy[PIECE * ELEMENT_BYTES];
    gemv_problem own;
    copy_shared(&own, p);
    own.beta = scalar_of(0);
    gemm_terms as_row; /* y is a row of C, whose elements may be any step apart */
    describe_as_product(&as_row, p);
    as_row.c_across = p->y_step;
    for (ptrdiff_t i = 0; i < m; i += PIECE) {
        const ptrdiff_t rows = smaller(PIECE, m - i);
        with_plain_y(&own, a + i * p->a.down, x, copy, rows);
        KERNEL(gemm_merge)(&as_row, copy, 0, y + i * p->y_step, 1, rows);
    }
}

/* For a y with gaps, where there is too little to sum for a copy to pay. */
INLINE void by_elements(ptrdiff_t depth, const gemv_problem *p, const char *a, const char *x, char *y,
                        ptrdiff_t m) {
    gemv_problem own; /* which the stores to y cannot alias */
    copy_shared(&own, p);
    const vec signs = conjugating_if(IS_COMPLEX && own.conjugates_a);
    const vec_factor alpha = vec_factor_of(&own.alpha), beta = vec_factor_of(&own.beta);
    const use_of_c use = use_of(&own.beta);
    const by_parts first = splat_parts(x), second = splat_parts(depth > 1 ? x + own.x_step : x);
    /* An element fills a vector, whose multiply-adds are fused. */
    for (; m > 0; m--, a += own.a.down, y += own.y_step) {
        by_parts sum = product_of(vec_flip(vec_splat_element(a), signs), first);
        for (ptrdiff_t l = 1; l < depth; l++)
            sum = plus_product(sum, vec_flip(vec_splat_element(a + l * own.a.across), signs),
                               l == 1 ? second : splat_parts(x + l * own.x_step));
        const vec old = use == C_UNREAD ? vec_zero() : vec_splat_element(y);
        vec_store_lane(y, with_c(use, vec_scale(joined(sum), alpha), (const char *)&old, beta), 0);
    }
}

static NOINLINE void with_spaced_y(const gemv_problem *p, const char *a, const char *x, char *y,
                                   ptrdiff_t m) {
    enum { FEW_TERMS = 32 };
    if (p->a.cols == 1)
        by_elements(1, p, a, x, y, m);
    else if (p->a.cols == 2)
        by_elements(2, p, a, x, y, m);
    else if (BLOCK_ELEMENTS > 3 && p->a.cols == 3 && p->a.down > 3 * ELEMENT_BYTES)
        by_elements(3, p, a, x, y, m);
    else if (m * p->a.cols <= FEW_TERMS ||
             (p->a.cols < BLOCK_ELEMENTS && p->a.down > p->a.cols * ELEMENT_BYTES))
        by_elements(p->a.cols, p, a, x, y, m);
    else
        with_copied_y(p, a, x, y, m);
}

static NOINLINE void multiply(const gemv_problem *p, const char *a, const char *x, char *y, ptrdiff_t m) {
    /* A complex row of one term would leave a dot product nothing but its total to take. */
    if (LIKELY(p->y_step == ELEMENT_BYTES) && !(IS_COMPLEX && p->a.cols == 1 && p->a.down != ELEMENT_BYTES))
        with_plain_y(p, a, x, y, m);
    else
        with_spaced_y(p, a, x, y, m);
}

void KERNEL(gemv)(const gemv_problem *p) { multiply(p, p->a.data, p->x, p->y, p->a.rows); }

#if BRISK_PARTS == 1
/* A row of C is a column of its transpose, B' A'. */
void KERNEL(gemm_vector)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                         ptrdiff_t n) {
    gemv_problem p; /* only what a gemv_strip reads */
    p.a.cols = t->k;
    copy_scalar(&p.alpha, &t->alpha);
    copy_scalar(&p.beta, &t->beta);
    if (n == 1) {
        p.a.down = t->a_down;
        p.a.across = t->a_across;
        p.x_step = t->b_down;
        p.y_step = ELEMENT_BYTES;
        multiply(&p, a, b, c, m);
        return;
    }
    p.a.down = t->b_across;
    p.a.across = t->b_down;
    p.x_step = t->a_across;
    p.y_step = t->c_across;
    multiply(&p, b, a, c, n);
}
#endif
