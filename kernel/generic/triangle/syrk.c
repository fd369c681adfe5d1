/* One triangle of C, a strip of rows at a time. Beside the diagonal a strip is a rectangle, for the GEMM
   tiles. The rest is a staircase of tiles that each have the diagonal in one vector, of which they touch only
   the triangle's part.

       lower   | x x x 3 . . |       upper   | 1 2 3 x x x |       x: the rectangle
               | x x x 3 2 . |               | . 2 3 x x x |       1, 2, 3: stairs of so many vectors
               | x x x 3 2 1 |               | . . 3 x x x |

   Odd rows go to the tip of the triangle, where the other strips have them as columns and so leave no lane
   idle. */
#include "kernel/generic/crowding.h"
#include "kernel/generic/gemm/tile.h"
#include "kernel/generic/routines.h"
#include "masked.h"

enum { STAIR_COLS = (int)PANEL_COLS < LANES ? (int)PANEL_COLS : LANES };

typedef struct {
    const rank_update *whole;
    const update_product *products; /* the whole's, or pieces of them with copies of A */
    ptrdiff_t first_row;            /* of C, at which their A starts */
} update_source;

/* The lanes of C that a column of a stair has in the vector with the diagonal. */
typedef struct {
    lane_set rows, diagonal; /* the second is the lane of its real part */
    bool is_lower, is_hermitian;
} stair_lanes;

/* Idle lanes load NaN. A Hermitian diagonal's imaginary part is one of them, but is stored as 0. */
INLINE lane_set stored_lanes(stair_lanes at, int j) {
    const lane_set diagonal = at.diagonal << j * PARTS;
    return at.is_lower ? at.rows & -diagonal : (diagonal << PARTS) - 1;
}

INLINE lane_set zeroed_lane(stair_lanes at, int j) {
    return at.is_hermitian ? at.diagonal << (j * PARTS + 1) : 0;
}

/* As tile_finish. Vector v is v steps from the first, which has the diagonal. All of C is loaded before any
   is stored. */
INLINE void finish_stair(tile_shape s, vec *sums, const gemm_terms *t, char *c, ptrdiff_t step,
                         stair_lanes at) {
    const tile_scaling scaling = tile_scaling_of(t);
    const ptrdiff_t across = t->c_across;
    tile_scale(s, sums, &scaling);
    if (!equals(&t->beta, 0)) {
        const vec_factor beta = vec_factor_of(&t->beta);
        /* A real beta stays real, or it would turn Inf to NaN. */
        const lane_set crossed = IS_COMPLEX && REALS_OF(t->beta)[1] != 0 ? ALL_LANES : 0;
        const char *column = c;
        UNROLL
        for (int j = 0; j < s.cols; j++, column = opaque(column + across)) {
            UNROLL
            for (int v = 0; v < s.vectors; v++) {
                const vec old =
                    v > 0 ? vec_load(column + v * step)
                          : vec_load_lanes(column, stored_lanes(at, j) & ~zeroed_lane(at, j), vec_nan());
                vec *const sum = &sums[sum_index(s, j, 0, v)];
                *sum = vec_fma(old, beta.re, *sum);
                if (IS_COMPLEX)
                    *sum = vec_fma(vec_keep_lanes(crossed, vec_swap_pairs(old)), beta.im, *sum);
            }
        }
    }
    UNROLL
    for (int j = 0; j < s.cols; j++, c = (char *)opaque(c + across)) {
        const vec first = sums[sum_index(s, j, 0, 0)];
        vec_store_lanes(c, stored_lanes(at, j),
                        IS_COMPLEX ? vec_keep_lanes(~zeroed_lane(at, j), first) : first);
        UNROLL
        for (int v = 1; v < s.vectors; v++)
            vec_store(c + v * step, sums[sum_index(s, j, 0, v)]);
    }
}

/* The stair from column `left`, whose diagonal is in the vector from row `top`. Only a stair of one vector
   may lack rows there. Products with the same alpha share their sums. */
