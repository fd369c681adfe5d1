/* What symv and hemv share: y = alpha A x + beta y. */
#include "driver/level2/level2.h"

#define NAMES BLAS_NAMES
#define TUNED_AS TUNED_SYMV
#define FLOPS (2 * n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(CBLAS_LAYOUT, layout) X(UPLO, uplo) X(SIZE, n) X(SCALAR, alpha) \
    X(INPUT, a, n, n, half_of_flags(uplo, true)) X(LEADING, lda, a) \
    X(INPUT, x, n, 1) X(INCREMENT, incx, x) X(BETA, beta) X(UPDATED, y, n, 1) X(INCREMENT, incy, y)
// clang-format on
#include "interface/entry/call.h"

/* A row-major triangle is the other one of the transpose, which is the conjugate. */
INLINE call as_column_major(call g) {
    g.uplo = g.layout == ROW_MAJOR ? opposite(g.uplo) : g.uplo;
    return g;
}

INLINE bool has_product(const call *g) { return !is_zero_at(g->alpha); }

INLINE void describe_rest(half_problem *p, const call *g) {
    p->y = start_of_vector(g->y, g->n, g->incy);
    p->y_step = g->incy * ELEMENT_BYTES;
    read_scalar(&p->alpha, g->alpha);
    read_scalar(&p->beta, g->beta);
    p->conjugates_a = IS_COMPLEX && g->layout == ROW_MAJOR;
}

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_product(g->alpha, all[AT_a], all[AT_x], g->beta, all[AT_y]);
}

#include "interface/level2/half.h"
