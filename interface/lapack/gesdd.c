/* The singular value decomposition, A = U S V' */
#include "interface/lapack/orthogonal.h"

/* The columns of U, which with the sizes exchanged are the rows of V'. The job O leaves the vectors of A's
   longer side in A, and those of U for a square. */
INLINE ptrdiff_t vectors_of(unsigned job, ptrdiff_t own, ptrdiff_t other, bool is_u) {
    if (job == SVD_OVERWRITE)
        return (is_u ? own < other : own <= other) ? own : 0;
    return job == SVD_ALL ? own : job == SVD_SOME ? smaller(own, other) : 0;
}

/* What the reference accepts, which is less than it documents. */
INLINE ptrdiff_t least_work(unsigned job, ptrdiff_t m, ptrdiff_t n) {
    const ptrdiff_t less = smaller(smaller(m, n), 1 << 28), more = larger(m, n), square = less * less;
    if (less <= 0)
        return 1;
    const ptrdiff_t iterating = IS_COMPLEX ? 0 : job == JOB_VALUES ? 7 * less : 3 * square + 4 * less;
    const ptrdiff_t overwriting = job == SVD_OVERWRITE ? square : 0;
    if (!is_long_for_svd(ELEMENT_TYPE, more, less))
        return IS_COMPLEX ? 2 * less + more + overwriting : 3 * less + larger(more, iterating + overwriting);
    if (job == JOB_VALUES)
        return IS_COMPLEX ? 3 * less : iterating + less;
    return square + overwriting + larger(iterating + 3 * less, job == SVD_ALL ? less + more : 0);
}

#define ROUTINE gesdd
#define NAMES (ORTHOGONAL_NAMES | SIGNS_BY_ROTATIONS)
#define FLOPS                                                                                                \
    ((jobz == JOB_VALUES ? 4 : 12) * m * n * (jobz == SVD_ALL || m > n ? n : m) +                            \
     (jobz == SVD_ALL ? 4 * m * m * n + m * m + n * n : 0))
#define U_COLS vectors_of(jobz, m, n, true)
#define V_ROWS vectors_of(jobz, n, m, false)
// clang-format off
#define ARGUMENTS(X) \
    X(SVD_JOB, jobz) X(SIZE, m) X(SIZE, n) X(UPDATED, a, m, n, jobz == SVD_OVERWRITE ? 0 : PART_SPOILED) \
    X(LEADING, lda, a) X(REAL_OUTPUT, s, smaller(m, n), 1) \
    X(OUTPUT, u, U_COLS || jobz == SVD_SOME ? m : 0, U_COLS) X(LEADING, ldu, u) \
    X(OUTPUT, vt, V_ROWS, n) X(LEADING, ldvt, vt) X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, least_work(jobz, m, n)) \
    IF_COMPLEX(X(REAL_WORK, rwork, capped_product(smaller(m, n), jobz == JOB_VALUES ? 7 : 5 * larger(m, n) + 7), 1)) \
    X(INTEGER_WORK, iwork, 8 * smaller(m, n), 1) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE svd_problem problem_of(const call *g) {
    return (svd_problem){matrix_of(g->a, g->m, g->n, g->lda),
                         matrix_of(g->u, g->m, vectors_of(g->jobz, g->m, g->n, true), g->ldu),
                         matrix_of(g->vt, vectors_of(g->jobz, g->n, g->m, false), g->n, g->ldvt), g->s};
}

/* A kernel has read all of A before it writes a vector. */
INLINE route_id run_any_job(const call *g, svd_problem p, ptrdiff_t *info, call_site *site) {
    if (g->jobz == SVD_OVERWRITE)
        *(g->m >= g->n ? &p.u : &p.v_adjoint) = p.a;
    const route_id route = brisk_run_svd(ELEMENT_TYPE, &p, info, site);
    /* LAPACK spoils A, and SciPy's tests look for a change to learn that it was not copied first. */
    if (route == ROUTE_DIRECT && g->jobz != SVD_OVERWRITE)
        element_store(g->a, element_of(-real_at(g->s), 0));
    return route;
}

#define DRIVER(type, p, info, site) run_any_job(g, *(p), info, site)
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    const bool overwrites = g->jobz == SVD_OVERWRITE;
    return brisk_judge_svd(&all[AT_a], &all[AT_s], &all[overwrites && g->m >= g->n ? AT_a : AT_u],
                           &all[overwrites && g->m < g->n ? AT_a : AT_vt], &all[AT_info]);
}

#include "interface/entry/entries.h"
