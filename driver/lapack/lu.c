/* What the small kernel leaves goes to any LAPACK that there is. */
#include "driver/lapack/lu.h"

route_id brisk_lu(element_type type, const lu_problem *p, ptrdiff_t *info, call_site *site) {
    *info = 0;
    if (p->a.rows == 0 || p->a.cols == 0)
        return ROUTE_TRIVIAL;
    if (brisk_forwards(site, BEATS_NONE))
        return ROUTE_FALLBACK;
    *info = brisk_active_kernels->of[type].lu(p);
    return ROUTE_BLOCKED;
}
