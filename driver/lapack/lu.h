/* getrf and gesv. brisk_gemm_prepare must have been called. */
#ifndef BRISK_DRIVER_LU_H
#define BRISK_DRIVER_LU_H

#include "driver/forwarding/policy.h"
#include "driver/runtime/machine.h"

INLINE bool has_small_order(const lu_problem *p) {
    return ((size_t)(p->a.rows - 1) | (size_t)(p->a.cols - 1)) < LU_SMALL_ORDER;
}

/* OpenBLAS shares so many right-hand sides among its threads. On shorter columns, our one thread is five to
   forty times as fast as each of those. */
INLINE bool repays_threads(const lu_problem *p) {
    enum { MANY_SIDES = 1024, SHORT_COLUMN_BYTES = 32 };
    return p->b.cols > MANY_SIDES && p->a.rows * p->a.down > SHORT_COLUMN_BYTES;
}

/* Returns info; or LU_DECLINED, having done nothing, if the problem is empty, large or unusual. */
INLINE ptrdiff_t lu_if_small(element_type type, const lu_problem *p) {
    if (!LIKELY(has_small_order(p) && !repays_threads(p)))
        return LU_DECLINED;
    return brisk_active_kernels->of[type].small_lu(p);
}

/* Any other problem. Returns its route, and unless that is ROUTE_FALLBACK, LAPACK's info. */
route_id brisk_lu(element_type type, const lu_problem *p, ptrdiff_t *info, call_site *site);

#endif
