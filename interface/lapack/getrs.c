/* B becomes the X for which op(A) X = B, given the factors from getrf */
#include "interface/lapack/matrices.h"

#define ROUTINE getrs
#define NAMES LAPACK_NAMES
#define FLOPS (2 * n * n * nrhs)
// clang-format off
#define ARGUMENTS(X) \
    X(OP, trans) X(SIZE, n) X(SIZE, nrhs) X(INPUT, a, n, n) X(LEADING, lda, a) X(GIVEN_PIVOTS, ipiv, n, 1) \
    X(UPDATED, b, n, nrhs) X(LEADING, ldb, b) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE solve_problem problem_of(const call *g) {
    const factored_matrix f =
        lu_factors(matrix_of(g->a, g->n, g->n, g->lda), (pivot_list){g->ipiv, g->is_wide});
    return (solve_problem){with_op(g->trans, f), matrix_of(g->b, g->n, g->nrhs, g->ldb)};
}

#define IF_SMALL solve_if_small
#define DRIVER brisk_run_solve
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_solution(problem_of(g).factors, &all[AT_a], &all[AT_ipiv], &all[AT_b], &all[AT_info]);
}

#include "interface/entry/entries.h"
