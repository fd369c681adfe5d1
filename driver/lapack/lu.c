/* What the small kernel leaves goes to any LAPACK that there is. */
#include "driver/lapack/lu.h"

route_id brisk_lu(element_type type, const lu_problem *p, ptrdiff_t *info, call_site *site) {
    *info = 0;
    if (p->a.rows == 0 || p->a.cols == 0)
        return ROUTE_TRIVIAL;
    /* A route that is forced on the products skips the short path, but must not cost a large LU its LAPACK.
     */
    if (site && site->forced != ROUTE_AUTO && site->forced != ROUTE_FALLBACK) {
        site->forced = ROUTE_AUTO;
        *info = lu_if_small(type, p);
        if (*info != LU_DECLINED)
            return ROUTE_DIRECT;
    }
    if (brisk_forwards(site, BEATS_NONE))
        return ROUTE_FALLBACK;
    *info = brisk_active_kernels->of[type].lu(p);
    return ROUTE_BLOCKED;
}
