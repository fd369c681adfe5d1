/* What syr2 and her2 share: A += alpha x conj(y)' + conj(alpha) y conj(x)'. */
#include "driver/level2/level2.h"

#define NAMES BLAS_NAMES
#define TUNED_AS TUNED_SYR2
#define FLOPS (2 * n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(CBLAS_LAYOUT, layout) X(UPLO, uplo) X(SIZE, n) X(SCALAR, alpha) \
    X(INPUT, x, n, 1) X(INCREMENT, incx, x) X(INPUT, y, n, 1) X(INCREMENT, incy, y) \
    X(UPDATED, a, n, n, half_of_flags(uplo, true)) X(LEADING, lda, a)
// clang-format on
#include "interface/entry/call.h"

/* A row-major triangle is the other one of the transpose, which is the conjugate. OpenBLAS numbers a bad
   increment as if complex vectors had changed places. They can, if alpha is conjugated. */
INLINE call as_column_major(call g) {
    g.uplo = g.layout == ROW_MAJOR ? opposite(g.uplo) : g.uplo;
    if (IS_COMPLEX && g.layout == ROW_MAJOR) {
        EXCHANGE(g.x, g.y);
        EXCHANGE(g.incx, g.incy);
    }
    return g;
}

INLINE bool has_product(const call *g) { return !is_zero_at(g->alpha); }

INLINE void describe_rest(half_problem *p, const call *g) {
    p->y = start_of_vector(g->y, g->n, g->incy);
    p->y_step = g->incy * ELEMENT_BYTES;
    read_scalar(&p->alpha, g->alpha);
    p->conjugates_a = IS_COMPLEX && g->layout == ROW_MAJOR;
    if (p->conjugates_a)
        REALS_OF(p->alpha)[1] *= -1;
}

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_two_products(g->alpha, all[AT_x], transposed_if(true, all[AT_y]), NULL, all[AT_a]);
}

#include "interface/level2/half.h"
