/* Least squares, for a matrix of full rank */
#include "interface/lapack/orthogonal.h"

#define ROUTINE gels
#define NAMES (ORTHOGONAL_NAMES | SIGNS_BY_REFLECTORS)
#define FLOPS (2 * m * n * ((m < n ? m : n) + 2 * nrhs))
// clang-format off
#define ARGUMENTS(X) \
    ADJOINT_FLAG(X, trans) X(SIZE, m) X(SIZE, n) X(SIZE, nrhs) X(UPDATED, a, m, n, PART_SPOILED) X(LEADING, lda, a) \
    X(UPDATED, b, larger(m, n), nrhs) X(LEADING, ldb, b) X(WORK, work, 1, 1) \
    X(WORK_SIZE, lwork, work, larger(smaller(m, n) + larger(smaller(m, n), nrhs), 1)) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE least_squares_problem problem_of(const call *g) {
    return (least_squares_problem){matrix_of(g->a, g->m, g->n, g->lda),
                                   matrix_of(g->b, larger(g->m, g->n), g->nrhs, g->ldb), g->work, g->trans};
}

#define DRIVER brisk_run_least_squares
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_least_squares(&all[AT_a], g->trans, &all[AT_b], &all[AT_info]);
}

#include "interface/entry/entries.h"
