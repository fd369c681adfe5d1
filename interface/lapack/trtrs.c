/* B becomes the X for which op(A) X = B, unless the triangle A is singular */
#include "interface/lapack/matrices.h"

#define ROUTINE trtrs
#define NAMES LAPACK_NAMES
#define FLOPS (n * n * nrhs)
// clang-format off
#define ARGUMENTS(X) \
    X(UPLO, uplo) X(OP, trans) X(DIAG, diag) X(SIZE, n) X(SIZE, nrhs) \
    X(INPUT, a, n, n, part_of_flags(uplo, diag)) X(LEADING, lda, a) \
    X(UPDATED, b, n, nrhs) X(LEADING, ldb, b) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE solve_problem problem_of(const call *g) {
    const factored_matrix f =
        triangular_factors(matrix_of(g->a, g->n, g->n, g->lda), g->uplo == UPLO_LOWER, g->diag == DIAG_UNIT);
    return (solve_problem){with_op(g->trans, f), matrix_of(g->b, g->n, g->nrhs, g->ldb)};
}

#define EARLY_INFO(g) info_of_diagonal((g)->a, (g)->diag == DIAG_UNIT ? 0 : (g)->n, (g)->lda)
#define IF_SMALL solve_if_small
#define DRIVER brisk_run_solve
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_solution(problem_of(g).factors, &all[AT_a], NULL, &all[AT_b], &all[AT_info]);
}

#include "interface/entry/entries.h"
