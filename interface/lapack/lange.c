/* A norm of a matrix. LAPACK's drivers take one to see whether they must scale, which is a third of a gelsd.
 */
/* Built for: doubles. Compilers disagree on how a function returns a float. */
#include "driver/lapack/lapack.h"

#define ROUTINE lange
#define NAMES (LAPACK_NAMES | IS_FUNCTION)
// clang-format off
#define ARGUMENTS(X) \
    X(ANY_NORM, norm) X(SIZE, m) X(SIZE, n) X(INPUT, a, m, n) X(LOOSE_LEADING, lda, a, n > 1 ? m : 0) \
    X(WORK, work, norm == LARGEST_ROW_SUM ? m : 0, 1) X(RESULT, result, 1, 1)
// clang-format on
#include "interface/entry/call.h"

INLINE bool compute(const call *g) {
    const matrix_view a = {g->a, g->m, g->n, ELEMENT_BYTES, g->lda * ELEMENT_BYTES};
    kernels_of(ELEMENT_TYPE)->norm(&(norm_problem){a, g->norm, g->work, g->result});
    return true;
}

INLINE bool ran_small(const call *g) { return is_direct_call(ELEMENT_TYPE, g->m, g->n) && compute(g); }

INLINE route_id run(const call *g, call_site *site) {
    if (g->m == 0 || g->n == 0)
        return ROUTE_TRIVIAL;
    const bool is_direct = is_direct_call(ELEMENT_TYPE, g->m, g->n);
    const unsigned large = BEATS_PLAIN | (brisk_active_kernels->is_timed_large ? BEATS_OPENBLAS : 0);
    if (brisk_forwards(site, is_direct ? BEATS_ALL : large))
        return ROUTE_FALLBACK;
    compute(g);
    return is_direct ? ROUTE_DIRECT : ROUTE_BLOCKED;
}

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_norm(&all[AT_result], g->norm == LARGEST_ENTRY     ? 0
                                             : g->norm == ROOT_OF_SQUARES ? g->m * g->n
                                                                          : g->m + g->n);
}

#include "interface/entry/entries.h"
