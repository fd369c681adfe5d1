/* Matrix-vector products for one vector width. A single column of sums would wait on its own multiply-adds,
   so each kernel keeps several. */
/* Built for: every vector width. */
#include "kernel/generic/level2/gemv_tiles.h"
#include "kernel/generic/gemm/tile.h"
#include "kernel/generic/gemm/turn.h"
#include "kernel/generic/level2/horizon.h"
#include "masked.h"

/* ---- A's columns are contiguous: a tile of one column, whose terms take turns among a few copies ---- */

INLINE void add_column(tile_shape s, vec *sums, const char **a, const char **x, const gemv_problem *p) {
    vec column[TILE_MAX_VECTORS];
    UNROLL
    for (int v = 0; v < s.vectors; v++)
        column[v] = IS_COMPLEX ? in_register(tile_load(s, *a, v)) : tile_load(s, *a, v);
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        const vec factor = vec_splat(real_at(*x + part * REAL_BYTES));
        UNROLL
        for (int v = 0; v < s.vectors; v++) {
            const int i = sum_index(s, 0, part, v);
            sums[i] = vec_fma(column[v], factor, sums[i]);
        }
        keep_until_here(factor);
    }
    *a = opaque(*a + p->a.across);
    *x = opaque(*x + p->x_step);
}

