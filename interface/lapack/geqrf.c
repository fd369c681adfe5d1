/* A = Q R */
#include "interface/lapack/orthogonal.h"

#define ROUTINE geqrf
#define NAMES (ORTHOGONAL_NAMES | SIGNS_BY_REFLECTORS | IN_NUMPY)
#define FLOPS (m > n ? 2 * n * n * (m - n / 3) : 2 * m * m * (n - m / 3))
// clang-format off
#define ARGUMENTS(X) \
    X(SIZE, m) X(SIZE, n) X(UPDATED, a, m, n) X(LEADING, lda, a) X(OUTPUT, tau, smaller(m, n), 1) \
    X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, larger(n, 1)) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE qr_problem problem_of(const call *g) {
    return (qr_problem){.a = matrix_of(g->a, g->m, g->n, g->lda), .tau = g->tau};
}

/* One row is its own R, unless its first entry must be made real. */
INLINE ptrdiff_t of_one_row(const qr_problem *p) {
    if (element_im(element_at(p->a.data)) != 0)
        return DECLINED;
    element_store(p->tau, element_of(0, 0));
    return 0;
}

#define MAY_BE_SHORT(g) ((g)->m == 1 && (g)->n > 0)
#define IF_SMALL(type, p) of_one_row(p)
#define DRIVER brisk_run_qr
#include "interface/lapack/run.h"

INLINE verdict judge(__attribute__((unused)) const call *g, const evidence *all) {
    return brisk_judge_qr(&all[AT_a], &all[AT_tau], &all[AT_info]);
}

#include "interface/entry/entries.h"
