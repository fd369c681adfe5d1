/* getrs, potrs and trtrs. */
#include "driver/lapack/blocks.h"
#include "driver/threads/threads.h"

typedef struct {
    element_type type;
    const solve_problem *whole;
    ptrdiff_t parts;
} division;

static void solve_part(const void *context, ptrdiff_t index) {
    const division *d = context;
    kernels_of(d->type)->solve(&d->whole->factors,
                               (matrix_view[]){share_of_columns(d->whole->b, index, d->parts)});
}

/* trsm's tiles would have most lanes idle. */
enum { FEW_SIDES = 2 };

static void solve_with_factor(element_type type, const solve_problem *p, bool is_upper) {
    if (p->b.cols > FEW_SIDES)
        brisk_apply_factor(type, SOLVE, &p->factors, is_upper, p->b);
    for (ptrdiff_t j = 0; j < p->b.cols && p->b.cols <= FEW_SIDES; j++)
        brisk_half(TUNED_TRSV, type,
                   (half_problem[]){half_of_factor(type, &p->factors, is_upper, address_in(p->b, 0, j))},
                   NULL);
}

void brisk_solve_in_blocks(element_type type, const solve_problem *p) {
    const factored_matrix *const f = &p->factors;
    if (f->n <= TRIANGLE_MOST_SIZE) {
        const int threads = brisk_threads_for_work(type, work_of_solve(f->n, p->b.cols));
        const division d = {type, p, larger(smaller(threads, p->b.cols / TRIANGLE_MANY_VECTORS), 1)};
        brisk_parallel_for(d.parts, threads, solve_part, &d);
        return;
    }
    if (f->pivots.data && !exchanges_last(f))
        brisk_exchange_rows(type, &p->b, f->pivots, 0, f->n);
    if (f->lower)
        solve_with_factor(type, p, false);
    if (f->upper)
        solve_with_factor(type, p, true);
    if (f->pivots.data && exchanges_last(f))
        brisk_exchange_rows(type, &p->b, f->pivots, f->n - 1, -1);
}

route_id brisk_run_solve(element_type type, const solve_problem *p, ptrdiff_t *info, call_site *site) {
    const ptrdiff_t n = p->factors.n;
    *info = 0;
    if (n == 0 || p->b.cols == 0)
        return ROUTE_TRIVIAL;
    const bool is_small = is_direct_triangle(type, n, p->b.cols);
    if (brisk_leaves_to_lapack(site, is_small, TUNED_GETRS, type, work_of_solve(n, p->b.cols)))
        return ROUTE_FALLBACK;
    brisk_solve_in_blocks(type, p);
    return is_small ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
