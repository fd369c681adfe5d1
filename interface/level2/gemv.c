/* y = alpha op(A) x + beta y */
#include "driver/level2/level2.h"

#define ROUTINE gemv
#define NAMES (BLAS_NAMES | WITH_WHEELS_CBLAS)
#define FLOPS (2 * m * n)
// clang-format off
#define ARGUMENTS(X) \
    X(CBLAS_LAYOUT, layout) X(OP, trans) X(SIZE, m) X(SIZE, n) X(SCALAR, alpha) \
    X(INPUT, a, m, n) X(LEADING, lda, a) \
    X(INPUT, x, transposes(trans) ? m : n, 1) X(INCREMENT, incx, x) X(BETA, beta) \
    X(UPDATED, y, transposes(trans) ? n : m, 1) X(INCREMENT, incy, y)
// clang-format on
#include "interface/entry/call.h"

INLINE call as_column_major(call g) {
    if (g.layout == ROW_MAJOR) {
        EXCHANGE(g.m, g.n);
        g.trans = opposite(g.trans);
    }
    return g;
}

INLINE void describe_problem(gemv_problem *p, const call *g) {
    const matrix_view a = {g->a, g->m, g->n, ELEMENT_BYTES, g->lda * ELEMENT_BYTES};
    p->a = transposes(g->trans) ? transpose_of(a) : a;
    p->x = start_of_vector(g->x, p->a.cols, g->incx);
    p->y = start_of_vector(g->y, p->a.rows, g->incy);
    p->x_step = g->incx * ELEMENT_BYTES;
    p->y_step = g->incy * ELEMENT_BYTES;
    read_scalar(&p->alpha, g->alpha);
    read_scalar(&p->beta, g->beta);
    if (IS_COMPLEX)
        p->conjugates_a = conjugates(g->trans);
}

INLINE bool ran_small(const call *g) {
    gemv_problem p;
    if (!LIKELY(is_direct_call(ELEMENT_TYPE, g->m, g->n) && !is_zero_at(g->alpha)))
        return false;
    describe_problem(&p, g);
    brisk_active_kernels->of[ELEMENT_TYPE].gemv(&p);
    return true;
}

/* An empty A leaves y alone, whatever beta is. */
INLINE route_id run(const call *g, call_site *site) {
    gemv_problem p;
    if (g->m == 0 || g->n == 0)
        return ROUTE_TRIVIAL;
    describe_problem(&p, g);
    if (!is_zero_at(g->alpha))
        return brisk_gemv(ELEMENT_TYPE, &p, site);
    scale_columns(ELEMENT_TYPE, g->beta, p.y, 1, p.a.rows, p.y_step);
    return ROUTE_TRIVIAL;
}

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_product(g->alpha, transposed_if(transposes(g->trans), all[AT_a]), all[AT_x], g->beta,
                               all[AT_y]);
}

#include "interface/entry/entries.h"
