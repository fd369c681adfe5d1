/* The rows of syev, heev, syevd and heevd, once their files have defined ROUTINE, DRIVER and WORKSPACE(X). */
#include "interface/lapack/orthogonal.h"

#define NAMES (ORTHOGONAL_NAMES | SIGNS_BY_ROTATIONS | IN_NUMPY)
#define FLOPS ((jobz == JOB_VECTORS ? 9 : 4.0 / 3) * n * n * n + 30 * n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(JOB, jobz) X(UPLO, uplo) X(SIZE, n) \
    X(UPDATED, a, n, n, jobz == JOB_VECTORS ? 0 : half_of_flags(uplo, true) | PART_SPOILED) X(LEADING, lda, a) \
    X(REAL_OUTPUT, w, n, 1) WORKSPACE(X) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE eigen_problem problem_of(const call *g) {
    return (eigen_problem){matrix_of(g->a, g->n, g->n, g->lda), g->uplo == UPLO_LOWER, g->jobz == JOB_VECTORS,
                           g->w};
}

INLINE ptrdiff_t of_one_entry(const eigen_problem *p) {
    copy_real(p->values, p->a.data);
    if (p->has_vectors)
        element_store(p->a.data, element_of(1, 0));
    return 0;
}

#define MAY_BE_SHORT(g) ((g)->n == 1)
#define IF_SMALL(type, p) of_one_entry(p)
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_eigen(&all[AT_a], half_of_flags(g->uplo, true), &all[AT_w], &all[AT_info]);
}
