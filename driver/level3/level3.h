/* syrk and trsm, for one column-major problem of a real type, on the terms of level2.h. A small call goes to
   one kernel. A larger one is the fallback's if that is optimised, and else is cut into small ones and
   products. */
#ifndef BRISK_DRIVER_LEVEL3_H
#define BRISK_DRIVER_LEVEL3_H

#include "driver/level2/level2.h"

/* For a triangle of that size, and so many terms or systems. */
INLINE bool is_direct_triangle(element_type type, ptrdiff_t size, ptrdiff_t other) {
    return size <= TRIANGLE_MOST_SIZE && is_direct_call(type, size, other);
}

/* B is the transpose of A, and n equals m. */
route_id brisk_syrk(element_type type, const gemm_problem *p, bool is_lower, call_site *site);

/* The arguments of the trsm kernel, for a triangle of any size. */
typedef struct {
    triangle t;
    char *x;
    ptrdiff_t step, next_system, systems;
} trsm_problem;

route_id brisk_trsm(element_type type, const trsm_problem *p, call_site *site);

#endif
