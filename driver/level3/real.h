/* gemv, syrk and trsm, for one column-major problem of a real type. Each function takes positive sizes and an
   alpha other than 0, and returns its route as brisk_gemm does. brisk_gemm_prepare must have been called. */
#ifndef BRISK_REAL_H
#define BRISK_REAL_H

#include "driver/gemm/gemm.h"

/* With no size above this, a call is direct. */
INLINE bool is_small_call(element_type type, ptrdiff_t m, ptrdiff_t n) {
    return has_small_sides(type, m, n, 1);
}

/* A larger call stays direct while its matrix is about as small as that of the largest small one. False for a
 * size below 1. */
INLINE bool is_direct_call(element_type type, ptrdiff_t m, ptrdiff_t n) {
    enum { DIRECT_ELEMENTS = TRIANGLE_MOST_SIZE * TRIANGLE_MOST_SIZE };
    return LIKELY(is_small_call(type, m, n)) ||
           (((size_t)(m - 1) | (size_t)(n - 1)) < DIRECT_ELEMENTS && m * n <= DIRECT_ELEMENTS &&
            brisk_active_kernels->is_timed_large);
}

INLINE const real_kernels *real_kernels_of(element_type type) { return &brisk_active_kernels->real[type]; }

/* As the gemv kernel describes it: B is x, C is y, and n is 1. */
route_id brisk_gemv(element_type type, const gemm_problem *p, forwarding *forward);

/* B is the transpose of A, and n equals m. */
route_id brisk_syrk(element_type type, const gemm_problem *p, bool is_lower, forwarding *forward);

/* The arguments of the trsm kernel, for a triangle of any size. */
typedef struct {
    triangle t;
    char *x;
    ptrdiff_t step, next_system, systems;
} trsm_problem;

route_id brisk_trsm(element_type type, const trsm_problem *p, forwarding *forward);

#endif
