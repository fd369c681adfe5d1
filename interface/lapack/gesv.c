/* P A = L U, and B becomes the X for which A X = B */
#include "driver/lapack/lu.h"

#define ROUTINE gesv
#define NAMES LAPACK_NAMES
#define FLOPS (2 * n * n * (n / 3 + nrhs))
// clang-format off
#define ARGUMENTS(X) \
    X(SIZE, n) X(SIZE, nrhs) X(UPDATED, a, n, n) X(LEADING, lda, a) X(PIVOTS, ipiv, n, 1) \
    X(UPDATED, b, n, nrhs) X(LEADING, ldb, b) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE lu_problem problem_of(const call *g) {
    return (lu_problem){.a = {g->a, g->n, g->n, ELEMENT_BYTES, g->lda * ELEMENT_BYTES},
                        .b = {g->b, g->n, g->nrhs, ELEMENT_BYTES, g->ldb * ELEMENT_BYTES},
                        .pivots = g->ipiv,
                        .has_wide_pivots = g->is_wide};
}

#include "interface/lapack/run_lu.h"

INLINE verdict judge(const call *g, const evidence *all) {
    (void)g;
    const verdict factors = brisk_judge_lu(all[AT_a], all[AT_ipiv], all[AT_info]);
    return factors.kind == AGREES ? brisk_judge_solution(all[AT_a], all[AT_b], all[AT_info]) : factors;
}

#include "interface/entry/entries.h"
