/* getrf and gesv. A wide matrix is a square and columns to solve for. The columns of a large one are halved
   until a kernel can take them. */
#include "driver/lapack/blocks.h"

/* The part of A that has pivots, without B. */
static lu_problem leading_part(const lu_problem *p) {
    lu_problem part = *p;
    part.a.cols = smaller(p->a.rows, p->a.cols);
    part.b.cols = 0;
    return part;
}

/* What is left once that part is factored. It has no columns if there is nothing. */
static solve_problem rest_of(const lu_problem *p, ptrdiff_t info) {
    const ptrdiff_t m = p->a.rows;
    solve_problem rest = {lu_factors(p->a, p->pivots), p->b};
    if (p->a.cols > m) {
        rest.factors.upper = 0;
        rest.b = submatrix_of(p->a, 0, m, m, p->a.cols - m);
    } else if (info > 0) {
        rest.b.cols = 0;
    }
    return rest;
}

/* So many columns are never halved. Twice as many are not while they stay in L2. */
enum { THIN_COLS = 8 };

/* Whether they are best factored where they lie, being long enough to hide each one's calls. */
static bool is_thin(element_type type, const matrix_view *a) {
    enum { VECTORS_PER_COL = 8 };
    return a->rows > (a->cols + 1) * VECTORS_PER_COL * brisk_gemm_shortcuts[type].kernels->lanes &&
           a->cols <= (room_bytes(type, a->rows, a->cols) <= SMALL_ROOM_BYTES ? 2 * THIN_COLS : THIN_COLS);
}

static ptrdiff_t by_kernel(element_type type, const lu_problem *p) {
    if (are_within(LU_SMALL_ORDER, p->a.rows, p->a.cols))
        return kernels_of(type)->small_lu(p);
    if (is_thin(type, &p->a))
        return kernels_of(type)->lu_in_place(p);
    char *const room = brisk_room_for(type, &p->a);
    return room ? kernels_of(type)->lu(p, room) : DECLINED;
}

static bool is_small(element_type type, const lu_problem *p) {
    return is_direct_call(type, p->a.rows, p->a.cols) &&
           (p->b.cols == 0 || is_direct_call(type, p->b.rows, p->b.cols));
}

ptrdiff_t brisk_small_lu(element_type type, const lu_problem *p) {
    if (!is_small(type, p))
        return DECLINED;
    if (p->a.rows > LU_SMALL_ORDER && p->a.cols <= p->a.rows)
        return by_kernel(type, p);
    const ptrdiff_t info = by_kernel(type, (lu_problem[]){leading_part(p)});
    const solve_problem rest = rest_of(p, info);
    if (info != DECLINED && rest.b.cols > 0)
        kernels_of(type)->solve(&rest.factors, &rest.b);
    return info;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static ptrdiff_t by_halves(element_type type, matrix_view a, pivot_list pivots) {
    const lu_problem leaf = {.a = a, .pivots = pivots, .has_no_lapack = true};
    const bool fits = a.cols <= TRIANGLE_MOST_SIZE && room_bytes(type, a.rows, a.cols) <= SMALL_ROOM_BYTES;
    ptrdiff_t info = fits ? by_kernel(type, &leaf) : DECLINED;
    if (info != DECLINED || a.cols <= THIN_COLS)
        return info == DECLINED ? kernels_of(type)->lu_in_place(&leaf) : info;
    const ptrdiff_t half = first_half(a.cols), rest = a.cols - half, below = a.rows - half;
    const matrix_view left = submatrix_of(a, 0, 0, a.rows, half), top = submatrix_of(a, 0, half, half, rest),
                      corner = submatrix_of(a, half, half, below, rest);
    info = by_halves(type, left, pivots);
    solve_problem right = {lu_factors(submatrix_of(a, 0, 0, half, half), (pivot_list){NULL, false}), top};
    right.factors.upper = 0;
    brisk_exchange_rows(type, &top, pivots, 0, half);
    brisk_solve_in_blocks(type, &right);
    subtract_product(type, corner, submatrix_of(a, half, 0, below, half), top);
    const ptrdiff_t later_info = by_halves(
        type, corner, (pivot_list){(char *)pivots.data + half * (pivots.is_wide ? 8 : 4), pivots.is_wide});
    for (ptrdiff_t k = half; k < a.cols; k++)
        set_pivot(pivots, k, pivot_at(pivots, k) + half);
    brisk_exchange_rows(type, &left, pivots, half, a.cols);
    return info == 0 && later_info > 0 ? half + later_info : info;
}

route_id brisk_run_lu(element_type type, const lu_problem *p, ptrdiff_t *info, call_site *site) {
    const lu_problem part = leading_part(p);
    const ptrdiff_t m = p->a.rows, steps = part.a.cols;
    *info = 0;
    if (steps == 0)
        return ROUTE_TRIVIAL;
    const ptrdiff_t work = work_of_solve(steps, (larger(m, p->a.cols) - steps / 3) / 2 + p->b.cols);
    /* OpenBLAS's gesv fails to factor A when B has no columns. */
    if (p->b.rows > 0 && p->b.cols == 0
            ? brisk_forwards(site, BEATS_OPENBLAS)
            : brisk_leaves_to_lapack(site, is_small(type, p), TUNED_GETRF, type, work))
        return ROUTE_FALLBACK;
    /* The short path has not seen the small matrix of a large call. */
    const bool is_untried = !is_small(type, p) && is_direct_call(type, m, steps);
    *info = is_untried ? by_kernel(type, &part) : DECLINED;
    if (*info == DECLINED && is_untried && brisk_forwards(site, BEATS_NONE))
        return ROUTE_FALLBACK;
    if (*info == DECLINED)
        *info = by_halves(type, part.a, p->pivots);
    const solve_problem rest = rest_of(p, *info);
    if (rest.b.cols > 0)
        brisk_solve_in_blocks(type, &rest);
    return is_small(type, p) ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
