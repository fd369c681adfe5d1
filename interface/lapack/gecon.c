/* Estimates the reciprocal of a matrix's condition number, given its norm and the factors from getrf */
#include "interface/lapack/matrices.h"

#define ROUTINE gecon
#define NAMES (LAPACK_NAMES | NEVER_BRIEF)
#define FLOPS (10 * n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(NORM, norm) X(SIZE, n) X(INPUT, a, n, n) X(LEADING, lda, a) X(GIVEN_NORM, anorm) \
    X(REAL_OUTPUT, rcond, 1, 1) X(WORK, work, (IS_COMPLEX ? 2 : 4) * n, 1) X(WORK, scratch, 2 * n, 1) \
    X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

/* Exchanging rows changes neither norm of the inverse. */
INLINE condition_problem problem_of(const call *g) {
    const factored_matrix f = lu_factors(matrix_of(g->a, g->n, g->n, g->lda), (pivot_list){NULL, false});
    return (condition_problem){changed_factors(f, g->norm == NORM_ONE ? 0 : FACTOR_ADJOINT), g->anorm,
                               g->work, g->rcond};
}

#include "interface/lapack/condition.h"

#include "interface/entry/entries.h"
