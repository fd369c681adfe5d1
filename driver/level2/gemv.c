#include "driver/level2/level2.h"

void brisk_gemv_by_blocks(element_type type, const gemv_problem *p) {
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
