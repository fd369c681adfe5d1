/* What ger, geru and gerc share: A += alpha x y', where the including file says whether y is CONJUGATED. */
#include "driver/level2/level2.h"

#define NAMES BLAS_NAMES
#define FLOPS (2 * m * n)
// clang-format off
#define ARGUMENTS(X) \
    X(CBLAS_LAYOUT, layout) X(SIZE, m) X(SIZE, n) X(SCALAR, alpha) \
    X(INPUT, x, m, 1) X(INCREMENT, incx, x) X(INPUT, y, n, 1) X(INCREMENT, incy, y) \
    X(UPDATED, a, m, n) X(LEADING, lda, a)
// clang-format on
#include "interface/entry/call.h"

INLINE call as_column_major(call g) {
    if (g.layout == ROW_MAJOR) {
        EXCHANGE(g.m, g.n);
        EXCHANGE(g.x, g.y);
        EXCHANGE(g.incx, g.incy);
    }
    return g;
}

INLINE void describe_problem(ger_problem *p, const call *g) {
    p->a = (matrix_view){g->a, g->m, g->n, ELEMENT_BYTES, g->lda * ELEMENT_BYTES};
    p->x = start_of_vector(g->x, g->m, g->incx);
    p->y = start_of_vector(g->y, g->n, g->incy);
    p->x_step = g->incx * ELEMENT_BYTES;
    p->y_step = g->incy * ELEMENT_BYTES;
    read_scalar(&p->alpha, g->alpha);
    p->conjugates_x = CONJUGATED && g->layout == ROW_MAJOR;
    p->conjugates_y = CONJUGATED && g->layout != ROW_MAJOR;
}

INLINE bool ran_small(const call *g) {
    ger_problem p;
    if (!LIKELY(is_direct_call(ELEMENT_TYPE, g->m, g->n) && !is_zero_at(g->alpha)))
        return false;
    describe_problem(&p, g);
    brisk_active_kernels->of[ELEMENT_TYPE].ger(&p);
    return true;
}

INLINE route_id run(const call *g, call_site *site) {
    ger_problem p;
    if (g->m == 0 || g->n == 0 || is_zero_at(g->alpha))
        return ROUTE_TRIVIAL;
    describe_problem(&p, g);
    return brisk_ger(ELEMENT_TYPE, &p, site);
}

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_product(g->alpha, all[AT_x], transposed_if(true, all[AT_y]), NULL, all[AT_a]);
}
