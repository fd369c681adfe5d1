/* The routines of a matrix and vectors, for one column-major problem. Each takes positive sizes and an alpha
   other than 0. One with a site returns its route as brisk_gemm does. brisk_gemm_prepare must have been
   called. */
#ifndef BRISK_DRIVER_LEVEL2_H
#define BRISK_DRIVER_LEVEL2_H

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

/* Cuts a gemv that is not direct into blocks of columns. */
void brisk_gemv_by_blocks(element_type type, const gemv_problem *p);

route_id brisk_ger(element_type type, const ger_problem *p, call_site *site);

#endif
