/* Estimates the reciprocal of a matrix's condition number, given its norm and the factor from potrf */
#include "interface/lapack/matrices.h"

#define ROUTINE pocon
#define NAMES (LAPACK_NAMES | NEVER_BRIEF)
#define FLOPS (10 * n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(UPLO, uplo) X(SIZE, n) X(INPUT, a, n, n, part_of_flags(uplo, DIAG_STORED)) X(LEADING, lda, a) \
    X(GIVEN_NORM, anorm) \
    X(REAL_OUTPUT, rcond, 1, 1) X(WORK, work, (IS_COMPLEX ? 2 : 3) * n, 1) X(WORK, scratch, 2 * n, 1) \
    X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE condition_problem problem_of(const call *g) {
    return (condition_problem){cholesky_factors(matrix_of(g->a, g->n, g->n, g->lda), g->uplo == UPLO_LOWER),
                               g->anorm, g->work, g->rcond};
}

#include "interface/lapack/condition.h"

#include "interface/entry/entries.h"
