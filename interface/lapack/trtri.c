/* A triangle becomes its inverse, unless it is singular */
#include "interface/lapack/matrices.h"

#define ROUTINE trtri
#define NAMES LAPACK_NAMES
#define FLOPS (n * n * n / 3)
// clang-format off
#define ARGUMENTS(X) \
    X(UPLO, uplo) X(DIAG, diag) X(SIZE, n) X(UPDATED, a, n, n, part_of_flags(uplo, diag)) \
    X(LEADING, lda, a) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE inverse_problem problem_of(const call *g) {
    return (inverse_problem){.a = matrix_of(g->a, g->n, g->n, g->lda),
                             .job = INVERT_TRIANGLE,
                             .is_lower = g->uplo == UPLO_LOWER,
                             .has_unit_diagonal = g->diag == DIAG_UNIT};
}

#define EARLY_INFO(g) info_of_diagonal((g)->a, (g)->diag == DIAG_UNIT ? 0 : (g)->n, (g)->lda)
#define IF_SMALL inverse_if_small
#define DRIVER brisk_run_inverse
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    const inverse_problem p = problem_of(g);
    return brisk_judge_inverse(triangular_factors(p.a, p.is_lower, p.has_unit_diagonal), &all[AT_a], NULL,
                               &all[AT_info]);
}

#include "interface/entry/entries.h"
