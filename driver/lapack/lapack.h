/* LAPACK's linear systems. brisk_gemm_prepare must have been called.

   Each kind of problem has two functions. The first runs a small one and returns its info; for one that is
   empty, large or unusual it returns DECLINED, with the matrices as they were. The second takes what the
   first has declined, and returns its route, and unless that is ROUTE_FALLBACK, its info. */
#ifndef BRISK_DRIVER_LAPACK_H
#define BRISK_DRIVER_LAPACK_H

#include "driver/level3/level3.h"

INLINE const routine_kernels *kernels_of(element_type type) { return &brisk_active_kernels->of[type]; }

/* Both are at least 1, and at most a constant that is a power of two. */
INLINE bool are_within(ptrdiff_t most, ptrdiff_t x, ptrdiff_t y) {
    return ((size_t)(x - 1) | (size_t)(y - 1)) < (size_t)most;
}

ptrdiff_t brisk_small_lu(element_type type, const lu_problem *p);
INLINE ptrdiff_t lu_if_small(element_type type, const lu_problem *p) {
    return LIKELY(are_within(LU_SMALL_ORDER, p->a.rows, p->a.cols) && p->b.cols <= LU_SMALL_ORDER)
               ? kernels_of(type)->small_lu(p)
               : brisk_small_lu(type, p);
}
route_id brisk_run_lu(element_type type, const lu_problem *p, ptrdiff_t *info, call_site *site);

ptrdiff_t brisk_small_cholesky(element_type type, const cholesky_problem *p);
INLINE ptrdiff_t cholesky_if_small(element_type type, const cholesky_problem *p) {
    return LIKELY(is_tiny_order(type, p->a.rows) && p->b.cols <= LU_SMALL_ORDER)
               ? kernels_of(type)->tiny_cholesky(p)
               : brisk_small_cholesky(type, p);
}
route_id brisk_run_cholesky(element_type type, const cholesky_problem *p, ptrdiff_t *info, call_site *site);

typedef struct {
    factored_matrix factors;
    matrix_view b;
} solve_problem;

INLINE ptrdiff_t solve_if_small(element_type type, const solve_problem *p) {
    const ptrdiff_t n = p->factors.n;
    if (!LIKELY(is_direct_triangle(type, n, p->b.cols)))
        return DECLINED;
    (is_narrow_solve(type, n, p->b.cols) ? kernels_of(type)->narrow_solve
                                         : kernels_of(type)->solve)(&p->factors, &p->b);
    return 0;
}
route_id brisk_run_solve(element_type type, const solve_problem *p, ptrdiff_t *info, call_site *site);

ptrdiff_t brisk_small_inverse(element_type type, const inverse_problem *p);
INLINE ptrdiff_t inverse_if_small(element_type type, const inverse_problem *p) {
    if (!LIKELY(is_tiny_order(type, p->a.rows)))
        return brisk_small_inverse(type, p);
    kernels_of(type)->tiny_inverse(p);
    return 0;
}
route_id brisk_run_inverse(element_type type, const inverse_problem *p, ptrdiff_t *info, call_site *site);

ptrdiff_t brisk_small_condition(element_type type, const condition_problem *p);
route_id brisk_run_condition(element_type type, const condition_problem *p, ptrdiff_t *info, call_site *site);

#endif
