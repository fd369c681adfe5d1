/* ormqr and unmqr, once their files have defined ROUTINE. */
#include "interface/lapack/orthogonal.h"

#define NAMES ORTHOGONAL_NAMES
#define ORDER (side == SIDE_LEFT ? m : n)
#define FLOPS (2 * k * (side == SIDE_LEFT ? n * (2 * m - k) : m * (2 * n - k)))
// clang-format off
#define ARGUMENTS(X) \
    X(SIDE, side) ADJOINT_FLAG(X, trans) X(SIZE, m) X(SIZE, n) X(SIZE, k, k > ORDER) \
    X(INPUT, a, ORDER, k, PART_LOWER | PART_WITHOUT_DIAGONAL) X(LEADING, lda, a) X(INPUT, tau, k, 1) \
    X(UPDATED, c, m, n) X(LEADING, ldc, c) \
    X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, larger(side == SIDE_LEFT ? n : m, 1)) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE apply_q_problem problem_of(const call *g) {
    const bool is_from_right = g->side == SIDE_RIGHT;
    return (apply_q_problem){
        .q = {matrix_of(g->a, is_from_right ? g->n : g->m, g->k, g->lda), g->tau, ELEMENT_BYTES},
        .c = matrix_of(g->c, g->m, g->n, g->ldc),
        .is_from_right = is_from_right,
        .is_adjoint = g->trans,
        .work = g->work};
}

#define DRIVER brisk_run_apply_q
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_reflected(&all[AT_c], g->k, g->side == SIDE_RIGHT ? GIVEN_ROWS : GIVEN_COLUMNS,
                                 &all[AT_info]);
}
