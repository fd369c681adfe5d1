/* How getrf and gesv run a call, once their files have defined problem_of. */
#include "driver/lapack/lu.h"

#define IS_LARGE(g) (larger(problem_of(g).a.rows, problem_of(g).a.cols) > LU_SMALL_ORDER)

INLINE bool ran_small(const call *g) {
    const lu_problem p = problem_of(g);
    const ptrdiff_t info = lu_if_small(ELEMENT_TYPE, &p);
    if (LIKELY(info != LU_DECLINED))
        set_integer(g->info, info, g->is_wide);
    return info != LU_DECLINED;
}

INLINE route_id run(const call *g, call_site *site) {
    const lu_problem p = problem_of(g);
    ptrdiff_t info = 0;
    const route_id route = brisk_lu(ELEMENT_TYPE, &p, &info, site);
    if (route != ROUTE_FALLBACK)
        set_integer(g->info, info, g->is_wide);
    return route;
}
