/* The LU of a matrix that stays in the caches. The columns of a copy are halved down to panels, which leaves
   most of the work to the kernels of trsm and gemm. */
#include "kernel/generic/factor/copies.h"
#include "kernel/generic/factor/lu_panel.h"
#include "kernel/generic/gemm/kernels.h"

/* A wider panel spares calls of the other kernels, but passes over its columns more often. */
INLINE ptrdiff_t panel_width(ptrdiff_t column_bytes) {
    enum { SHORT_VECTORS = 4, LONG_VECTORS = 16 };
    if (column_bytes * PARTS > LONG_VECTORS * VECTOR_BYTES)
        return 4;
    return LANES > 8 && column_bytes <= SHORT_VECTORS * VECTOR_BYTES ? LANES : 8;
}

/* Each lane of the result has the largest magnitude that passed through it, though only the word with the
   exponent is right. */
INLINE vec copy_columns(bool copies, char *to, ptrdiff_t step, matrix_view a, vec most) {
    const ptrdiff_t whole = (a.rows & -(ptrdiff_t)LANES) * ELEMENT_BYTES;
    const lane_set rest = lanes_before(a.rows & (LANES - 1));
    for (const char *from = a.data; a.cols > 0; a.cols--, from += a.across, to += step) {
        for (ptrdiff_t at = 0; at < whole; at += VECTOR_BYTES) {
            const vec v = vec_load(from + at);
            most = vec_max_words(most, vec_abs(v));
            if (copies)
                vec_store(to + at, v);
        }
        if (rest) {
            const vec v = vec_load_lanes(from + whole, rest, vec_zero());
            most = vec_max_words(most, vec_abs(v));
            if (copies)
                vec_store(to + whole, v);
        }
    }
    return most;
}

INLINE bool is_usual(vec most) { return mask_all((vec_bits)most < unusual_size()); }

bool KERNEL(is_ordinary)(const matrix_view *a) {
    return is_usual(copy_columns(false, a->data, 0, *a, vec_zero()));
}

static NOINLINE bool take_panel(lu_copy *c, ptrdiff_t first, ptrdiff_t end, ptrdiff_t end_col) {
    return factor_panel(c, first, end, end_col);
}

INLINE void exchange_in(const lu_copy *c, ptrdiff_t first_col, ptrdiff_t end_col, ptrdiff_t first,
                        ptrdiff_t end) {
    const matrix_view columns = {c->a + first_col * c->across, 0, end_col - first_col, ELEMENT_BYTES,
                                 c->across};
    KERNEL(exchange_rows)(&columns, c->pivots, first, end);
}

/* Takes the steps from `first` to `end` in the columns from `end` to `end_col`. */
static void update_right(const lu_copy *c, ptrdiff_t first, ptrdiff_t end, ptrdiff_t end_col) {
    const ptrdiff_t across = c->across, cols = end_col - end;
    char *const left = c->a + first * across, *const right = c->a + end * across;
    exchange_in(c, end, end_col, first, end);
    const triangle l = {
        left + first * ELEMENT_BYTES, ELEMENT_BYTES, across, end - first, true, false, scalar_of(1)};
    KERNEL(trsm)(&l, right + first * ELEMENT_BYTES, ELEMENT_BYTES, across, cols);
    const gemm_terms terms = {end - first,   ELEMENT_BYTES, across, ELEMENT_BYTES, across, across,
                              scalar_of(-1), scalar_of(1),  0};
    KERNEL(gemm_tiles_in_place)
    (&terms, left + end * ELEMENT_BYTES, right + first * ELEMENT_BYTES, right + end * ELEMENT_BYTES,
     c->bytes / ELEMENT_BYTES - end, cols);
}

/* As factor_panel. Columns beyond the last step are right-hand sides. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static bool by_halves(lu_copy *c, ptrdiff_t first, ptrdiff_t end, ptrdiff_t end_col) {
    const ptrdiff_t width = panel_width(c->bytes - first * ELEMENT_BYTES);
    _Static_assert(FUSED_SIDES <= 2, "a panel has room for them");
    if (end_col - first <= width + width / 2) /* fewer would not repay a panel of their own */
        return take_panel(c, first, end, end_col);
    const ptrdiff_t half = first + (((end - first) / 2 + width - 1) & -width);
    if (!by_halves(c, first, half, half))
        return false;
    update_right(c, first, half, end_col);
    if (!by_halves(c, half, end, end_col))
        return false;
    exchange_in(c, first, half, half, end);
    return true;
}

/* Whether some pivot that is small beside `most` is only the rounding error of the products that were
   subtracted from it. */
static NOINLINE bool has_lost_pivot(const lu_copy *c, ptrdiff_t steps, vec most) {
    const matrix_view a = {c->a, steps, steps, ELEMENT_BYTES, c->across};
    for (ptrdiff_t k = 1; k < steps; k++) {
        const vec size = vec_sizes(vec_splat_element(address_in(a, k, k)));
        if (mask_all(outweighs_rounding(size, most)))
            continue;
        real terms = 0;
        for (ptrdiff_t i = 0; i < k; i++)
            terms +=
                element_size(element_at(address_in(a, k, i))) * element_size(element_at(address_in(a, i, k)));
        if (!outweighs_rounding(size, vec_splat(terms))[0])
            return true;
    }
    return false;
}

INLINE void store_columns(matrix_view a, const char *from, ptrdiff_t step) {
    for (; a.cols > 0; a.cols--, a.data += a.across, from += step)
        store_column(a.data, from, a.rows);
}

/* For a pivot whose reciprocal is no normal number. It is not declined, since OpenBLAS would multiply by
   that. */
static NOINLINE COLD ptrdiff_t with_care(const lu_problem *p) {
    const ptrdiff_t info = KERNEL(lu_in_place)(p);
    if (p->b.cols > 0 && info == 0)
        KERNEL(solve)((factored_matrix[]){lu_factors(p->a, p->pivots)}, &p->b);
    return info;
}

ptrdiff_t KERNEL(lu)(const lu_problem *p, char *room) {
    const ptrdiff_t m = p->a.rows, n = p->a.cols, steps = smaller(m, n);
    lu_copy c = {room, copy_step(m * ELEMENT_BYTES), whole_vectors(m), p->pivots, 0, REAL_LIMIT(MAX)};
    const matrix_view sides = {room + n * c.across, m, p->b.cols, ELEMENT_BYTES, c.across};
    vec most = copy_columns(true, room, c.across, p->a, vec_zero());
    /* An infinity would meet the zeros that stand for the rows above a pivot. */
    const bool fuses = sides.cols > 0 && sides.cols <= FUSED_SIDES &&
                       is_usual(copy_columns(true, sides.data, c.across, p->b, vec_zero()));
    if (!is_usual(most))
        return DECLINED;
    if (!by_halves(&c, 0, steps, n + (fuses ? sides.cols : 0)))
        return with_care(p);
    most *= (real)steps; /* the sum of a pivot's terms is seldom above that */
    if (!LIKELY(mask_all(outweighs_rounding(vec_splat(c.least_pivot), most))) && !p->has_no_lapack &&
        has_lost_pivot(&c, steps, most))
        return DECLINED;
    store_columns(p->a, room, c.across);
    if (p->b.cols > 0 && c.info == 0) {
        const matrix_view copy = {room, n, n, ELEMENT_BYTES, c.across};
        const factored_matrix f =
            fuses ? triangular_factors(copy, false, false) : lu_factors(copy, p->pivots);
        KERNEL(solve)(&f, fuses ? &sides : &p->b);
        if (fuses)
            store_columns(p->b, sides.data, c.across);
    }
    return c.info;
}
