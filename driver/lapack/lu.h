/* getrf and gesv. brisk_gemm_prepare must have been called. */
#ifndef BRISK_DRIVER_LU_H
#define BRISK_DRIVER_LU_H

#include "driver/forwarding/policy.h"
#include "driver/runtime/machine.h"

/* Returns info; or LU_DECLINED, having done nothing, if A is empty, large or unusual. */
INLINE ptrdiff_t lu_if_small(element_type type, const lu_problem *p) {
    if (!LIKELY(((size_t)(p->a.rows - 1) | (size_t)(p->a.cols - 1)) < LU_SMALL_ORDER))
        return LU_DECLINED;
    return brisk_active_kernels->of[type].small_lu(p);
}

/* Any other problem. Returns its route, and sets info unless that is ROUTE_FALLBACK. */
route_id brisk_lu(element_type type, const lu_problem *p, ptrdiff_t *info, call_site *site);

#endif
