/* What the small kernel cannot do faster goes to any LAPACK that there is. */
#include "driver/lapack/lu.h"

#include "driver/threads/threads.h"

route_id brisk_lu(element_type type, const lu_problem *p, ptrdiff_t *info, call_site *site) {
    const routine_kernels *kernels = &brisk_active_kernels->of[type];
    *info = 0;
    if (p->a.rows == 0 || p->a.cols == 0)
        return ROUTE_TRIVIAL;
    /* The short path has left many right-hand sides, so as not to ask for the limit on threads. */
    if (site->forced == ROUTE_AUTO && has_small_order(p) && repays_threads(p) &&
        brisk_thread_limit() <= TIMED_THREADS) {
        *info = kernels->small_lu(p);
        if (*info != LU_DECLINED)
            return ROUTE_DIRECT;
    }
    /* OpenBLAS's gesv fails to factor A when B has no columns. */
    if (brisk_forwards(site, p->b.rows > 0 && p->b.cols == 0 ? BEATS_OPENBLAS : BEATS_NONE))
        return ROUTE_FALLBACK;
    lu_problem alone = *p;
    alone.has_no_lapack = true;
    *info = has_small_order(p) ? kernels->small_lu(&alone) : LU_DECLINED;
    if (*info != LU_DECLINED)
        return ROUTE_DIRECT;
    *info = kernels->lu(p);
    return ROUTE_BLOCKED;
}
