/* Matrix-vector products for one vector width. A single column of sums would wait on its own multiply-adds,
   so each kernel keeps several. */
/* Built for: real types, every vector width. */
#include "kernel/generic/level2/gemv_tiles.h"
#include "kernel/generic/gemm/tile.h"
#include "kernel/generic/gemm/turn.h"

/* ---- A's columns are contiguous: a tile of one column, whose terms take turns among a few copies ---- */

INLINE void add_column(tile_shape s, vec *sums, const char **a, const char **x, const gemm_terms *t) {
    const vec factor = vec_splat(real_at(*x));
    UNROLL
    for (int v = 0; v < s.vectors; v++)
        sums[v] = vec_fma(tile_load(s, *a, v), factor, sums[v]);
    keep_until_here(factor);
    *a = opaque(*a + t->a_across);
    *x = opaque(*x + t->b_down);
}

INLINE void by_columns(tile_shape s, const gemm_terms *t, const char *a, const char *x, char *y) {
    const int copies = s.vectors <= 2 ? 4 : 2;
    vec sums[4][TILE_MAX_VECTORS];
    ptrdiff_t left = t->k;
    UNROLL
    for (int i = 0; i < copies; i++)
        tile_clear(s, sums[i]);
    if (left >= 2 * copies) {
        for (; left >= copies; left -= copies) {
            UNROLL
            for (int i = 0; i < copies; i++)
                add_column(s, sums[i], &a, &x, t);
        }
        UNROLL
        for (int v = 0; v < s.vectors; v++)
            sums[0][v] =
                copies == 2 ? sums[0][v] + sums[1][v] : (sums[0][v] + sums[1][v]) + (sums[2][v] + sums[3][v]);
    }
    for (; left > 0; left--)
        add_column(s, sums[0], &a, &x, t);
    tile_finish(s, sums[0], t, y);
}

#define DEFINE_BY_COLUMNS(vectors)                                                                           \
    static void by_columns_##vectors(const gemm_terms *t, const char *a, const char *x, char *y,             \
                                     ptrdiff_t m) {                                                          \
        if (HAS_HEIGHT(vectors))                                                                             \
            by_columns(tile_shape_of(vectors, 1, m), t, a, x, y);                                            \
    }
DEFINE_BY_COLUMNS(0)
DEFINE_BY_COLUMNS(1)
DEFINE_BY_COLUMNS(2)
DEFINE_BY_COLUMNS(3)
DEFINE_BY_COLUMNS(4)

gemv_kernel *const KERNEL_OF_WIDTH(gemv_by_columns)[] = {by_columns_0, by_columns_1, by_columns_2,
                                                         by_columns_3, by_columns_4};

/* ---- A's rows are contiguous: dot products, a few at a time ---- */

enum { DOTS = 4 };

/* The terms beyond whole vectors. Their idle lanes are 0 in both factors. */
typedef struct {
    ptrdiff_t at, count;
    vec_bits keeps;
} row_tail;

INLINE row_tail tail_of(ptrdiff_t k) {
    return (row_tail){larger(k - LANES, 0) * REAL_BYTES, k, ~mask_first(-k & (LANES - 1))};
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

INLINE void by_rows(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m, row_kind kind) {
    const bool is_short = kind == SHORT_ROWS;
    const ptrdiff_t down = t->a_down;
    const real alpha = REALS_OF(t->alpha)[0], beta = REALS_OF(t->beta)[0];
    const row_tail tail = tail_of(t->k);
    const vec last = load_tail(x, tail, is_short);
    vec sums[DOTS];
    for (; m >= DOTS; m -= DOTS, a = opaque(a + DOTS * down)) {
        add_rows(sums, (const char *[]){a, a + down, a + 2 * down, a + 3 * down}, x, tail, last, kind);
        UNROLL
        for (int i = 0; i < DOTS; i += BLOCK_REALS, y += BLOCK_BYTES) {
            const block product = vec_totals(sums + i) * alpha;
            *(unaligned_block *)y = beta == 0 ? product : product + *(unaligned_block *)y * beta;
        }
    }
    if (m == 0)
        return;
    if (m == 1 && !is_short) {
        add_few_rows(1, sums, a, down, x, tail, last, kind);
        const real product = vec_totals(sums)[0] * alpha;
        *(unaligned_real *)y = beta == 0 ? product : product + beta * real_at(y);
        return;
    }
    const char *const final = a + (m - 1) * down; /* spare sums repeat it */
    if (m == 2 && !is_short)
        add_few_rows(2, sums, a, down, x, tail, last, kind);
    else
        add_rows(sums, (const char *[]){a, m > 1 ? a + down : a, final, final}, x, tail, last, kind);
    UNROLL
    for (int i = 0; i < DOTS; i += BLOCK_REALS) {
        const block product = vec_totals(sums + i) * alpha;
        UNROLL
        for (int j = 0; j < BLOCK_REALS; j++)
            if (i + j < m)
                ((unaligned_real *)y)[i + j] =
                    beta == 0 ? product[j] : product[j] + beta * real_at(y + (i + j) * REAL_BYTES);
    }
}

void KERNEL_OF_WIDTH(gemv_by_rows)(const gemm_terms *t, const char *a, const char *x, char *y, ptrdiff_t m) {
    if (t->k < LANES)
        by_rows(t, a, x, y, m, SHORT_ROWS);
    else if (t->k >= DOTS * LANES && m * t->k * REAL_BYTES > GEMM_NEAR_BYTES && splits_lines(a, t->a_down))
        by_rows(t, a, x, y, m, FAR_ROWS);
    else
        by_rows(t, a, x, y, m, NEAR_ROWS);
}
