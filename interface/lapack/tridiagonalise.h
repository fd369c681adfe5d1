/* sytrd and hetrd, once their files have defined ROUTINE. */
#include "interface/lapack/orthogonal.h"

#define NAMES (ORTHOGONAL_NAMES | SIGNS_BY_REFLECTORS)
#define FLOPS (4 * n * n * n / 3)
// clang-format off
#define ARGUMENTS(X) \
    X(UPLO, uplo) X(SIZE, n) X(UPDATED, a, n, n, half_of_flags(uplo, true)) X(LEADING, lda, a) \
    X(REAL_OUTPUT, d, n, 1) X(REAL_OUTPUT, e, larger(n - 1, 0), 1) X(OUTPUT, tau, larger(n - 1, 0), 1) \
    X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, 1) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE tridiagonalise_problem problem_of(const call *g) {
    return (tridiagonalise_problem){
        matrix_of(g->a, g->n, g->n, g->lda), g->uplo == UPLO_LOWER, {g->d, g->e, g->n}, g->tau};
}

/* It is real and tridiagonal as it is. */
INLINE ptrdiff_t of_reduced(const tridiagonalise_problem *p) {
    element_store(p->a.data, element_of(real_at(p->a.data), 0));
    copy_real(p->t.d, p->a.data);
    if (p->t.n == 2) {
        copy_real(p->t.d + REAL_BYTES, address_in(p->a, 1, 1));
        copy_real(p->t.e, address_in(p->a, p->is_lower, !p->is_lower));
        element_store(p->tau, element_of(0, 0));
    }
    return 0;
}

#define MAY_BE_SHORT(g) ((g)->n == 1 || (!IS_COMPLEX && (g)->n == 2))
#define IF_SMALL(type, p) of_reduced(p)
#define DRIVER brisk_run_tridiagonalise
#include "interface/lapack/run.h"

INLINE verdict judge(__attribute__((unused)) const call *g, const evidence *all) {
    return brisk_judge_tridiagonal(&all[AT_a], &all[AT_d], &all[AT_e], &all[AT_tau], &all[AT_info]);
}
