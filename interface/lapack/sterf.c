/* The eigenvalues of a symmetric tridiagonal matrix */
/* Built for: real types. */
#include "interface/lapack/orthogonal.h"

#define ROUTINE sterf
#define NAMES ORTHOGONAL_NAMES
#define FLOPS (30 * n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(SIZE, n) X(REAL_UPDATED, d, n, 1) X(REAL_UPDATED, e, larger(n - 1, 0), 1, PART_SPOILED) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE tridiagonal_eigen_problem problem_of(const call *g) {
    return (tridiagonal_eigen_problem){.t = {g->d, g->e, g->n}};
}

/* Values alone need no room. */
#define MAY_BE_SHORT(g) is_small_call(ELEMENT_TYPE, (g)->n, 1)
#define IF_SMALL(type, p) ((p)->t.n == 1 ? 0 : kernels_of(type)->tridiagonal_eigen(p, NULL))
#define DRIVER brisk_run_tridiagonal_eigen
#include "interface/lapack/run.h"

INLINE verdict judge(__attribute__((unused)) const call *g, const evidence *all) {
    return brisk_judge_tridiagonal_eigen(&all[AT_d], &all[AT_e], &(evidence){0}, false, &all[AT_info]);
}

#include "interface/entry/entries.h"
