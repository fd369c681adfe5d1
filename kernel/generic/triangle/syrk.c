/* One triangle of C, a strip of rows at a time. Beside the diagonal a strip is a rectangle, for the GEMM
   tiles. The rest is a staircase, with a step for each vector of rows. A step is computed on the stack, so
   that the other triangle is never touched.

       lower   | x x x 2 . . |       upper   | 1 2 3 x x x |       x: the rectangle
               | x x x 2 1 . |               | . 2 3 x x x |       1, 2, 3: the steps
                                             | . . 3 x x x |

   Odd rows go to the tip of the triangle, where the rectangles have them as columns and so leave no lane
   idle. */
#include "kernel/generic/gemm/tile.h"
#include "kernel/generic/routines.h"
#include "masked.h"

#define STRIP_BYTES (PANEL_VECTORS * VECTOR_BYTES)

enum {
    /* Up to this order, and for a k that is no longer, the whole square costs less than cutting it. */
    WHOLE_SIZE = 12 / PARTS < (int)PANEL_ROWS ? 12 / PARTS : (int)PANEL_ROWS,
    MOST_STEP_COLS = (int)WHOLE_SIZE > LANES ? (int)WHOLE_SIZE : LANES,
};

/* A strip's products. Each A starts with the strip's first row, and each B with C's first column. */
typedef struct {
    const rank_update *whole;
    const update_product *products;
    ptrdiff_t a_offset; /* from the products' A to that row */
    ptrdiff_t top, rows;
} strip;

/* The rows from `top` and the columns from `left`, counted within the strip. */
typedef struct {
    ptrdiff_t top, rows, left, cols;
} stair;

/* Copies the triangle's part of a step between C and the stack. The other elements come in as NaN. */
INLINE void move_stair(bool goes_in, const strip *s, stair at, char *copy) {
    const bool is_lower = s->whole->is_lower, is_hermitian = IS_COMPLEX && s->whole->is_hermitian;
    const ptrdiff_t across = s->products->terms.c_across;
    char *c = s->whole->c + (s->top + at.top) * ELEMENT_BYTES + (s->top + at.left) * across;
    const uint64_t rows = ((uint64_t)1 << at.rows * PARTS) - 1;
    uint64_t diagonal = (uint64_t)1 << (at.left - at.top) * PARTS;
    for (ptrdiff_t j = at.cols; j > 0; j--, c += across, copy += STRIP_BYTES, diagonal <<= PARTS) {
        const uint64_t own = is_lower ? rows & -diagonal : (diagonal << PARTS) - 1,
                       unread = is_hermitian ? diagonal << 1 : 0;
        UNROLL
        for (int v = 0; v < PANEL_VECTORS; v++) {
            if (v > 0 && v * LANES >= at.rows)
                break;
            const lane_set set = (lane_set)(own >> v * VECTOR_REALS) & ALL_LANES,
                           zeroed = (lane_set)(unread >> v * VECTOR_REALS);
            char *const here = c + v * VECTOR_BYTES, *const there = copy + v * VECTOR_BYTES;
            if (BRISK_WIDEST_BYTES < 64 && (set & ~zeroed) == ALL_LANES)
                vec_store(goes_in ? there : here, vec_load(goes_in ? here : there));
            else if (goes_in)
                vec_store(there, vec_load_lanes(here, set & ~zeroed, vec_nan()));
            else
                vec_store_lanes(here, set,
                                IS_COMPLEX ? vec_keep_lanes(~zeroed, vec_load(there)) : vec_load(there));
        }
    }
}

/* `method` is gemm_tiles_in_place or gemm_dots. */
static void compute_stair(const strip *s, stair at, gemm_block *method) {
    _Alignas(CACHE_LINE) char copy[MOST_STEP_COLS * STRIP_BYTES];
    if (!equals(&s->products->terms.beta, 0))
        move_stair(true, s, at, copy);
    for (const update_product *p = s->products; p < s->products + s->whole->count; p++) {
        gemm_terms t;
        copy_terms(&t, &p->terms);
        t.c_across = STRIP_BYTES;
        method(&t, p->a + s->a_offset + at.top * t.a_down, p->b + (s->top + at.left) * t.b_across, copy,
               at.rows, at.cols);
    }
    move_stair(false, s, at, copy);
}

static void compute_strip(const strip *s) {
    const rank_update *const whole = s->whole;
    const ptrdiff_t left = whole->is_lower ? 0 : s->top + s->rows,
                    cols = whole->is_lower ? s->top : whole->n - left;
    for (const update_product *p = s->products; cols > 0 && p < s->products + whole->count; p++)
        KERNEL(gemm_tiles_in_place)
        (&p->terms, p->a + s->a_offset, p->b + left * p->terms.b_across,
         whole->c + s->top * ELEMENT_BYTES + left * p->terms.c_across, s->rows, cols);
    const ptrdiff_t rise = s->rows <= WHOLE_SIZE && s->products->terms.k <= WHOLE_SIZE ? s->rows : LANES;
    for (ptrdiff_t done = 0, rows; done < s->rows; done = rows) {
        rows = smaller(done + rise, s->rows);
        compute_stair(s,
                      whole->is_lower ? (stair){s->rows - rows, rows, s->rows - rows, rows - done}
                                      : (stair){0, rows, done, rows - done},
                      KERNEL(gemm_tiles_in_place));
    }
}

/* Tiles need A's columns contiguous. */
static NOINLINE void compute_from_copies(const strip *s) {
    _Alignas(CACHE_LINE) char copy[GEMM_STACK_BYTES];
    const int count = s->whole->count;
    const ptrdiff_t k = s->products->terms.k, line = round_up(s->rows * ELEMENT_BYTES, VECTOR_BYTES),
                    room = GEMM_STACK_BYTES >> (count - 1);
    const ptrdiff_t depth = k * line <= room ? k : even_piece(k, room / line, 1);
    update_product pieces[2];
    for (ptrdiff_t l = 0; l < k; l += depth) {
        for (int i = 0; i < count; i++) {
            const update_product *const p = &s->products[i];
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
            (copy + i * room, line, p->a + s->top * p->terms.a_down + l * ELEMENT_BYTES, p->terms.a_down,
             s->rows, t->k);
        }
        compute_strip(&(strip){s->whole, pieces, 0, s->top, s->rows});
    }
}

void KERNEL(syrk)(const rank_update *p, ptrdiff_t first_strip, ptrdiff_t end_strip) {
    /* Where a factor has a single row or column, both of its steps may be one element. */
    const gemm_terms *const t = &p->products[0].terms, *const last = &p->products[p->count - 1].terms;
    const bool by_columns = t->a_down == ELEMENT_BYTES && last->a_down == ELEMENT_BYTES,
               by_rows = t->a_across == ELEMENT_BYTES && last->a_across == ELEMENT_BYTES;
    /* A few long contiguous rows are multiplied as they lie. */
    if (by_rows && p->n <= LANES && t->k >= p->n * LANES) {
        if (first_strip == 0)
            compute_stair(&(strip){p, p->products, 0, 0, p->n}, (stair){0, p->n, 0, p->n}, KERNEL(gemm_dots));
        return;
    }
    for (ptrdiff_t length = p->n - first_strip * PANEL_ROWS; length > 0 && first_strip++ < end_strip;
         length -= PANEL_ROWS) {
        const ptrdiff_t rows = smaller(length, PANEL_ROWS), top = p->is_lower ? length - rows : p->n - length;
        (by_columns ? compute_strip
                    : compute_from_copies)(&(strip){p, p->products, top * ELEMENT_BYTES, top, rows});
    }
}
