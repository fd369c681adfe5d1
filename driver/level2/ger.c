/* One kernel serves a ger of any size. Threads each give it a block of A. */
#include "driver/level2/level2.h"
#include "driver/threads/threads.h"

typedef struct {
    ger_kernel *kernel;
    const ger_problem *whole;
    int blocks;
} division;

/* Whole columns, unless they are too few to share evenly, and long. */
static void update_block(const void *context, ptrdiff_t index) {
    enum { FEW_COLUMNS = 8 };
    const division *d = context;
    const matrix_view a = d->whole->a;
    const bool cuts_rows = a.cols / d->blocks < FEW_COLUMNS && a.rows / d->blocks >= GER_TALL_ROWS;
    const ptrdiff_t length = cuts_rows ? a.rows : a.cols;
    const ptrdiff_t first = length * index / d->blocks, count = length * (index + 1) / d->blocks - first;
    ger_problem block = *d->whole;
    if (cuts_rows) {
        block.a = submatrix_of(a, first, 0, count, a.cols);
        block.x += first * block.x_step;
    } else {
        block.a = submatrix_of(a, 0, first, a.rows, count);
        block.y += first * block.y_step;
    }
    if (count > 0)
        d->kernel(&block);
}

/* OpenBLAS streams long columns from main memory at least as fast as we do. */
static bool streams_columns(matrix_view a) {
    enum { LONG_BYTES = 1024, CACHED_BYTES = 12 << 20 };
    return a.rows * a.down > LONG_BYTES && a.rows * a.cols * a.down > CACHED_BYTES;
}

route_id brisk_ger(element_type type, const ger_problem *p, call_site *site) {
    ger_kernel *const kernel = brisk_active_kernels->of[type].ger;
    const bool is_direct = is_direct_call(type, p->a.rows, p->a.cols);
    const int threads =
        is_direct ? 1 : brisk_threads_for(p->a.rows * p->a.cols * p->a.down, BYTES_PER_THREAD);
    const large_call call = {TUNED_GER, type, p->a.rows * p->a.cols, threads,
                             streams_columns(p->a) ? BEATS_NONE : BEATS_OPENBLAS};
    if (is_direct ? brisk_forwards(site, BEATS_ALL) : forwards_large(site, &call))
        return ROUTE_FALLBACK;
    if (threads > 1)
        brisk_parallel_for(threads, threads, update_block, &(division){kernel, p, threads});
    else
        kernel(p);
    return is_direct ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
