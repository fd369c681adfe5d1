/* A = L L' or U' U, where ' also conjugates */
#include "interface/lapack/matrices.h"

#define ROUTINE potrf
#define NAMES (LAPACK_NAMES | IN_NUMPY)
#define FLOPS (n * n * n / 3)
// clang-format off
#define ARGUMENTS(X) \
    X(UPLO, uplo) X(SIZE, n) X(UPDATED, a, n, n, half_of_flags(uplo, IS_COMPLEX)) X(LEADING, lda, a) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE cholesky_problem problem_of(const call *g) {
    return (cholesky_problem){.a = matrix_of(g->a, g->n, g->n, g->lda), .is_lower = g->uplo == UPLO_LOWER};
}

#define IF_SMALL cholesky_if_small
#define DRIVER brisk_run_cholesky
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    (void)g;
    return brisk_judge_cholesky(&all[AT_a], &all[AT_info]);
}

#include "interface/entry/entries.h"
