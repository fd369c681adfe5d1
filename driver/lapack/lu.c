/* What the small kernel cannot do faster goes to any LAPACK that there is. */
#include "driver/lapack/lu.h"

#include "driver/threads/threads.h"

/* Whether the small kernel is worth a try, although the short path has not run it. */
static bool may_be_direct(const lu_problem *p, route_id forced) {
    if (!has_small_order(p) || forced == ROUTE_FALLBACK)
        return false;
    return forced != ROUTE_AUTO || (repays_threads(p) && brisk_thread_limit() <= TIMED_THREADS);
}

route_id brisk_lu(element_type type, const lu_problem *p, ptrdiff_t *info, call_site *site) {
    const routine_kernels *kernels = &brisk_active_kernels->of[type];
    *info = 0;
    if (p->a.rows == 0 || p->a.cols == 0)
        return ROUTE_TRIVIAL;
    if (may_be_direct(p, site ? site->forced : ROUTE_DIRECT)) {
        *info = kernels->small_lu(p);
        if (*info != LU_DECLINED)
            return ROUTE_DIRECT;
    }
    if (site && site->forced != ROUTE_FALLBACK)
        site->forced = ROUTE_AUTO; /* a route that is forced on the products must not cost us LAPACK */
    if (brisk_forwards(site, BEATS_NONE))
        return ROUTE_FALLBACK;
    *info = kernels->lu(p);
    return ROUTE_BLOCKED;
}
