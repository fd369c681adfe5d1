/* What trsm and trmm share. The including file says whether it SOLVES, and gives NAMES. */
#include "driver/level3/level3.h"

#define FLOPS (m * n * (side == SIDE_LEFT ? m : n))
// clang-format off
#define ARGUMENTS(X) \
    X(CBLAS_LAYOUT, layout) X(SIDE, side) X(UPLO, uplo) X(OP, trans) X(DIAG, diag) \
    X(SIZE, m) X(SIZE, n) X(SCALAR, alpha) \
    X(INPUT, a, side == SIDE_LEFT ? m : n, side == SIDE_LEFT ? m : n, part_of_flags(uplo, diag)) \
    X(LEADING, lda, a) X(UPDATED, b, m, n) X(LEADING, ldb, b)
// clang-format on
#include "interface/entry/call.h"

INLINE call as_column_major(call g) {
    if (g.layout == ROW_MAJOR) {
        EXCHANGE(g.m, g.n);
        g.side = opposite(g.side);
        g.uplo = opposite(g.uplo);
    }
    return g;
}

/* On the right, X T is the transpose of T' X': each row of B is a vector. */
INLINE bool turns_a(const call *g) { return transposes(g->trans) != (g->side == SIDE_RIGHT); }

/* An upper triangle is a lower one that is walked backwards from its far end. */
INLINE void describe_problem(triangle_problem *p, const call *g) {
    const bool is_right = g->side == SIDE_RIGHT, turns = turns_a(g);
    const ptrdiff_t lda = g->lda * ELEMENT_BYTES, ldb = g->ldb * ELEMENT_BYTES, size = is_right ? g->n : g->m;
    const ptrdiff_t sign = (g->uplo == UPLO_LOWER) != turns ? 1 : -1, start = sign < 0 ? size - 1 : 0;
    const ptrdiff_t step = is_right ? ldb : ELEMENT_BYTES;
    p->t.first = g->a + start * (lda + ELEMENT_BYTES);
    p->t.down = sign * (turns ? lda : ELEMENT_BYTES);
    p->t.across = sign * (turns ? ELEMENT_BYTES : lda);
    p->t.size = size;
    p->t.has_unit_diagonal = g->diag == DIAG_UNIT;
    p->t.conjugates = IS_COMPLEX && conjugates(g->trans);
    p->solves = SOLVES;
    read_scalar(&p->t.alpha, g->alpha);
    p->x = g->b + start * step;
    p->step = sign * step;
    p->next_vector = is_right ? ELEMENT_BYTES : ldb;
    p->vectors = is_right ? g->m : g->n;
}

INLINE bool ran_small(const call *g) {
    triangle_problem p;
    if (!LIKELY(is_small_call(ELEMENT_TYPE, g->m, g->n) && !is_zero_at(g->alpha)))
        return false;
    describe_problem(&p, g);
    run_triangle_kernel(ELEMENT_TYPE, &p);
    return true;
}

INLINE route_id run(const call *g, call_site *site) {
    triangle_problem p;
    if (g->m == 0 || g->n == 0)
        return ROUTE_TRIVIAL;
    if (is_zero_at(g->alpha)) {
        scale_columns(ELEMENT_TYPE, g->alpha, g->b, g->m, g->n, g->ldb * ELEMENT_BYTES);
        return ROUTE_TRIVIAL;
    }
    describe_problem(&p, g);
    return brisk_apply_triangle(ELEMENT_TYPE, &p, site);
}

INLINE verdict judge(const call *g, const evidence *all) {
    const scalar zero = scalar_of(0);
    const evidence t = transposed_if(turns_a(g), all[AT_a]),
                   x = transposed_if(g->side == SIDE_RIGHT, all[AT_b]);
    return SOLVES ? brisk_judge_triangular(t, x) : brisk_judge_product(g->alpha, t, x, &zero, x);
}