INLINE void compute_stair(int vectors, int cols, const update_source *from, ptrdiff_t top, ptrdiff_t left,
                          lane_set rows) {
    const rank_update *const whole = from->whole;
    const tile_shape s = {.vectors = vectors, .cols = cols};
    const ptrdiff_t step = whole->is_lower ? VECTOR_BYTES : -VECTOR_BYTES;
    const stair_lanes at = {rows, 1U << (left - top) * PARTS, whole->is_lower,
                            IS_COMPLEX && whole->is_hermitian};
    const update_product *p = from->products, *const end = p + whole->count;
    do {
        const gemm_terms *const t = &p->terms;
        vec sums[TILE_SUMS];
        tile_clear(s, sums);
        do {
            const ptrdiff_t a_across = p->terms.a_across, b_down = p->terms.b_down;
            const char *a = p->a + (top - from->first_row) * ELEMENT_BYTES;
            tile_row row;
            tile_row_start(s, &row, p->b + left * p->terms.b_across, p->terms.b_across);
            for (ptrdiff_t steps = t->k; steps > 0; steps--, a = opaque(a + a_across)) {
                vec column[TILE_MAX_VECTORS];
                UNROLL
                for (int v = 0; v < vectors; v++)
                    column[v] = in_register(vectors == 1 ? vec_load_lanes(a, rows, vec_nan())
                                                         : vec_load(a + v * step));
                tile_add_row(s, sums, column, &row);
                tile_row_advance(s, &row, b_down);
            }
        } while (++p < end && (!at.is_hermitian || REALS_OF(t->alpha)[1] == 0));
        finish_stair(s, sums, t, whole->c + top * ELEMENT_BYTES + left * t->c_across, step, at);
    } while (IS_COMPLEX && p < end);
}

typedef void stair(const update_source *from, ptrdiff_t top, ptrdiff_t left, lane_set rows);

#define DEFINE_STAIRS(unused, count)                                                                         \
    static void stair_of_cols_##count(const update_source *from, ptrdiff_t top, ptrdiff_t left,              \
                                      lane_set rows) {                                                       \
        if ((count) <= STAIR_COLS)                                                                           \
            compute_stair(1, count, from, top, left, rows);                                                  \
    }                                                                                                        \
    static void stair_of_vectors_##count(const update_source *from, ptrdiff_t top, ptrdiff_t left,           \
                                         lane_set rows) {                                                    \
        if ((count) > 1 && (count) <= PANEL_VECTORS)                                                         \
            compute_stair(count, STAIR_COLS, from, top, left, rows);                                         \
    }
FOR_1_TO_16(DEFINE_STAIRS, 0)

#define BY_COLS(unused, count) (count) <= STAIR_COLS ? stair_of_cols_##count : NULL,
#define BY_VECTORS(unused, count) (count) > 1 && (count) <= PANEL_VECTORS ? stair_of_vectors_##count : NULL,
static stair *const by_cols[] = {NULL, FOR_1_TO_16(BY_COLS, 0)}, *const by_vectors[] = {
                                                                     NULL, FOR_1_TO_16(BY_VECTORS, 0)};

/* A triangle of up to a vector of rows. */
INLINE void compute_corner(const update_source *from, ptrdiff_t top, ptrdiff_t rows) {
    for (ptrdiff_t done = 0; done < rows; done += STAIR_COLS)
        by_cols[smaller(STAIR_COLS, rows - done)](from, top, top + done, lanes_before(rows));
}

/* The rows are whole vectors. */
static void compute_rectangle(const update_source *from, ptrdiff_t top, ptrdiff_t rows, ptrdiff_t left,
                              ptrdiff_t cols) {
    // NOLINTNEXTLINE(clang-analyzer-core.*): there is at least one product
    const ptrdiff_t across = from->products->terms.c_across;
    char *const c = from->whole->c + top * ELEMENT_BYTES + left * across;
    for (const update_product *p = from->products; p < from->products + from->whole->count; p++) {
        const gemm_terms *t = &p->terms;
        gemm_terms adding;
        if (IS_COMPLEX && from->whole->is_hermitian &&
            use_of(&t->beta) == C_SCALED) { /* the tiles would take beta to be complex */
            const real beta = REALS_OF(t->beta)[0];
            for (char *column = c; column != c + cols * across; column += across)
                for (ptrdiff_t at = 0; at < rows * ELEMENT_BYTES; at += VECTOR_BYTES)
                    vec_store(column + at, vec_load(column + at) * beta);
            copy_terms(&adding, t);
            adding.beta = scalar_of(1);
            t = &adding;
        }
        KERNEL(gemm_tiles_in_place)
        (t, p->a + (top - from->first_row) * ELEMENT_BYTES, p->b + left * t->b_across, c, rows, cols);
    }
}

