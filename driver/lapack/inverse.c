/* trtri, potri and getri. A large triangle is halved until a kernel can take it. */
#include "driver/lapack/blocks.h"

static ptrdiff_t by_kernel(element_type type, const inverse_problem *p) {
    if (is_tiny_order(type, p->a.rows)) {
        kernels_of(type)->tiny_inverse(p);
        return 0;
    }
    char *const room = p->a.rows <= TRIANGLE_MOST_SIZE ? brisk_room_for(type, &p->a) : NULL;
    return room ? kernels_of(type)->inverse(p, room) : DECLINED;
}

ptrdiff_t brisk_small_inverse(element_type type, const inverse_problem *p) {
    return is_small_call(type, p->a.rows, 1) ? by_kernel(type, p) : DECLINED;
}

static inverse_problem part_of(const inverse_problem *p, inverse_job job, matrix_view a) {
    return (inverse_problem){.a = a,
                             .job = job,
                             .is_lower = p->is_lower,
                             .has_unit_diagonal = p->has_unit_diagonal,
                             .has_no_lapack = true};
}

static void apply(element_type type, factor_use use, const inverse_problem *p, matrix_view t, unsigned change,
                  matrix_view x) {
    const factored_matrix f =
        changed_factors(triangular_factors(t, p->is_lower, p->has_unit_diagonal), change);
    brisk_apply_factor(type, use, &f, f.upper, x);
}

/* As in LAPACK, the block beside is multiplied by one half's inverse and solved with the other half. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static void invert_triangle(element_type type, const inverse_problem *p, matrix_view a) {
    if (by_kernel(type, (inverse_problem[]){part_of(p, INVERT_TRIANGLE, a)}) != DECLINED)
        return;
    const halves h = halves_of(a, p->is_lower);
    const matrix_view of_rows = p->is_lower ? h.second : h.first, of_cols = p->is_lower ? h.first : h.second;
    invert_triangle(type, p, of_rows);
    apply(type, MULTIPLY_AND_NEGATE, p, of_rows, 0, h.beside);
    apply(type, SOLVE, p, of_cols, FACTOR_TURNED, transpose_of(h.beside));
    invert_triangle(type, p, of_cols);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static void square_triangle(element_type type, const inverse_problem *p, matrix_view a) {
    if (by_kernel(type, (inverse_problem[]){part_of(p, SQUARE_TRIANGLE, a)}) != DECLINED)
        return;
    const halves h = halves_of(a, p->is_lower);
    square_triangle(type, p, h.first);
    brisk_add_square(type, 1, h.first, p->is_lower, h.beside, p->is_lower);
    apply(type, MULTIPLY, p, h.second, p->is_lower ? FACTOR_ADJOINT : FACTOR_CONJUGATED,
          p->is_lower ? h.beside : transpose_of(h.beside));
    square_triangle(type, p, h.second);
}

static void exchange_columns(element_type type, matrix_view a, ptrdiff_t j, ptrdiff_t other, char *spare) {
    const size_t bytes = (size_t)(a.rows * bytes_of(type));
    memcpy(spare, address_in(a, 0, j), bytes);
    memcpy(address_in(a, 0, j), address_in(a, 0, other), bytes);
    memcpy(address_in(a, 0, other), spare, bytes);
}

/* Solves X L = the inverse of U, from the last columns back. Those of L make way, into the workspace. */
static void finish_lu(element_type type, const inverse_problem *p) {
    const matrix_view a = p->a;
    const ptrdiff_t n = a.rows, bytes = bytes_of(type),
                    width = smaller(p->work_length / n, 2 * TRIANGLE_MOST_SIZE);
    const matrix_view work = {p->work, n, width, bytes, n * bytes};
    for (ptrdiff_t end = n, first; end > 0; end = first) {
        first = larger(end - width, 0);
        const ptrdiff_t cols = end - first;
        for (ptrdiff_t j = first; j < smaller(end, n - 1); j++) {
            memcpy(address_in(work, j + 1, j - first), address_in(a, j + 1, j),
                   (size_t)((n - j - 1) * bytes));
            memset(address_in(a, j + 1, j), 0, (size_t)((n - j - 1) * bytes));
        }
        const matrix_view x = submatrix_of(a, 0, first, n, cols);
        const factored_matrix l = changed_factors(
            triangular_factors(submatrix_of(work, first, 0, cols, cols), true, true), FACTOR_TURNED);
        if (end < n)
            subtract_product(type, x, submatrix_of(a, 0, end, n, n - end),
                             submatrix_of(work, end, 0, n - end, cols));
        if (cols > 1)
            brisk_apply_factor(type, SOLVE, &l, true, transpose_of(x));
    }
    for (ptrdiff_t j = n - 2; j >= 0; j--)
        if (pivot_at(p->pivots, j) != j)
            exchange_columns(type, a, j, pivot_at(p->pivots, j), p->work);
}

route_id brisk_run_inverse(element_type type, const inverse_problem *p, ptrdiff_t *info, call_site *site) {
    const ptrdiff_t n = p->a.rows, sixths = p->job == INVERT_LU ? 4 : p->job == INVERT_CHOLESKY ? 2 : 1;
    const bool is_small = is_small_call(type, n, 1);
    *info = 0;
    if (n == 0)
        return ROUTE_TRIVIAL;
    if (brisk_leaves_to_lapack(site, is_small, TUNED_GETRI, type, work_of_solve(n, n * sixths / 6)) ||
        (!brisk_is_ordinary_triangle(type, p->a, p->is_lower) && brisk_forwards(site, BEATS_NONE)))
        return ROUTE_FALLBACK;
    invert_triangle(type, p, p->a);
    if (p->job == INVERT_CHOLESKY)
        square_triangle(type, p, p->a);
    if (p->job == INVERT_LU)
        finish_lu(type, p);
    return is_small ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
