/* ormtr and unmtr, once their files have defined ROUTINE. */
#include "interface/lapack/orthogonal.h"

#define NAMES ORTHOGONAL_NAMES
#define ORDER (side == SIDE_LEFT ? m : n)
#define FLOPS (2 * m * n * ORDER)
// clang-format off
#define ARGUMENTS(X) \
    X(SIDE, side) X(UPLO, uplo) ADJOINT_FLAG(X, trans) X(SIZE, m) X(SIZE, n) \
    X(INPUT, a, ORDER, ORDER, part_of_flags(uplo, DIAG_UNIT)) X(LEADING, lda, a) \
    X(INPUT, tau, larger(ORDER - 1, 0), 1) X(UPDATED, c, m, n) X(LEADING, ldc, c) \
    X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, larger(side == SIDE_LEFT ? n : m, 1)) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

/* Q leaves the first row alone. For an upper triangle all that is mirrored. */
INLINE apply_q_problem problem_of(const call *g) {
    const bool is_from_right = g->side == SIDE_RIGHT;
    const ptrdiff_t count = (is_from_right ? g->n : g->m) - 1;
    if (count <= 0)
        return (apply_q_problem){0};
    matrix_view a = matrix_of(g->a, count + 1, count + 1, g->lda), c = matrix_of(g->c, g->m, g->n, g->ldc),
                tau = matrix_of(g->tau, count, 1, count);
    c = is_from_right ? transpose_of(c) : c;
    if (g->uplo == UPLO_UPPER)
        a = mirror_of(a), tau = mirror_of(tau), c = upside_down(c);
    c = submatrix_of(c, 1, 0, count, c.cols);
    return (apply_q_problem){.q = {submatrix_of(a, 1, 0, count, count), tau.data, tau.down},
                             .c = is_from_right ? transpose_of(c) : c,
                             .is_from_right = is_from_right,
                             .is_adjoint = g->trans,
                             .work = g->work};
}

#define EARLY_INFO(g) (((g)->side == SIDE_RIGHT ? (g)->n : (g)->m) <= 1 ? 0 : DECLINED)
#define DRIVER brisk_run_apply_q
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    const bool is_from_right = g->side == SIDE_RIGHT;
    return brisk_judge_reflected(&all[AT_c], is_from_right ? g->n : g->m,
                                 is_from_right ? GIVEN_ROWS : GIVEN_COLUMNS, &all[AT_info]);
}
