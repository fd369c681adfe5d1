/* One triangle of C, a strip of rows at a time. Beside the diagonal a strip is a rectangle, for the GEMM
   tiles. The rest is a staircase of tiles that each have the diagonal in one vector, of which they touch only
   the triangle's part.

       lower   | x x x 3 . . |       upper   | 1 2 3 x x x |       x: the rectangle
               | x x x 3 2 . |               | . 2 3 x x x |       1, 2, 3: stairs of so many vectors
               | x x x 3 2 1 |               | . . 3 x x x |

   Odd rows go to the tip of the triangle, where the other strips have them as columns and so leave no lane
   idle. */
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
 * is stored. */
INLINE void finish_stair(tile_shape s, vec *sums, const gemm_terms *t, char *c, ptrdiff_t step,
                         stair_lanes at) {
    const tile_scaling scaling = tile_scaling_of(t);
    const ptrdiff_t across = t->c_across;
    tile_scale(s, sums, &scaling);
    if (!equals(&t->beta, 0)) {
        const vec_factor beta = vec_factor_of(&t->beta);
        const bool adds = IS_COMPLEX && equals(&t->beta, 1);
        const char *column = c;
        UNROLL
        for (int j = 0; j < s.cols; j++, column = opaque(column + across)) {
            UNROLL
            for (int v = 0; v < s.vectors; v++) {
                const vec old =
                    v > 0 ? vec_load(column + v * step)
                          : vec_load_lanes(column, stored_lanes(at, j) & ~zeroed_lane(at, j), vec_nan());
                vec *const sum = &sums[sum_index(s, j, 0, v)];
                *sum = adds ? *sum + old : vec_scale_add(old, beta, *sum);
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

static void compute_rectangle(const update_source *from, ptrdiff_t top, ptrdiff_t rows, ptrdiff_t left,
                              ptrdiff_t cols) {
    for (const update_product *p = from->products; p < from->products + from->whole->count; p++)
        KERNEL(gemm_tiles_in_place)
        (&p->terms, p->a + (top - from->first_row) * ELEMENT_BYTES, p->b + left * p->terms.b_across,
         from->whole->c + top * ELEMENT_BYTES + left * p->terms.c_across, rows, cols);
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

/* Tiles need A's columns contiguous. */
static NOINLINE void compute_from_copies(const rank_update *whole, ptrdiff_t top, ptrdiff_t rows) {
    _Alignas(CACHE_LINE) char copy[GEMM_STACK_BYTES];
    const ptrdiff_t k = whole->products->terms.k, line = round_up(rows * ELEMENT_BYTES, VECTOR_BYTES),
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
            KERNEL(gemm_transpose)
            (copy + i * room, line, p->a + top * p->terms.a_down + l * ELEMENT_BYTES, p->terms.a_down, rows,
             t->k);
        }
        compute_strip(&(update_source){whole, pieces, top}, top, rows);
    }
}

/* For up to a vector of long contiguous rows, which are multiplied as they lie. The whole square goes to the
 * stack. */
static NOINLINE void compute_by_dots(const rank_update *whole) {
    vec square[LANES];
    gemm_terms t;
    memset(square, 0xff, (size_t)(whole->n * VECTOR_BYTES)); /* NaN */
    for (int i = 0; i < whole->count; i++) {
        const update_product *const p = &whole->products[i];
        copy_terms(&t, &p->terms);
        t.c_across = VECTOR_BYTES;
        t.beta = scalar_of((real)i);
        KERNEL(gemm_dots)(&t, p->a, p->b, (char *)square, whole->n, whole->n);
    }
    copy_terms(&t, &whole->products->terms);
    const use_of_c use = equals(&t.beta, 0) ? C_UNREAD : equals(&t.beta, 1) ? C_ADDED : C_SCALED;
    const stair_lanes at = {lanes_before(whole->n), 1, whole->is_lower, IS_COMPLEX && whole->is_hermitian};
    for (int j = 0; j < whole->n; j++) {
        char *const c = whole->c + j * t.c_across;
        const vec old =
            vec_load_lanes(c, use == C_UNREAD ? 0 : stored_lanes(at, j) & ~zeroed_lane(at, j), vec_nan());
        vec_store_lanes(c, stored_lanes(at, j),
                        vec_keep_lanes(~zeroed_lane(at, j),
                                       with_c(use, square[j], (const char *)&old, vec_factor_of(&t.beta))));
    }
}

void KERNEL(syrk)(const rank_update *p, ptrdiff_t first_strip, ptrdiff_t end_strip) {
    /* Where a factor has a single row or column, both of its steps may be one element. */
    const gemm_terms *const t = &p->products[0].terms, *const last = &p->products[p->count - 1].terms;
    const bool by_columns = t->a_down == ELEMENT_BYTES && last->a_down == ELEMENT_BYTES,
               by_rows = t->a_across == ELEMENT_BYTES && last->a_across == ELEMENT_BYTES;
    const update_source in_place = {p, p->products, 0};
    if (p->n <= LANES && first_strip == 0) {
        if (by_rows && t->k >= p->n * LANES)
            compute_by_dots(p);
        else if (by_columns)
            compute_corner(&in_place, 0, p->n);
        else
            compute_from_copies(p, 0, p->n);
        return;
    }
    for (ptrdiff_t length = p->n - first_strip * PANEL_ROWS; length > 0 && first_strip++ < end_strip;
         length -= PANEL_ROWS) {
        const ptrdiff_t rows = smaller(length, PANEL_ROWS), top = p->is_lower ? length - rows : p->n - length;
        if (by_columns)
            compute_strip(&in_place, top, rows);
        else
            compute_from_copies(p, top, rows);
    }
}
