/* The factors from getrf become the inverse of their matrix */
#include "interface/lapack/matrices.h"

#define ROUTINE getri
#define NAMES LAPACK_NAMES
#define FLOPS (4 * n * n * n / 3)
// clang-format off
#define ARGUMENTS(X) \
    X(SIZE, n) X(UPDATED, a, n, n) X(LEADING, lda, a) X(GIVEN_PIVOTS, ipiv, n, 1) \
    X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, larger(n, 1)) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE inverse_problem problem_of(const call *g) {
    return (inverse_problem){.a = matrix_of(g->a, g->n, g->n, g->lda),
                             .pivots = {g->ipiv, g->is_wide},
                             .work = g->work,
                             .work_length = g->lwork,
                             .job = INVERT_LU};
}

/* The workspace is left with its best length. */
enum { BLOCK_COLS = 64 };
#define FINISH(g) element_store((g)->work, element_of((real)larger(BLOCK_COLS *(g)->n, 1), 0))
#define EARLY_INFO(g) info_of_diagonal((g)->a, (g)->n, (g)->lda)
#define IF_SMALL inverse_if_small
#define DRIVER brisk_run_inverse
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    const inverse_problem p = problem_of(g);
    return brisk_judge_inverse(lu_factors(p.a, p.pivots), &all[AT_a], &all[AT_ipiv], &all[AT_info]);
}

#include "interface/entry/entries.h"
