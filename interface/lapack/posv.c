/* A = L L' or U' U, and B becomes the X for which A X = B */
#include "interface/lapack/matrices.h"

#define ROUTINE posv
#define NAMES LAPACK_NAMES
#define FLOPS (n * n * (n / 3 + 2 * nrhs))
// clang-format off
#define ARGUMENTS(X) \
    X(UPLO, uplo) X(SIZE, n) X(SIZE, nrhs) X(UPDATED, a, n, n, half_of_flags(uplo, IS_COMPLEX)) \
    X(LEADING, lda, a) X(UPDATED, b, n, nrhs) X(LEADING, ldb, b) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE cholesky_problem problem_of(const call *g) {
    return (cholesky_problem){.a = matrix_of(g->a, g->n, g->n, g->lda),
                              .b = matrix_of(g->b, g->n, g->nrhs, g->ldb),
                              .is_lower = g->uplo == UPLO_LOWER};
}

#define IF_SMALL cholesky_if_small
#define DRIVER brisk_run_cholesky
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    const verdict factor = brisk_judge_cholesky(&all[AT_a], &all[AT_info]);
    const cholesky_problem p = problem_of(g);
    return factor.kind == AGREES ? brisk_judge_solution(cholesky_factors(p.a, p.is_lower), &all[AT_a], NULL,
                                                        &all[AT_b], &all[AT_info])
                                 : factor;
}

#include "interface/entry/entries.h"
