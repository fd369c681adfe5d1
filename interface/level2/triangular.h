/* What trmv and trsv share. The including file gives TUNED_AS. */
#include "driver/level2/level2.h"

#define NAMES BLAS_NAMES
#define FLOPS (n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(CBLAS_LAYOUT, layout) X(UPLO, uplo) X(OP, trans) X(DIAG, diag) X(SIZE, n) \
    X(INPUT, a, n, n, part_of_flags(uplo, diag)) X(LEADING, lda, a) X(UPDATED, x, n, 1) X(INCREMENT, incx, x)
// clang-format on
#include "interface/entry/call.h"

INLINE call as_column_major(call g) {
    if (g.layout == ROW_MAJOR) {
        g.uplo = opposite(g.uplo);
        g.trans = opposite(g.trans);
    }
    return g;
}

INLINE bool has_product(__attribute__((unused)) const call *g) { return true; }

INLINE void describe_rest(half_problem *p, const call *g) {
    p->y = p->x;
    p->y_step = p->x_step;
    p->transposes = transposes(g->trans);
    p->has_unit_diagonal = g->diag == DIAG_UNIT;
    p->conjugates_a = IS_COMPLEX && conjugates(g->trans);
}

INLINE verdict judge(const call *g, const evidence *all) {
    const scalar one = scalar_of(1), zero = scalar_of(0);
    const evidence a = transposed_if(transposes(g->trans), all[AT_a]);
    return TUNED_AS == TUNED_TRSV ? brisk_judge_triangular(a, all[AT_x])
                                  : brisk_judge_product(&one, a, all[AT_x], &zero, all[AT_x]);
}

#include "interface/level2/half.h"
