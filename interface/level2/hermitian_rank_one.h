/* What syr and her share: A += alpha x conj(x)'. */
#include "driver/level2/level2.h"

#define NAMES BLAS_NAMES
#define TUNED_AS TUNED_SYR
#define FLOPS (n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(CBLAS_LAYOUT, layout) X(UPLO, uplo) X(SIZE, n) X(REAL_SCALAR, alpha) \
    X(INPUT, x, n, 1) X(INCREMENT, incx, x) X(UPDATED, a, n, n, half_of_flags(uplo, true)) X(LEADING, lda, a)
// clang-format on
#include "interface/entry/call.h"

/* A row-major triangle is the other one of the transpose, which is the conjugate. */
INLINE call as_column_major(call g) {
    g.uplo = g.layout == ROW_MAJOR ? opposite(g.uplo) : g.uplo;
    return g;
}

INLINE bool has_product(const call *g) { return real_at(g->alpha) != 0; }

INLINE void describe_rest(half_problem *p, const call *g) {
    read_scalar_as(true, &p->alpha, g->alpha);
    p->conjugates_a = IS_COMPLEX && g->layout == ROW_MAJOR;
}

INLINE verdict judge(const call *g, const evidence *all) {
    const scalar alpha = scalar_of(real_at(g->alpha));
    return brisk_judge_product(&alpha, all[AT_x], transposed_if(true, all[AT_x]), NULL, all[AT_a]);
}

#include "interface/level2/half.h"
