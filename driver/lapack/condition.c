/* gecon, pocon and trcon. */
#include "driver/lapack/blocks.h"

/* LAPACK scales its solves so that they cannot overflow, and so neither raises a flag nor meets a trap. */
static ptrdiff_t quietly(element_type type, const condition_problem *p) {
    const uint64_t modes = brisk_float_modes();
    const unsigned flags = brisk_float_flags();
    brisk_set_float_modes(modes);
    const ptrdiff_t info = kernels_of(type)->condition(p);
    brisk_restore_float_state(modes, flags);
    return info;
}

ptrdiff_t brisk_small_condition(element_type type, const condition_problem *p) {
    return is_small_call(type, p->factors.n, 1) ? quietly(type, p) : DECLINED;
}

route_id brisk_condition(element_type type, const condition_problem *p, ptrdiff_t *info, call_site *site) {
    const ptrdiff_t n = p->factors.n;
    const bool is_small = is_small_call(type, n, 1);
    *info = 0;
    /* The kernel has only slow loops for so long a column. */
    if (n * bytes_of(type) > HALF_STACK_BYTES ? brisk_forwards(site, BEATS_NONE)
                                              : brisk_leaves_to_lapack(site, is_small, TUNED_GECON, type, n * n))
        return ROUTE_FALLBACK;
    if (quietly(type, p) == DECLINED && brisk_forwards(site, BEATS_NONE))
        return ROUTE_FALLBACK;
    return is_small ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
