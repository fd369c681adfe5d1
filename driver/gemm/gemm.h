/* The general matrix product, C = alpha A B + beta C, for one column-major problem of any element type. */
#ifndef BRISK_GEMM_H
#define BRISK_GEMM_H

#include "driver/forwarding/policy.h"
#include "driver/gemm/problem.h"
#include "driver/gemm/shortcuts.h"
#include "driver/runtime/settings.h"

/* Computes a problem whose sizes are positive and whose alpha is not 0, and returns the route that it took.
   ROUTE_FALLBACK means that it has done nothing, and that the call should go to site->function.
   With a NULL `site`, the product is ours at any size. */
route_id brisk_gemm(element_type type, const gemm_problem *p, call_site *site);

/* The route of our own that suits the shape, or that BRISK_ROUTE asks for. */
route_id brisk_gemm_own_route(const gemm_kernels *kernels, const gemm_problem *p);
void brisk_gemm_run(route_id route, const gemm_kernels *kernels, const gemm_problem *p, int threads);

/* Products of one shape. Operand i is at pointers[i] where the list is given, else at first + i * step. */
typedef struct {
    gemm_problem first;
    ptrdiff_t count;
    ptrdiff_t a_step, b_step, c_step;
    const void *const *a_list, *const *b_list;
    void *const *c_list;
} gemm_batch;

/* Gives the same bits as brisk_gemm on each product in turn. */
route_id brisk_gemm_batch(element_type type, const gemm_batch *batch);

#endif
