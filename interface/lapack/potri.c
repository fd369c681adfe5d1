/* The factor from potrf becomes that triangle of the inverse of its matrix */
#include "interface/lapack/matrices.h"

#define ROUTINE potri
#define NAMES LAPACK_NAMES
#define FLOPS (2 * n * n * n / 3)
// clang-format off
#define ARGUMENTS(X) \
    X(UPLO, uplo) X(SIZE, n) X(UPDATED, a, n, n, half_of_flags(uplo, IS_COMPLEX)) X(LEADING, lda, a) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE inverse_problem problem_of(const call *g) {
    return (inverse_problem){
        .a = matrix_of(g->a, g->n, g->n, g->lda), .job = INVERT_CHOLESKY, .is_lower = g->uplo == UPLO_LOWER};
}

#define EARLY_INFO(g) info_of_diagonal((g)->a, (g)->n, (g)->lda)
#define IF_SMALL inverse_if_small
#define DRIVER brisk_run_inverse
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    const inverse_problem p = problem_of(g);
    return brisk_judge_inverse(cholesky_factors(p.a, p.is_lower), &all[AT_a], NULL, &all[AT_info]);
}

#include "interface/entry/entries.h"