INLINE void by_columns(tile_shape s, const gemv_problem *p, const char *a, const char *x, char *y) {
    const int copies = IS_COMPLEX ? (s.vectors <= 3 ? 2 : 1) : s.vectors <= 2 ? 4 : 2;
    vec sums[4][TILE_MAX_VECTORS * PARTS];
    ptrdiff_t left = p->a.cols;
    UNROLL
    for (int i = 0; i < copies; i++)
        tile_clear(s, sums[i]);
    if (copies > 1 && left >= 2 * copies) {
        for (; left >= copies; left -= copies) {
            UNROLL
            for (int i = 0; i < copies; i++)
                add_column(s, sums[i], &a, &x, p);
        }
        UNROLL
        for (int v = 0; v < s.vectors * PARTS; v++)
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
        if (HAS_HEIGHT(vectors) && ((vectors) > 0 || LANES > 1))                                             \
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

/* A complex row has two sums, whose totals are the two parts of its product. */
enum { DOTS = 4, ROW_SUMS = DOTS * PARTS };

/* What the rows share. The terms beyond whole vectors are the tail, whose idle lanes are 0 in both factors.
 */
typedef struct {
    const char *x;
    ptrdiff_t tail_at, tail_reals;
    vec_bits keeps;
    vec last; /* the tail of x */
    horizon ahead;
} row_terms;

typedef enum { SHORT_ROWS, NEAR_ROWS, FAR_ROWS } row_kind;

/* A short row has only a tail. A longer one's is its last vector, without what the others have. */
INLINE vec load_tail(const char *row, const row_terms *t, row_kind kind) {
    return kind == SHORT_ROWS ? vec_load_first(row, t->tail_reals)
                              : vec_keep(t->keeps, vec_load(row + t->tail_at));
}

INLINE row_terms terms_of(const gemv_problem *p, const char *x, row_kind kind) {
    const ptrdiff_t k = p->a.cols;
    row_terms t = {.x = x,
                   .tail_at = larger(k - LANES, 0) * ELEMENT_BYTES,
                   .tail_reals = k * PARTS,
                   .keeps = mask_last((LANES - (-k & (LANES - 1))) * PARTS)};
    t.ahead = horizon_of(0, k * ELEMENT_BYTES, DOTS * p->a.down, 1);
    t.last = load_tail(x, &t, kind);
    return t;
}

/* What a vector of x multiplies a row by, in one of its sums. */
INLINE vec factor_for(int part, vec x) { return part ? vec_swap_pairs(x) : x; }

INLINE void add_terms(vec sums[PARTS], vec row, vec x) {
    row = IS_COMPLEX ? in_register(row) : row;
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        sums[part] = vec_fma(row, factor_for(part, x), sums[part]);
        if (IS_COMPLEX) /* or GCC keeps some in memory */
            sums[part] = in_register(sums[part]);
    }
}

INLINE void start_with_tail(vec sums[PARTS], const char *row, const row_terms *t, row_kind kind) {
    const vec tail = load_tail(row, t, kind);
    UNROLL
    for (int part = 0; part < PARTS; part++)
        sums[part] = tail * factor_for(part, t->last);
}

INLINE void add_rows(vec sums[ROW_SUMS], const char *const rows[DOTS], const row_terms *t, row_kind kind) {
    /* From far away, the tail is read last. */
    UNROLL
    for (int i = 0; i < DOTS; i++) {
        if (kind == FAR_ROWS)
            sums[i * PARTS] = in_register(vec_zero()), sums[i * PARTS + PARTS - 1] = in_register(vec_zero());
        else
            start_with_tail(sums + i * PARTS, rows[i], t, kind);
    }
    for (ptrdiff_t at = 0; kind != SHORT_ROWS && at < t->tail_at; at += VECTOR_BYTES) {
        const vec factor = in_register(vec_load(t->x + at));
        if (kind == FAR_ROWS)
            look_ahead(DOTS, (char *const *)rows, at, &t->ahead, 1);
        UNROLL
        for (int i = 0; i < DOTS; i++)
            add_terms(sums + i * PARTS, vec_load(rows[i] + at), factor);
        keep_until_here(factor);
    }
    if (kind != FAR_ROWS)
        return;
    look_ahead(DOTS, (char *const *)rows, round_up(t->tail_at, CACHE_LINE), &t->ahead, 1);
    UNROLL
    for (int i = 0; i < DOTS; i++)
        add_terms(sums + i * PARTS, load_tail(rows[i], t, kind), t->last);
}

/* One row or two, whose vectors take turns among the sums, which end as add_rows leaves them. */
INLINE void add_few_rows(int count, vec sums[ROW_SUMS], const char *a, ptrdiff_t down, const row_terms *t,
                         row_kind kind) {
    const ptrdiff_t turn = DOTS / count * VECTOR_BYTES;
    ptrdiff_t at = 0;
    UNROLL
    for (int i = 0; i < ROW_SUMS; i++)
        sums[i] = vec_zero();
    UNROLL
    for (int i = 0; i < count; i++)
        start_with_tail(sums + i * PARTS, a + i * down, t, kind);
    for (; at + turn - VECTOR_BYTES < t->tail_at; at += turn) {
        UNROLL
        for (int i = 0; i < DOTS; i++) {
            const ptrdiff_t along = at + i / count * VECTOR_BYTES;
            if (kind == FAR_ROWS)
                prefetch_to_l1(a + i % count * down + along + SPLIT_AHEAD_BYTES);
            add_terms(sums + i * PARTS, vec_load(a + i % count * down + along),
                      in_register(vec_load(t->x + along)));
        }
    }
    for (; at < t->tail_at; at += VECTOR_BYTES) {
        UNROLL
        for (int i = 0; i < count; i++)
            add_terms(sums + i * PARTS, vec_load(a + i * down + at), vec_load(t->x + at));
    }
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        vec *const own = sums + part;
        const vec even = own[0] + own[2 * PARTS], odd = own[PARTS] + own[3 * PARTS];
        UNROLL
        for (int i = 0; i < DOTS; i++)
            own[i * PARTS] = count == 1 ? even + odd : i % 2 ? odd : even;
    }
}

typedef struct {
    vec_factor alpha, beta;
    use_of_c use;
    vec signs[PARTS]; /* of the terms of a complex row's sums */
} y_scaling;

/* These two update the first `count` elements of y, up to DOTS, with the totals of the rows. */
INLINE void update_reals(char *y, const vec sums[ROW_SUMS], ptrdiff_t count, const y_scaling *by) {
    const real alpha = by->alpha.re[0], beta = by->beta.re[0];
    UNROLL
    for (int i = 0; i < DOTS; i += BLOCK_REALS, y += BLOCK_BYTES) {
        const block product = vec_totals(sums + i) * alpha;
        if (count == DOTS)
            *(unaligned_block *)y = by->use == C_UNREAD ? product : product + *(unaligned_block *)y * beta;
        UNROLL
        for (int j = 0; j < BLOCK_REALS; j++)
            if (count < DOTS && i + j < count)
                ((unaligned_real *)y)[j] =
                    by->use == C_UNREAD ? product[j] : product[j] + ((unaligned_real *)y)[j] * beta;
    }
}

