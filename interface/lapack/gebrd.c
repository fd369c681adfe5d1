/* A = Q B P', where B is real and bidiagonal */
#include "interface/lapack/orthogonal.h"

#define ROUTINE gebrd
#define NAMES (ORTHOGONAL_NAMES | SIGNS_BY_REFLECTORS)
#define FLOPS (m > n ? 4 * n * n * (m - n / 3) : 4 * m * m * (n - m / 3))
// clang-format off
#define ARGUMENTS(X) \
    X(SIZE, m) X(SIZE, n) X(UPDATED, a, m, n) X(LEADING, lda, a) X(REAL_OUTPUT, d, smaller(m, n), 1) \
    X(REAL_OUTPUT, e, larger(smaller(m, n) - 1, 0), 1) X(OUTPUT, tauq, smaller(m, n), 1) \
    X(OUTPUT, taup, smaller(m, n), 1) X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, larger(larger(m, n), 1)) \
    X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE bidiagonalise_problem problem_of(const call *g) {
    return (bidiagonalise_problem){
        matrix_of(g->a, g->m, g->n, g->lda), {g->d, g->e, smaller(g->m, g->n)}, g->tauq, g->taup};
}

/* One real entry is its own B. */
INLINE ptrdiff_t of_one_entry(const call *g) {
    if (g->m != 1 || g->n != 1 || element_im(element_at(g->a)) != 0)
        return DECLINED;
    copy_real(g->d, g->a);
    element_store(g->tauq, element_of(0, 0));
    element_store(g->taup, element_of(0, 0));
    return 0;
}

#define EARLY_INFO of_one_entry
#define DRIVER brisk_run_bidiagonalise
#include "interface/lapack/run.h"

INLINE verdict judge(__attribute__((unused)) const call *g, const evidence *all) {
    return brisk_judge_bidiagonal(&all[AT_a], &all[AT_d], &all[AT_e], &all[AT_tauq], &all[AT_taup],
                                  &all[AT_info]);
}

#include "interface/entry/entries.h"
