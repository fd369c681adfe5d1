/* Matrix-vector products for one vector width. A single column of sums would wait on its own multiply-adds,
   so each kernel keeps several. */
/* Built for: real types, every vector width. */
#include "kernel/generic/level2/gemv_tiles.h"
#include "kernel/generic/gemm/tile.h"
#include "kernel/generic/gemm/turn.h"

/* ---- A's columns are contiguous: a tile of one column, whose terms take turns among a few copies ---- */

INLINE void add_column(tile_shape s, vec *sums, const char **a, const char **x, const gemv_problem *p) {
    const vec factor = vec_splat_element(*x);
    UNROLL
    for (int v = 0; v < s.vectors; v++)
        sums[v] = vec_fma(tile_load(s, *a, v), factor, sums[v]);
    keep_until_here(factor);
    *a = opaque(*a + p->a.across);
    *x = opaque(*x + p->x_step);
}

INLINE void by_columns(tile_shape s, const gemv_problem *p, const char *a, const char *x, char *y) {
    const int copies = s.vectors <= 2 ? 4 : 2;
    vec sums[4][TILE_MAX_VECTORS];
    ptrdiff_t left = p->a.cols;
    UNROLL
    for (int i = 0; i < copies; i++)
        tile_clear(s, sums[i]);
    if (left >= 2 * copies) {
        for (; left >= copies; left -= copies) {
            UNROLL
            for (int i = 0; i < copies; i++)
                add_column(s, sums[i], &a, &x, p);
        }
        UNROLL
        for (int v = 0; v < s.vectors; v++)
            sums[0][v] =
                copies == 2 ? sums[0][v] + sums[1][v] : (sums[0][v] + sums[1][v]) + (sums[2][v] + sums[3][v]);
    }
    for (; left > 0; left--)
        add_column(s, sums[0], &a, &x, p);
    gemm_terms product;
    describe_as_product(&product, p);
    tile_finish(s, sums[0], &product, y);
}

#define DEFINE_BY_COLUMNS(vectors)                                                                           \
    static void by_columns_##vectors(const gemv_problem *p, const char *a, const char *x, char *y,           \
                                     ptrdiff_t m) {                                                          \
        if (HAS_HEIGHT(vectors))                                                                             \
            by_columns(tile_shape_of(vectors, 1, m), p, a, x, y);                                            \
    }
DEFINE_BY_COLUMNS(0)
DEFINE_BY_COLUMNS(1)
DEFINE_BY_COLUMNS(2)
DEFINE_BY_COLUMNS(3)
DEFINE_BY_COLUMNS(4)

gemv_strip *const KERNEL_OF_WIDTH(gemv_by_columns)[] = {by_columns_0, by_columns_1, by_columns_2,
                                                        by_columns_3, by_columns_4};

/* ---- A's rows are contiguous: dot products, a few at a time ---- */

enum { DOTS = 4 };

/* The terms beyond whole vectors. Their idle lanes are 0 in both factors. */
typedef struct {
    ptrdiff_t at, count;
    vec_bits keeps;
} row_tail;

INLINE row_tail tail_of(ptrdiff_t k) {
    return (row_tail){larger(k - LANES, 0) * ELEMENT_BYTES, k, mask_last(LANES - (-k & (LANES - 1)))};
}

/* A short row has only a tail. A longer one's is its last vector, without what the others have. */
INLINE vec load_tail(const char *row, row_tail tail, bool is_short) {
    return is_short ? vec_load_first(row, tail.count) : vec_keep(tail.keeps, vec_load(row + tail.at));
}

INLINE void add_vectors(vec sums[DOTS], const char *const rows[DOTS], const char *x, ptrdiff_t bytes,
                        bool prefetches) {
    for (ptrdiff_t at = 0; at < bytes; at += VECTOR_BYTES) {
        const vec factor = in_register(vec_load(x + at));
        UNROLL
        for (int i = 0; i < DOTS; i++) {
            if (prefetches)
                prefetch_to_l1(rows[i] + at + SPLIT_AHEAD_BYTES);
            sums[i] = vec_fma(vec_load(rows[i] + at), factor, sums[i]);
        }
        keep_until_here(factor);
    }
}

typedef enum { SHORT_ROWS, NEAR_ROWS, FAR_ROWS } row_kind;