static void compute_strip(const update_source *from, ptrdiff_t top, ptrdiff_t rows) {
    const bool is_lower = from->whole->is_lower;
    const ptrdiff_t odd = rows & (LANES - 1);
    if (odd > 0)
        compute_corner(from, is_lower ? top : top + rows - odd, odd);
    top += is_lower ? odd : 0;
    rows -= odd;
    const ptrdiff_t end = top + rows, beside = is_lower ? top : from->whole->n - end;
    if (rows > 0 && beside > 0)
        compute_rectangle(from, top, rows, is_lower ? 0 : end, beside);
    for (ptrdiff_t first = top; first < end; first += LANES) {
        const ptrdiff_t vectors = (size_t)(is_lower ? end - first : first + LANES - top) / LANES;
        for (ptrdiff_t left = first; left < first + LANES; left += STAIR_COLS)
            (vectors == 1 ? by_cols[STAIR_COLS] : by_vectors[vectors])(from, first, left, ALL_LANES);
    }
}

/* With a short k the time goes to C. If its columns are crowded, every strip would fetch a piece of each
   anew. */
INLINE bool goes_down_columns(const rank_update *p) {
    enum { SHORT_DEPTH = 6, LEAST_STEP = 2048 };
    const gemm_terms *const t = &p->products->terms;
    return t->k <= SHORT_DEPTH && p->n <= TRIANGLE_MOST_SIZE && t->c_across % LEAST_STEP == 0 &&
           are_crowded(p->n / 2, t->c_across);
}

/* The whole triangle, a vector's worth of columns at a time. */
static NOINLINE void compute_down_columns(const update_source *from) {
    const ptrdiff_t n = from->whole->n;
    for (ptrdiff_t rest = (n - 1) & -LANES, cols = n - rest; rest >= 0; rest -= LANES, cols = LANES) {
        const ptrdiff_t left = from->whole->is_lower ? n - rest - cols : rest;
        compute_corner(from, left, cols);
        if (rest > 0)
            compute_rectangle(from, from->whole->is_lower ? left + cols : 0, rest, left, cols);
    }
}

/* The rows from `top` on, which are whole strips. */
INLINE void compute_strips(const update_source *from, ptrdiff_t top, ptrdiff_t rows) {
    if (rows == from->whole->n && goes_down_columns(from->whole)) {
        compute_down_columns(from);
        return;
    }
    for (; rows > 0; rows -= PANEL_ROWS, top += from->whole->is_lower ? 0 : PANEL_ROWS) {
        const ptrdiff_t height = smaller(rows, PANEL_ROWS);
        compute_strip(from, from->whole->is_lower ? top + rows - height : top, height);
    }
}

static void copy_columns(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t step, ptrdiff_t rows,
                         ptrdiff_t k) {
    const ptrdiff_t whole = (rows & -LANES) * ELEMENT_BYTES;
    for (; k > 0; k--, to += to_step, from += step) {
        for (ptrdiff_t at = 0; at < whole; at += VECTOR_BYTES)
            vec_store(to + at, in_register(vec_load(from + at)));
        if (whole < to_step)
            vec_store(to + whole, vec_load_lanes(from + whole, lanes_before(rows & (LANES - 1)), vec_zero()));
    }
}

/* Tiles need A's columns contiguous, and in L1. It copies the rows from `first` on, for the strips from `top`
   on. If those are all the rows and were contiguous already, the copy also serves as B. */
static NOINLINE void compute_from_copies(const rank_update *whole, bool by_columns, ptrdiff_t first,
                                         ptrdiff_t copied, ptrdiff_t top, ptrdiff_t rows) {
    _Alignas(CACHE_LINE) char copy[GEMM_STACK_BYTES];
    const ptrdiff_t k = whole->products->terms.k, line = round_up(copied * ELEMENT_BYTES, VECTOR_BYTES),
                    room = GEMM_STACK_BYTES >> (whole->count - 1);
    const ptrdiff_t depth = k * line <= room ? k : even_piece(k, room / line, 1);
    update_product pieces[2];
    for (ptrdiff_t l = 0; l < k; l += depth) {
        for (int i = 0; i < whole->count; i++) {
            const update_product *const p = &whole->products[i];
            gemm_terms *const t = &pieces[i].terms;
            copy_terms(t, &p->terms);
            t->k = smaller(depth, k - l);
            t->a_down = ELEMENT_BYTES;
            t->a_across = line;
            if (l > 0)
                t->beta = scalar_of(1);
            pieces[i].a = copy + i * room;
            pieces[i].b = p->b + l * t->b_down;
            if (by_columns && copied == whole->n) {
                pieces[i].b = copy + (whole->count - 1 - i) * room;
                t->b_down = line;
            }
            const char *const from = p->a + first * p->terms.a_down + l * p->terms.a_across;
            if (by_columns)
                copy_columns(copy + i * room, line, from, p->terms.a_across, copied, t->k);
            else
                KERNEL(gemm_transpose)(copy + i * room, line, from, p->terms.a_down, copied, t->k);
        }
        compute_strips(&(update_source){whole, pieces, first}, top, rows);
    }
}

