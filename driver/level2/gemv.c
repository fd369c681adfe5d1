/* A small gemv is one call of the kernel. A larger one is the fallback's if that is optimised, and else is
   cut into blocks of columns. */
#include "driver/level2/level2.h"

static NOINLINE void by_blocks(element_type type, const gemv_problem *p) {
    /* The processor's prefetcher follows about so many columns at once. */
    enum { STREAMS = 16 };
    const bool streams = p->a.down == bytes_of(type) && p->a.rows > TRIANGLE_MOST_SIZE;
    const ptrdiff_t width = streams ? STREAMS : GEMV_LONGEST_SUM;
    gemv_problem block = *p;
    for (ptrdiff_t j = 0; j < p->a.cols; j += width, block.beta = one_of(type)) {
        block.a = submatrix_of(p->a, 0, j, p->a.rows, smaller(width, p->a.cols - j));
        block.x = p->x + j * p->x_step;
        brisk_active_kernels->of[type].gemv(&block);
    }
}

route_id brisk_gemv(element_type type, const gemv_problem *p, call_site *site) {
    const bool is_direct = is_direct_call(type, p->a.rows, p->a.cols);
    if (brisk_forwards(site, is_direct ? BEATS_ALL : BEATS_PLAIN))
        return ROUTE_FALLBACK;
    if (is_direct)
        brisk_active_kernels->of[type].gemv(p);
    else
        by_blocks(type, p);
    return is_direct ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
