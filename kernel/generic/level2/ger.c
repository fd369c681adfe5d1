/* A += alpha x y'. A short x stays in registers, as a tile of units: vectors, or below one vector blocks or
   elements. The last unit moves up to end with the column. Unlike a masked store, that never reaches into the
   next column, whose load would have to wait for it. Wider vectors would straddle more cache lines. */
/* Built for: vectors of up to 32 bytes. */
#include "kernel/generic/level2/ger.h"

/* A complex tile holds both x and i x. */
enum { MOST_UNITS = IS_COMPLEX ? 6 : 8 };
/* Of a column at a time, if x must be copied to the stack; and else, so that x stays in the first cache. */
enum { COPIED_BYTES = 4096, CACHED_BYTES = 16384 };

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

INLINE void with_short_x(const ger_problem *p, const char *x) {
    static ger_tile *const tiles[] = {FOR_1_TO_8(NAME_TILE)};
    (p->a.rows < LANES ? below_a_vector : tiles[(size_t)(p->a.rows - 1) / LANES])(p, x);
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

/* The last two pieces share their rows evenly, so that neither is short. */
static NOINLINE void by_pieces(const ger_problem *p) {
    _Alignas(CACHE_LINE) char copy[COPIED_BYTES];
    const bool copies = p->x_step != ELEMENT_BYTES;
    const ptrdiff_t most = (copies ? COPIED_BYTES : CACHED_BYTES) / ELEMENT_BYTES;
    for (ptrdiff_t i = 0, rows; i < p->a.rows; i += rows) {
        const ptrdiff_t left = p->a.rows - i;
        const char *const x = p->x + i * p->x_step;
        rows = left <= most ? left : smaller(most, left / 2);
        if (copies)
            gather(copy, x, p->x_step, rows);
        if (rows <= MOST_UNITS * LANES)
            with_short_x(p, copy);
        else
            KERNEL(ger_tall)(p, p->a.data + i * ELEMENT_BYTES, copies ? copy : x, rows * ELEMENT_BYTES);
    }
}

void KERNEL(ger)(const ger_problem *p) {
    if (LIKELY(p->x_step == ELEMENT_BYTES && p->a.rows <= MOST_UNITS * LANES))
        with_short_x(p, p->x);
    else
        by_pieces(p);
}
