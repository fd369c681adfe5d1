/* orgqr and ungqr, once their files have defined ROUTINE. */
#include "interface/lapack/orthogonal.h"

#define NAMES ORTHOGONAL_NAMES
#define FLOPS (4 * m * n * k - 2 * (m + n) * k * k + 4 * k * k * k / 3 + m * n)
// clang-format off
#define ARGUMENTS(X) \
    X(SIZE, m) X(SIZE, n, n > m) X(SIZE, k, k > n) X(UPDATED, a, m, n) X(LEADING, lda, a) X(INPUT, tau, k, 1) \
    X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, larger(n, 1)) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE form_q_problem problem_of(const call *g) {
    return (form_q_problem){.a = matrix_of(g->a, g->m, g->n, g->lda), .tau = g->tau, .count = g->k};
}

#define DRIVER brisk_run_form_q
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_reflected(&all[AT_a], g->k, UNIT_COLUMNS, &all[AT_info]);
}
