/* potrf and posv. A large triangle is halved until a kernel can take it. */
#include "driver/lapack/blocks.h"

static ptrdiff_t by_kernel(element_type type, const cholesky_problem *p) {
    if (is_tiny_order(type, p->a.rows))
        return kernels_of(type)->tiny_cholesky(p);
    char *const room = p->a.rows <= TRIANGLE_MOST_SIZE ? brisk_room_for(type, &p->a) : NULL;
    return room ? kernels_of(type)->cholesky(p, room) : DECLINED;
}

static bool is_small(element_type type, const cholesky_problem *p) {
    return is_direct_triangle(type, p->a.rows, larger(p->b.cols, 1));
}

ptrdiff_t brisk_small_cholesky(element_type type, const cholesky_problem *p) {
    return is_small(type, p) ? by_kernel(type, p) : DECLINED;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static ptrdiff_t by_halves(element_type type, matrix_view a, bool is_lower) {
    ptrdiff_t info =
        by_kernel(type, &(cholesky_problem){.a = a, .is_lower = is_lower, .has_no_lapack = true});
    if (info != DECLINED)
        return info;
    const halves h = halves_of(a, is_lower);
    if ((info = by_halves(type, h.first, is_lower)))
        return info;
    const factored_matrix f =
        changed_factors(cholesky_factors(h.first, is_lower), is_lower ? FACTOR_CONJUGATED : 0);
    brisk_apply_factor(type, SOLVE, &f, false, is_lower ? transpose_of(h.beside) : h.beside);
    brisk_add_square(type, -1, h.second, is_lower, h.beside, !is_lower);
    info = by_halves(type, h.second, is_lower);
    return info ? h.first.rows + info : 0;
}

/* LAPACKs differ on a NaN, so ours must know of it before it writes. A diagonal that is not positive spares
   that search, which may take longer than finding the first bad minor. */
static bool is_promising(element_type type, const cholesky_problem *p) {
    for (ptrdiff_t j = 0; j < p->a.rows; j++) {
        const void *const entry = address_in(p->a, j, j);
        const double x = real_type_of(type) == TYPE_S ? *(const float *)entry : *(const double *)entry;
        if (!(__builtin_isfinite(x) && x > 0))
            return false;
    }
    return brisk_is_ordinary_triangle(type, p->a, p->is_lower);
}

route_id brisk_run_cholesky(element_type type, const cholesky_problem *p, ptrdiff_t *info, call_site *site) {
    const ptrdiff_t n = p->a.rows;
    *info = 0;
    if (n == 0)
        return ROUTE_TRIVIAL;
    if (brisk_leaves_to_lapack(site, is_small(type, p), TUNED_POTRF, type,
                               work_of_solve(n, n / 6 + p->b.cols)))
        return ROUTE_FALLBACK;
    *info = by_kernel(type, &(cholesky_problem){.a = p->a, .is_lower = p->is_lower});
    if (*info == DECLINED) {
        if ((n <= TRIANGLE_MOST_SIZE || !is_promising(type, p)) && brisk_forwards(site, BEATS_NONE))
            return ROUTE_FALLBACK;
        *info = by_halves(type, p->a, p->is_lower);
    }
    if (*info == 0 && p->b.cols > 0)
        brisk_solve_in_blocks(type, &(solve_problem){cholesky_factors(p->a, p->is_lower), p->b});
    return is_small(type, p) ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
