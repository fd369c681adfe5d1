/* P A = L U, and B becomes the X for which A X = B */
#include "interface/lapack/matrices.h"

#define ROUTINE gesv
#define NAMES (LAPACK_NAMES | IN_NUMPY)
#define FLOPS (2 * n * n * (n / 3 + nrhs))
// clang-format off
#define ARGUMENTS(X) \
    X(SIZE, n) X(SIZE, nrhs) X(UPDATED, a, n, n) X(LEADING, lda, a) X(PIVOTS, ipiv, n, 1) \
    X(UPDATED, b, n, nrhs) X(LEADING, ldb, b) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE lu_problem problem_of(const call *g) {
    return (lu_problem){.a = matrix_of(g->a, g->n, g->n, g->lda),
                        .b = matrix_of(g->b, g->n, g->nrhs, g->ldb),
                        .pivots = {g->ipiv, g->is_wide}};
}

#define IF_SMALL lu_if_small
#define DRIVER brisk_run_lu
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    const verdict factors = brisk_judge_lu(all[AT_a], all[AT_ipiv], all[AT_info]);
    const lu_problem p = problem_of(g);
    return factors.kind == AGREES ? brisk_judge_solution(lu_factors(p.a, p.pivots), &all[AT_a], &all[AT_ipiv],
                                                         &all[AT_b], &all[AT_info])
                                  : factors;
}

#include "interface/entry/entries.h"
