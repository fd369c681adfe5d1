/* B becomes the X for which A X = B, given the factor from potrf */
#include "interface/lapack/matrices.h"

#define ROUTINE potrs
#define NAMES LAPACK_NAMES
#define FLOPS (2 * n * n * nrhs)
// clang-format off
#define ARGUMENTS(X) \
    X(UPLO, uplo) X(SIZE, n) X(SIZE, nrhs) X(INPUT, a, n, n, part_of_flags(uplo, DIAG_STORED)) \
    X(LEADING, lda, a) X(UPDATED, b, n, nrhs) X(LEADING, ldb, b) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE solve_problem problem_of(const call *g) {
    return (solve_problem){cholesky_factors(matrix_of(g->a, g->n, g->n, g->lda), g->uplo == UPLO_LOWER),
                           matrix_of(g->b, g->n, g->nrhs, g->ldb)};
}

#define IF_SMALL solve_if_small
#define DRIVER brisk_run_solve
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_solution(problem_of(g).factors, &all[AT_a], NULL, &all[AT_b], &all[AT_info]);
}

#include "interface/entry/entries.h"