INLINE void update_complex(char *y, const vec sums[ROW_SUMS], ptrdiff_t count, const y_scaling *by) {
    enum { AT_ONCE = (int)DOTS < LANES ? (int)DOTS : LANES };
    vec rows[DOTS];
    UNROLL
    for (int i = 0; i < DOTS; i++) {
        const vec re = vec_flip(sums[i * PARTS], by->signs[0]),
                  im = vec_flip(sums[i * PARTS + PARTS - 1], by->signs[PARTS - 1]);
        rows[i] = vec_mix(re, im, 1, false) + vec_mix(re, im, 1, true);
    }
    UNROLL
    for (int i = 0; i < DOTS; i += AT_ONCE, y += AT_ONCE * ELEMENT_BYTES) {
        if (i >= count)
            break;
        const lane_set set = lanes_before(smaller(count - i, AT_ONCE));
        const vec product = vec_scale(vec_fold(rows + i, AT_ONCE), by->alpha),
                  old = by->use == C_UNREAD ? vec_zero() : vec_load_lanes(y, set, vec_nan());
        const vec result = with_c(by->use, product, (const char *)&old, by->beta);
        if (count == DOTS)
            memcpy(y, &result, AT_ONCE * ELEMENT_BYTES);
        else
            vec_store_lanes(y, set, result);
    }
}

INLINE void by_rows(const gemv_problem *p, const char *a, const char *x, char *y, ptrdiff_t m,
                    row_kind kind) {
    const ptrdiff_t down = p->a.down;
    y_scaling scaling = {
        .alpha = vec_factor_of(&p->alpha), .beta = vec_factor_of(&p->beta), .use = use_of(&p->beta)};
    scaling.signs[0] = conjugating_if(IS_COMPLEX && !p->conjugates_a);
    scaling.signs[PARTS - 1] = conjugating_if(IS_COMPLEX && p->conjugates_a);
    const row_terms t = terms_of(p, x, kind);
    vec sums[ROW_SUMS];
    for (; m >= DOTS; m -= DOTS, a = opaque(a + DOTS * down), y += DOTS * ELEMENT_BYTES) {
        add_rows(sums, (const char *[]){a, a + down, a + 2 * down, a + 3 * down}, &t, kind);
        (IS_COMPLEX ? update_complex : update_reals)(y, sums, DOTS, &scaling);
    }
    for (ptrdiff_t rows; m > 0; m -= rows, a += rows * down, y += rows * ELEMENT_BYTES) {
        rows = kind == FAR_ROWS ? smaller(m, 2) : m; /* there a spare row costs more than a second start */
        const char *const final = a + (rows - 1) * down; /* spare sums repeat it */
        if (rows == 1 && kind != SHORT_ROWS)
            add_few_rows(1, sums, a, down, &t, kind);
        else if (kind == FAR_ROWS || (rows == 2 && kind == NEAR_ROWS))
            add_few_rows(2, sums, a, down, &t, kind);
        else
            add_rows(sums, (const char *[]){a, rows > 1 ? a + down : a, final, final}, &t, kind);
        (IS_COMPLEX ? update_complex : update_reals)(y, sums, smaller(rows, DOTS - 1), &scaling);
        if (kind != FAR_ROWS)
            break;
    }
}

void KERNEL_OF_WIDTH(gemv_by_rows)(const gemv_problem *p, const char *a, const char *x, char *y,
                                   ptrdiff_t m) {
    if (VECTOR_BYTES == BLOCK_BYTES && LANES > 1 && p->a.cols < LANES)
        by_rows(p, a, x, y, m, SHORT_ROWS);
    else if (VECTOR_BYTES == BRISK_WIDEST_BYTES && p->a.cols >= 2 * LANES &&
             m * p->a.cols * ELEMENT_BYTES >
                 (p->a.cols * ELEMENT_BYTES > AHEAD_BYTES ? GEMM_NEAR_BYTES : FAR_BYTES))
        by_rows(p, a, x, y, m, FAR_ROWS);
    else
        by_rows(p, a, x, y, m, NEAR_ROWS);
}
