/* The routines of a triangle and matrices, for one column-major problem, on the terms of level2.h. A small
   call goes to one kernel. A larger one is halved into such calls and products. */
#ifndef BRISK_DRIVER_LEVEL3_H
#define BRISK_DRIVER_LEVEL3_H

#include "driver/level2/level2.h"

/* For a triangle of that size, and so many terms or vectors. */
INLINE bool is_direct_triangle(element_type type, ptrdiff_t size, ptrdiff_t other) {
    return size <= TRIANGLE_MOST_SIZE && is_direct_call(type, size, other);
}

/* The threads that repay so many multiply-adds. */
int brisk_threads_for_work(element_type type, ptrdiff_t multiply_adds);

route_id brisk_rank_update(element_type type, const rank_update *p, call_site *site);

/* Multiplies the triangle of C by its beta, and does no more. */
void brisk_scale_triangle(element_type type, const rank_update *p);

/* The arguments of the kernels of trsm and trmm, for a triangle of any size. */
typedef struct {
    triangle t;
    char *x;
    ptrdiff_t step, next_vector, vectors;
    bool solves;
} triangle_problem;

INLINE void run_triangle_kernel(element_type type, const triangle_problem *p) {
    const routine_kernels *const kernels = &brisk_active_kernels->of[type];
    (p->solves ? kernels->trsm : kernels->trmm)(&p->t, p->x, p->step, p->next_vector, p->vectors);
}

route_id brisk_apply_triangle(element_type type, const triangle_problem *p, call_site *site);

#endif
