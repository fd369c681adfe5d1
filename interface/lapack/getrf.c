/* P A = L U */
#include "driver/lapack/lu.h"

#define ROUTINE getrf
#define NAMES LAPACK_NAMES
#define FLOPS (m < n ? m * m * (n - m / 3) : n * n * (m - n / 3))
// clang-format off
#define ARGUMENTS(X) \
    X(SIZE, m) X(SIZE, n) X(UPDATED, a, m, n) X(LEADING, lda, a) X(PIVOTS, ipiv, smaller(m, n), 1) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE lu_problem problem_of(const call *g) {
    return (lu_problem){.a = {g->a, g->m, g->n, ELEMENT_BYTES, g->lda * ELEMENT_BYTES},
                        .pivots = g->ipiv,
                        .has_wide_pivots = g->is_wide};
}

#include "interface/lapack/run_lu.h"

INLINE verdict judge(const call *g, const evidence *all) {
    (void)g;
    return brisk_judge_lu(all[AT_a], all[AT_ipiv], all[AT_info]);
}

#include "interface/entry/entries.h"
