/* gels. Its matrix, or the adjoint of a wide one, is Q R. */
#include "driver/lapack/blocks.h"
#include "driver/lapack/orthogonal.h"
#include "driver/observe/judge.h"
#include "driver/runtime/scratch.h"

static bool starts_with_zeros(element_type type, matrix_view a) {
    for (ptrdiff_t i = 0; i < a.rows; i++)
        if (!brisk_is_zero(type, address_in(a, i, 0)))
            return false;
    return true;
}

/* With R or its adjoint, in B's first rows. Returns LAPACK's info. */
static ptrdiff_t solve_with_r(element_type type, const least_squares_problem *p) {
    const ptrdiff_t n = smaller(p->a.rows, p->a.cols);
    for (ptrdiff_t j = 0; j < n; j++)
        if (brisk_is_zero(type, address_in(p->a, j, j)))
            return j + 1;
    const factored_matrix stored =
        triangular_factors(submatrix_of(p->a, 0, 0, n, n), p->a.rows < p->a.cols, false);
    const solve_problem system = {changed_factors(stored, p->is_adjoint ? FACTOR_ADJOINT : 0),
                                  submatrix_of(p->b, 0, 0, n, p->b.cols)};
    if (solve_if_small(type, &system) == DECLINED)
        brisk_solve_in_blocks(type, &system);
    return 0;
}

/* Any problem but the usual one is ours only as far as kernels can take it. Their room is the thread's
   scratch, which a large solve would move if it could still grow. */
static ptrdiff_t by_kernels(element_type type, const least_squares_problem *p, call_site *site) {
    const bool is_wide = p->a.rows < p->a.cols, has_many_solutions = is_wide != p->is_adjoint;
    qr_problem factoring = {is_wide ? transpose_of(p->a) : p->a, p->tau, p->b, .solves = true,
                            .is_conjugated = is_wide};
    const ptrdiff_t m = factoring.a.rows, n = factoring.a.cols, bytes = room_of_qr(type, &factoring);
    const unsigned standing = suits_kernel(bytes, n, n) && !are_too_few(type, n, m, n + p->b.cols)
                                  ? brisk_standing_of_reflection(type, true, m, n, n + p->b.cols)
                                  : BEATS_NONE;
    char *const room =
        brisk_room_if_ours(site, standing, n <= TRIANGLE_MOST_SIZE ? bytes : larger(bytes, SCRATCH_LIMIT));
    factoring.b.cols = has_many_solutions ? 0 : p->b.cols;
    if (!room || (has_many_solutions &&
                  !kernels_of(type)->is_moderate((matrix_view[]){submatrix_of(p->b, 0, 0, n, p->b.cols)})))
        return DECLINED;
    ptrdiff_t info = kernels_of(type)->qr(&factoring, room, site->has_library);
    if (info == 0)
        info = solve_with_r(type, p);
    if (info != 0 || !has_many_solutions)
        return info;
    clear_matrix(submatrix_of(p->b, n, 0, m - n, p->b.cols));
    const apply_q_problem back = {
        {factoring.a, p->tau, p->a.down}, p->b, .are_moderate = true, .is_v_conjugated = is_wide};
    return kernels_of(type)->apply_q(&back, room);
}

route_id brisk_run_least_squares(element_type type, const least_squares_problem *p, ptrdiff_t *info,
                                 call_site *site) {
    if (p->a.rows == 0 || p->a.cols == 0 || p->b.cols == 0) {
        clear_matrix(p->b);
        return outcome_of(0, ROUTE_TRIVIAL, info, site);
    }
    /* LAPACK gives a matrix of zeros a solution of zeros, and no error. */
    if (starts_with_zeros(type, p->a.rows < p->a.cols ? transpose_of(p->a) : p->a))
        return brisk_decline(info, site);
    if (p->is_adjoint || p->a.rows < p->a.cols)
        return outcome_of(by_kernels(type, p, site), ROUTE_DIRECT, info, site);
    const route_id route =
        brisk_run_qr(type, &(qr_problem){.a = p->a, .tau = p->tau, .b = p->b, .solves = true}, info, site);
    if (route != ROUTE_FALLBACK && *info == 0)
        *info = solve_with_r(type, p);
    return route;
}