INLINE void add_rows(vec sums[DOTS], const char *const rows[DOTS], const char *x, row_tail tail, vec last,
                     row_kind kind) {
    UNROLL
    for (int i = 0; i < DOTS; i++)
        sums[i] = vec_zero();
    if (kind != SHORT_ROWS)
        add_vectors(sums, rows, x, tail.at, kind == FAR_ROWS);
    UNROLL
    for (int i = 0; i < DOTS; i++)
        sums[i] = vec_fma(load_tail(rows[i], tail, kind == SHORT_ROWS), last, sums[i]);
}

/* One row or two, whose vectors take turns among the sums. Row i's total is that of sums[i]. */
INLINE void add_few_rows(int count, vec sums[DOTS], const char *a, ptrdiff_t down, const char *x,
                         row_tail tail, vec last, row_kind kind) {
    const ptrdiff_t turn = DOTS / count * VECTOR_BYTES;
    ptrdiff_t at = 0;
    UNROLL
    for (int i = 0; i < DOTS; i++)
        sums[i] = i < count ? load_tail(a + i * down, tail, false) * last : vec_zero();
    for (; at + turn - VECTOR_BYTES < tail.at; at += turn) {
        UNROLL
        for (int i = 0; i < DOTS; i++) {
            const ptrdiff_t along = at + i / count * VECTOR_BYTES;
            if (kind == FAR_ROWS)
                prefetch_to_l1(a + i % count * down + along + SPLIT_AHEAD_BYTES);
            sums[i] =
                vec_fma(vec_load(a + i % count * down + along), in_register(vec_load(x + along)), sums[i]);
        }
    }
    for (; at < tail.at; at += VECTOR_BYTES) {
        UNROLL
        for (int i = 0; i < count; i++)
            sums[i] = vec_fma(vec_load(a + i * down + at), vec_load(x + at), sums[i]);
    }
    const vec even = sums[0] + sums[2], odd = sums[1] + sums[3];
    UNROLL
    for (int i = 0; i < DOTS; i++)
        sums[i] = count == 1 ? even + odd : i % 2 ? odd : even;
}

INLINE void by_rows(const gemv_problem *p, const char *a, const char *x, char *y, ptrdiff_t m,
                    row_kind kind) {
    const bool is_short = kind == SHORT_ROWS;
    const ptrdiff_t down = p->a.down;
    const element alpha = element_of_scalar(&p->alpha), beta = element_of_scalar(&p->beta);
    const row_tail tail = tail_of(p->a.cols);
    const vec last = load_tail(x, tail, is_short);
    vec sums[DOTS];
    for (; m >= DOTS; m -= DOTS, a = opaque(a + DOTS * down)) {
        add_rows(sums, (const char *[]){a, a + down, a + 2 * down, a + 3 * down}, x, tail, last, kind);
        UNROLL
        for (int i = 0; i < DOTS; i += BLOCK_ELEMENTS, y += BLOCK_BYTES)
            update_block_of_y(y, vec_totals(sums + i) * alpha, beta);
    }
    if (m == 0)
        return;
    if (m == 1 && !is_short) {
        add_few_rows(1, sums, a, down, x, tail, last, kind);
        update_y(y, vec_totals(sums)[0] * alpha, beta);
        return;
    }
    const char *const final = a + (m - 1) * down; /* spare sums repeat it */
    if (m == 2 && !is_short)
        add_few_rows(2, sums, a, down, x, tail, last, kind);
    else
        add_rows(sums, (const char *[]){a, m > 1 ? a + down : a, final, final}, x, tail, last, kind);
    UNROLL
    for (int i = 0; i < DOTS; i += BLOCK_ELEMENTS) {
        const block product = vec_totals(sums + i) * alpha;
        UNROLL
        for (int j = 0; j < BLOCK_ELEMENTS; j++)
            if (i + j < m)
                update_y(y + (i + j) * ELEMENT_BYTES, product[j], beta);
    }
}

void KERNEL_OF_WIDTH(gemv_by_rows)(const gemv_problem *p, const char *a, const char *x, char *y,
                                   ptrdiff_t m) {
    if (p->a.cols < LANES)
        by_rows(p, a, x, y, m, SHORT_ROWS);
    else if (p->a.cols >= DOTS * LANES && m * p->a.cols * ELEMENT_BYTES > GEMM_NEAR_BYTES &&
             splits_lines(a, p->a.down))
        by_rows(p, a, x, y, m, FAR_ROWS);
    else
        by_rows(p, a, x, y, m, NEAR_ROWS);
}
