/* P A = L U */
#include "interface/lapack/matrices.h"

#define ROUTINE getrf
#define NAMES (LAPACK_NAMES | IN_NUMPY)
#define FLOPS (m < n ? m * m * (n - m / 3) : n * n * (m - n / 3))
// clang-format off
#define ARGUMENTS(X) \
    X(SIZE, m) X(SIZE, n) X(UPDATED, a, m, n) X(LEADING, lda, a) X(PIVOTS, ipiv, smaller(m, n), 1) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE lu_problem problem_of(const call *g) {
    return (lu_problem){.a = matrix_of(g->a, g->m, g->n, g->lda), .pivots = {g->ipiv, g->is_wide}};
}

#define IF_SMALL lu_if_small
#define DRIVER brisk_run_lu
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    (void)g;
    return brisk_judge_lu(all[AT_a], all[AT_ipiv], all[AT_info]);
}

#include "interface/entry/entries.h"
