/* B becomes the X for which op(A) X = alpha B, or on the right X op(A) = alpha B, where A is a triangle. */
/* Built for: real types. */
#include "driver/level3/level3.h"

#define ROUTINE trsm
#define IS_LARGE(g)                                                                                          \
    (!is_direct_triangle(ELEMENT_TYPE, (g)->side == SIDE_LEFT ? (g)->m : (g)->n,                             \
                         (g)->side == SIDE_LEFT ? (g)->n : (g)->m))
#define NAMES (BLAS_NAMES | WITH_WHEELS_CBLAS)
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

/* On the right, X T = B is T' X' = B': each row of B is a system. */
INLINE bool turns_a(const call *g) { return transposes(g->trans) != (g->side == SIDE_RIGHT); }

/* An upper triangle is a lower one that is walked backwards from its far end. */
INLINE void describe_problem(trsm_problem *p, const call *g) {
    const bool is_right = g->side == SIDE_RIGHT, turns = turns_a(g);
    const ptrdiff_t lda = g->lda * ELEMENT_BYTES, ldb = g->ldb * ELEMENT_BYTES, size = is_right ? g->n : g->m;
    const ptrdiff_t sign = (g->uplo == UPLO_LOWER) != turns ? 1 : -1, start = sign < 0 ? size - 1 : 0;
    const ptrdiff_t step = is_right ? ldb : ELEMENT_BYTES;
    p->t.first = g->a + start * (lda + ELEMENT_BYTES);
    p->t.down = sign * (turns ? lda : ELEMENT_BYTES);
    p->t.across = sign * (turns ? ELEMENT_BYTES : lda);
    p->t.size = size;
    p->t.has_unit_diagonal = g->diag == DIAG_UNIT;
    read_scalar(&p->t.alpha, g->alpha);
    p->x = g->b + start * step;
    p->step = sign * step;
    p->next_system = is_right ? ELEMENT_BYTES : ldb;
    p->systems = is_right ? g->m : g->n;
}

INLINE bool ran_small(const call *g) {
    trsm_problem p;
    if (!LIKELY(is_small_call(ELEMENT_TYPE, g->m, g->n) && !is_zero_at(g->alpha)))
        return false;
    describe_problem(&p, g);
    brisk_active_kernels->of[ELEMENT_TYPE].trsm(&p.t, p.x, p.step, p.next_system, p.systems);
    return true;
}

INLINE route_id run(const call *g, call_site *site) {
    trsm_problem p;
    if (g->m == 0 || g->n == 0)
        return ROUTE_TRIVIAL;
    if (is_zero_at(g->alpha)) {
        scale_columns(ELEMENT_TYPE, g->alpha, g->b, g->m, g->n, g->ldb * ELEMENT_BYTES);
        return ROUTE_TRIVIAL;
    }
    describe_problem(&p, g);
    return brisk_trsm(ELEMENT_TYPE, &p, site);
}

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_triangular(transposed_if(turns_a(g), all[AT_a]),
                                  transposed_if(g->side == SIDE_RIGHT, all[AT_b]));
}

#include "interface/entry/entries.h"