/* Dot products compute the whole square, but need no copy and leave no lane idle. Two products are each
   other's mirror images, so one square serves for both. */
INLINE bool repays_dots(const rank_update *p) {
    enum { FEW_ROWS = 5 };
    return p->n <= (p->count == 2 ? SYRK_MOST_DOTS : larger(LANES, FEW_ROWS)) &&
           p->products->terms.k * p->count >= larger(p->n, 2) * LANES;
}

static NOINLINE void compute_by_dots(const rank_update *whole) {
    element square[SYRK_MOST_DOTS * SYRK_MOST_DOTS];
    const update_product *const p = whole->products;
    const ptrdiff_t n = whole->n;
    const bool is_hermitian = IS_COMPLEX && whole->is_hermitian, mirrors = whole->count == 2;
    gemm_terms t;
    copy_terms(&t, &p->terms);
    t.c_across = n * ELEMENT_BYTES;
    t.beta = scalar_of(0);
    KERNEL(gemm_dots)(&t, p->a, p->b, (char *)square, n, n);
    const element beta = element_of_scalar(&p->terms.beta);
    for (ptrdiff_t j = 0; j < n; j++) {
        char *const c = whole->c + j * p->terms.c_across;
        for (ptrdiff_t i = whole->is_lower ? j : 0, end = whole->is_lower ? n : j + 1; i < end; i++) {
            element sum = square[i + j * n];
            if (mirrors)
                sum = element_add(sum, element_conjugate_if(is_hermitian, square[j + i * n]));
            if (is_hermitian && i == j) {
                element_store(
                    c + i * ELEMENT_BYTES,
                    element_of(element_re(sum) + (element_is_zero(beta)
                                                      ? 0
                                                      : element_re(beta) * real_at(c + i * ELEMENT_BYTES)),
                               0));
                continue;
            }
            element_update(c + i * ELEMENT_BYTES, sum, beta);
        }
    }
}

INLINE bool are_columns_crowded(const rank_update *p) {
    const gemm_terms *const t = &p->products->terms;
    return p->n > 2 * LANES && t->k * p->count > 2 * lines_that_stay(t->a_across) &&
           t->a_across > 2 * PANEL_ROWS * ELEMENT_BYTES;
}

/* A shorter piece of k would pass over C too often. */
enum { LEAST_COPIED_DEPTH = 20 };

void KERNEL(syrk)(const rank_update *p, ptrdiff_t first_strip, ptrdiff_t end_strip) {
    /* Where a factor has a single row or column, both of its steps may be one element. */
    const gemm_terms *const t = &p->products[0].terms, *const last = &p->products[p->count - 1].terms;
    const bool by_columns = t->a_down == ELEMENT_BYTES && last->a_down == ELEMENT_BYTES,
               by_rows = t->a_across == ELEMENT_BYTES && last->a_across == ELEMENT_BYTES;
    const update_source in_place = {p, p->products, 0};
    if (by_rows && repays_dots(p)) {
        if (first_strip == 0)
            compute_by_dots(p);
        return;
    }
    if (by_columns && p->n <= LANES && first_strip == 0) {
        compute_corner(&in_place, 0, p->n);
        return;
    }
    if (goes_down_columns(p)) {
        if (first_strip == 0 && by_columns)
            compute_down_columns(&in_place);
        else if (first_strip == 0)
            compute_from_copies(p, false, 0, p->n, 0, p->n);
        return;
    }
    const ptrdiff_t longest = p->n - first_strip * PANEL_ROWS,
                    rows = smaller(longest, (end_strip - first_strip) * PANEL_ROWS);
    const ptrdiff_t top = p->is_lower ? longest - rows : p->n - longest;
    if (by_columns && !are_columns_crowded(p)) {
        compute_strips(&in_place, top, rows);
    } else if (by_columns && p->n * p->count * ELEMENT_BYTES * LEAST_COPIED_DEPTH <= GEMM_STACK_BYTES) {
        compute_from_copies(p, true, 0, p->n, top, rows);
    } else {
        for (ptrdiff_t done = 0; done < rows; done += PANEL_ROWS) {
            const ptrdiff_t height = smaller(rows - done, PANEL_ROWS),
                            first = p->is_lower ? top + rows - done - height : top + done;
            compute_from_copies(p, by_columns, first, height, first, height);
        }
    }
}
