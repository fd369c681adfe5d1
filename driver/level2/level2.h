/* The routines of a matrix and vectors, for one column-major problem. Each takes positive sizes and an alpha
   other than 0. One with a site returns its route as brisk_gemm does. brisk_gemm_prepare must have been
   called. */
#ifndef BRISK_DRIVER_LEVEL2_H
#define BRISK_DRIVER_LEVEL2_H

#include "driver/forwarding/tuned.h"
#include "driver/gemm/gemm.h"

/* With no size above this, a call is direct. */
INLINE bool is_small_call(element_type type, ptrdiff_t m, ptrdiff_t n) {
    return has_small_sides(type, m, n, 1);
}

/* A larger call stays direct while its matrix is about as small as that of the largest small one. False for a
   size below 1. */
INLINE bool is_direct_call(element_type type, ptrdiff_t m, ptrdiff_t n) {
    enum { DIRECT_ELEMENTS = 128 * 128 };
    return LIKELY(is_small_call(type, m, n)) ||
           (((size_t)(m - 1) | (size_t)(n - 1)) < DIRECT_ELEMENTS && m * n <= DIRECT_ELEMENTS &&
            brisk_active_kernels->is_timed_large);
}

/* Of the matrix. A thread repays waking it once its share takes a few microseconds. */
enum { BYTES_PER_THREAD = 192 * 1024 };

/* A product of trmv or trsv that is no larger keeps to one thread, whose cache has the vector and perhaps the
   triangle. */
enum { SERIAL_BYTES = 2 << 20 };

/* Into how many shares to cut a matrix where the cut changes the sums, and so must not follow the threads. It
   is a power of two, so that the usual numbers of threads divide it. */
INLINE ptrdiff_t shares_of_bytes(ptrdiff_t bytes) {
    enum { MOST_SHARES = 8 };
    ptrdiff_t shares = MOST_SHARES;
    while (shares > 1 && shares * BYTES_PER_THREAD > bytes)
        shares /= 2;
    return shares;
}

/* The order of a triangle that has `shares` out of `all` of the area of one of order n. */
INLINE ptrdiff_t order_of_shares(ptrdiff_t n, ptrdiff_t shares, ptrdiff_t all) {
    const ptrdiff_t square = capped_product(n, n) / all * shares;
    ptrdiff_t root = shares > 0 ? n : 0;
    while (root > 0 && root > square / root)
        root = (root + square / root) / 2;
    return shares == all ? n : root;
}

/* Runs p, whose x is ignored, with an x of ones. That adds up the results of shares, which are A's columns.
 */
void brisk_add_shares(element_type type, gemv_problem p);

route_id brisk_gemv(element_type type, const gemv_problem *p, call_site *site);
void brisk_gemv_run(element_type type, const gemv_problem *p, int threads);
route_id brisk_ger(element_type type, const ger_problem *p, call_site *site);

/* `routine` is TUNED_SYMV or a later one. */
route_id brisk_half(tuned_route routine, element_type type, const half_problem *p, call_site *site);

INLINE half_kernel *half_kernel_of(tuned_route routine, element_type type) {
    const routine_kernels *const all = &brisk_active_kernels->of[type];
    return routine == TUNED_SYMV   ? all->symv
           : routine == TUNED_SYR  ? all->syr
           : routine == TUNED_SYR2 ? all->syr2
           : routine == TUNED_TRMV ? all->trmv
                                   : all->trsv;
}

#endif
