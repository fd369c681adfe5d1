/* A += alpha x y'. A short x stays in registers, as a tile of units: vectors, or below one vector blocks or
   elements. The last unit moves up to end with the column. Unlike a masked store, that never reaches into the
   next column, whose load would have to wait for it. Wider vectors would straddle more cache lines. */
/* Built for: vectors of up to 32 bytes. */
#include "kernel/generic/crowding.h"
#include "kernel/generic/level2/ger_tall.h"
#include "kernel/generic/routines.h"

/* A complex tile holds both x and i x. */
enum { MOST_UNITS = IS_COMPLEX ? 6 : 8 };

INLINE vec load_unit(ptrdiff_t unit, const char *p) {
    return unit == VECTOR_BYTES  ? vec_load(p)
           : unit == BLOCK_BYTES ? vec_splat_block(p)
                                 : vec_splat_element(p);
}

INLINE void store_unit(ptrdiff_t unit, char *p, vec v) {
    if (unit == VECTOR_BYTES)
        vec_store(p, v);
    else if (unit == BLOCK_BYTES)
        memcpy(p, &v, BLOCK_BYTES);
    else
        vec_store_lane(p, v, 0);
}

INLINE void tile(int units, ptrdiff_t unit, const ger_problem *p, const char *x) {
    const ptrdiff_t across = p->a.across, y_step = p->y_step;
    const vec_factor alpha = vec_factor_of(&p->alpha);
    const vec x_signs = conjugating_if(p->conjugates_x);
    const vec i_signs = p->conjugates_y ? vec_alternate(0, -0.0F) : vec_alternate(-0.0F, 0);
    ptrdiff_t at[MOST_UNITS];
    vec by_re[MOST_UNITS], by_im[MOST_UNITS]; /* what the two parts of an element of y multiply */
    UNROLL
    for (int u = 0; u < units; u++) {
        at[u] = u == 0 || u < units - 1 ? u * unit : p->a.rows * ELEMENT_BYTES - unit;
        by_re[u] = vec_scale(vec_flip(load_unit(unit, x + at[u]), x_signs), alpha);
        by_im[u] = vec_flip(vec_swap_pairs(by_re[u]), i_signs);
    }
    const char *y = p->y;
    char *a = p->a.data;
    for (ptrdiff_t left = p->a.cols; left > 0; left--, a += across, y += y_step) {
        const element factor = element_at(y);
        vec sum = vec_zero();
        UNROLL
        for (int u = 0; u < units; u++) {
            const vec before = sum;
            sum = vec_fma_scalar(by_re[u], element_re(factor), load_unit(unit, a + at[u]));
            if (IS_COMPLEX)
                sum = vec_fma_scalar(by_im[u], element_im(factor), sum);
            if (u > 0) /* only now, since the two may overlap */
                store_unit(unit, a + at[u - 1], before);
        }
        store_unit(unit, a + at[units - 1], sum);
    }
}

typedef void ger_tile(const ger_problem *p, const char *x);

#define DEFINE_TILE(units)                                                                                   \
    static void of_vectors_##units(const ger_problem *p, const char *x) {                                    \
        if ((units) <= MOST_UNITS)                                                                           \
            tile(units, VECTOR_BYTES, p, x);                                                                 \
    }
#define NAME_TILE(units) of_vectors_##units,
#define FOR_1_TO_8(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
FOR_1_TO_8(DEFINE_TILE)

static NOINLINE void below_a_vector(const ger_problem *p, const char *x) {
    const ptrdiff_t rows = p->a.rows;
    if (BLOCKS > 1 && BLOCK_ELEMENTS > 1 && rows > BLOCK_ELEMENTS)
        tile(2, BLOCK_BYTES, p, x);
    else if (BLOCKS > 1 && rows >= BLOCK_ELEMENTS)
        tile(1, BLOCK_BYTES, p, x);
    else if (BLOCK_ELEMENTS > 2 && rows > 1)
        rows == 2 ? tile(2, ELEMENT_BYTES, p, x) : tile(3, ELEMENT_BYTES, p, x);
    else if (BLOCK_ELEMENTS > 1)
        tile(1, ELEMENT_BYTES, p, x);
}

INLINE ger_tile *tile_for(ptrdiff_t rows) {
    static ger_tile *const tiles[] = {FOR_1_TO_8(NAME_TILE)};
    return rows < LANES ? below_a_vector : tiles[(size_t)(rows - 1) / LANES];
}

static NOINLINE void by_turns(const ger_problem *p, const char *x) {
    const ptrdiff_t step = lines_per_turn(p->a.across);
    ger_tile *const update = tile_for(p->a.rows);
    ger_problem few = *p;
    for (ptrdiff_t left = p->a.cols; left > 0;
         left -= step, few.a.data += step * few.a.across, few.y += step * few.y_step) {
        few.a.cols = smaller(step, left);
        update(&few, x);
        hold_back();
    }
}

/* The widest vectors cost more at a column's ends, unless those are the ends of cache lines. */
static NOINLINE void by_tall_columns(const ger_problem *p, const char *x) {
    enum { LONG_BYTES = 1024 };
    const ptrdiff_t bytes = p->a.rows * ELEMENT_BYTES;
    const bool has_whole_lines = ((uintptr_t)p->a.data | p->a.across | bytes) % CACHE_LINE == 0;
    if (VECTOR_BYTES == BRISK_WIDEST_BYTES || IS_COMPLEX || bytes >= LONG_BYTES || has_whole_lines)
        KERNEL(ger_tall)(p, x, 0, p->a.rows);
    else
        update_rows(false, p, x, 0, p->a.rows);
}

INLINE void with_contiguous_x(const ger_problem *p, const char *x) {
    if (p->a.rows > MOST_UNITS * LANES)
        by_tall_columns(p, x);
    else if (LIKELY(!outruns_its_stores(p->a.cols, p->a.across, p->a.rows * ELEMENT_BYTES)))
        tile_for(p->a.rows)(p, x);
    else
        by_turns(p, x);
}

INLINE void gather(char *to, const char *from, ptrdiff_t step, ptrdiff_t count) {
    for (; count >= LANES; count -= LANES, to += VECTOR_BYTES, from += LANES * step) {
        const char *elements[LANES];
        UNROLL
        for (int l = 0; l < LANES; l++)
            elements[l] = from + l * step;
        vec_store(to, vec_of_elements(elements));
    }
    for (; count > 0; count--, to += ELEMENT_BYTES, from += step)
        memcpy(to, from, ELEMENT_BYTES);
}

/* A long x is copied in pieces. The last two share their rows evenly, so that neither is short. */
static NOINLINE void with_copied_x(const ger_problem *p) {
    enum { MOST_ROWS = GEMM_STACK_BYTES / ELEMENT_BYTES };
    _Alignas(CACHE_LINE) char copy[GEMM_STACK_BYTES];
    for (ptrdiff_t i = 0, rows; i < p->a.rows; i += rows) {
        const ptrdiff_t left = p->a.rows - i;
        rows = left <= MOST_ROWS ? left : smaller(MOST_ROWS, left / 2);
        gather(copy, p->x + i * p->x_step, p->x_step, rows);
        if (rows == p->a.rows)
            with_contiguous_x(p, copy);
        else
            KERNEL(ger_tall)(p, copy, i, rows);
    }
}

void KERNEL(ger)(const ger_problem *p) {
    if (LIKELY(p->x_step == ELEMENT_BYTES))
        with_contiguous_x(p, p->x);
    else
        with_copied_x(p);
}
