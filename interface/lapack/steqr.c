/* The eigenvalues and eigenvectors of a symmetric tridiagonal matrix */
#include "interface/lapack/orthogonal.h"

#define ROUTINE steqr
#define NAMES (ORTHOGONAL_NAMES | SIGNS_BY_ROTATIONS)
#define ORDER_OF_Z(compz, n) ((compz) == JOB_VALUES ? 0 : (n))
#define FLOPS ((30 + 6 * ORDER_OF_Z(compz, n)) * n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(TRIDIAGONAL_JOB, compz) X(SIZE, n) X(REAL_UPDATED, d, n, 1) \
    X(REAL_UPDATED, e, larger(n - 1, 0), 1, PART_SPOILED) \
    X(UPDATED, z, ORDER_OF_Z(compz, n), ORDER_OF_Z(compz, n)) X(LEADING, ldz, z) \
    X(REAL_WORK, work, 2 * ORDER_OF_Z(compz, n), 1) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE tridiagonal_eigen_problem problem_of(const call *g) {
    return (tridiagonal_eigen_problem){{g->d, g->e, g->n},
                                       matrix_of(g->z, ORDER_OF_Z(g->compz, g->n), g->n, g->ldz),
                                       g->compz == JOB_FROM_IDENTITY};
}

INLINE ptrdiff_t of_one_entry(const tridiagonal_eigen_problem *p) {
    if (p->sets_identity)
        element_store(p->z.data, element_of(1, 0));
    return 0;
}

#define MAY_BE_SHORT(g) ((g)->n == 1)
#define IF_SMALL(type, p) of_one_entry(p)
#define DRIVER brisk_run_tridiagonal_eigen
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_tridiagonal_eigen(&all[AT_d], &all[AT_e], &all[AT_z], g->compz == JOB_FROM_IDENTITY,
                                         &all[AT_info]);
}

#include "interface/entry/entries.h"
