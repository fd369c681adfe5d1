/* Estimates the reciprocal of a triangle's condition number */
#include "interface/lapack/matrices.h"

#define ROUTINE trcon
#define NAMES (LAPACK_NAMES | NEVER_BRIEF)
#define FLOPS (5 * n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(NORM, norm) X(UPLO, uplo) X(DIAG, diag) X(SIZE, n) \
    X(INPUT, a, n, n, part_of_flags(uplo, diag)) X(LEADING, lda, a) \
    X(REAL_OUTPUT, rcond, 1, 1) X(WORK, work, (IS_COMPLEX ? 2 : 3) * n, 1) X(WORK, scratch, 2 * n, 1) \
    X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE condition_problem problem_of(const call *g) {
    const factored_matrix f =
        triangular_factors(matrix_of(g->a, g->n, g->n, g->lda), g->uplo == UPLO_LOWER, g->diag == DIAG_UNIT);
    return (condition_problem){changed_factors(f, g->norm == NORM_ONE ? 0 : FACTOR_ADJOINT), NULL, g->work,
                               g->rcond};
}

#include "interface/lapack/condition.h"

#include "interface/entry/entries.h"
