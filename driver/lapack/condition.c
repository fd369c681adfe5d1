/* gecon, pocon and trcon. */
#include "driver/lapack/blocks.h"

/* LAPACK scales its solves so that they cannot overflow, and so neither raises a flag nor meets a trap. */
static ptrdiff_t quietly(element_type type, const condition_problem *p) {
    const uint64_t modes = brisk_float_modes();
    const unsigned flags = brisk_float_flags();
    brisk_set_float_modes(modes);
    const ptrdiff_t n = p->factors.n;
    const matrix_view x = {p->work, n, 1, bytes_of(type), n * bytes_of(type)};
    solve_problem solves[] = {{p->factors, x}, {changed_factors(p->factors, FACTOR_ADJOINT), x}};
    estimation e = {0};
    for (kernels_of(type)->condition(p, &e); e.sides > 0; kernels_of(type)->condition(p, &e)) {
        solves[e.is_adjoint].b.cols = e.sides;
        if (is_narrow_solve(type, n, 1)) /* which rounds as the reference does */
            kernels_of(type)->narrow_solve(&solves[e.is_adjoint].factors, &solves[e.is_adjoint].b);
        else if (solve_if_small(type, &solves[e.is_adjoint]) == DECLINED)
            brisk_solve_in_blocks(type, &solves[e.is_adjoint]);
    }
    brisk_restore_float_state(modes, flags);
    return e.is_unusual ? DECLINED : 0;
}

ptrdiff_t brisk_small_condition(element_type type, const condition_problem *p) {
    return is_small_call(type, p->factors.n, 1) ? quietly(type, p) : DECLINED;
}

route_id brisk_run_condition(element_type type, const condition_problem *p, ptrdiff_t *info,
                             call_site *site) {
    const ptrdiff_t n = p->factors.n;
    const bool is_small = is_small_call(type, n, 1);
    *info = 0;
    if (brisk_leaves_to_lapack(site, is_small, TUNED_GECON, type, capped_product(n, n)))
        return ROUTE_FALLBACK;
    if (quietly(type, p) == DECLINED && brisk_forwards(site, BEATS_NONE))
        return ROUTE_FALLBACK;
    return is_small ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
