/* ger on long columns. Its time goes to the stores, so these are aligned, but for one at each end that
   overlaps its neighbour. Two that overlap are both computed before either is stored. */
#include "kernel/generic/level2/ger.h"

INLINE vec updated(const char *a, const char *x, ptrdiff_t at, vec_factor factor) {
    return vec_scale_add(vec_load(x + at), factor, vec_load(a + at));
}

INLINE void update_two(char *a, const char *x, ptrdiff_t first, ptrdiff_t second, vec_factor factor) {
    const vec u = updated(a, x, first, factor), v = updated(a, x, second, factor);
    vec_store(a + first, u);
    vec_store(a + second, v);
}

INLINE void update_column(char *a, const char *x, ptrdiff_t bytes, vec_factor factor) {
    ptrdiff_t at = VECTOR_BYTES - (ptrdiff_t)((uintptr_t)a & (VECTOR_BYTES - ELEMENT_BYTES));
    update_two(a, x, 0, at, factor);
    for (at += VECTOR_BYTES; at < bytes - 3 * VECTOR_BYTES; at += 2 * VECTOR_BYTES)
        update_two(a, x, at, at + VECTOR_BYTES, factor);
    if (at < bytes - 2 * VECTOR_BYTES) {
        vec_store(a + at, updated(a, x, at, factor));
        at += VECTOR_BYTES;
    }
    update_two(a, x, at, bytes - VECTOR_BYTES, factor);
}

void KERNEL(ger_tall)(const ger_problem *p, char *a, const char *x, ptrdiff_t bytes) {
    const ptrdiff_t across = p->a.across, y_step = p->y_step;
    const vec_factor alpha = vec_factor_of(&p->alpha);
    const vec x_signs = conjugating_if(p->conjugates_x), y_signs = conjugating_if(p->conjugates_y);
    const char *y = p->y;
    for (ptrdiff_t left = p->a.cols; left > 0; left--, a += across, y += y_step) {
        vec_factor factor = vec_factor_by_lane(vec_scale(vec_flip(vec_splat_element(y), y_signs), alpha));
        /* The factor takes the signs that would conjugate x. */
        factor = (vec_factor){vec_flip(factor.re, x_signs), vec_flip(factor.im, vec_swap_pairs(x_signs))};
        update_column(a, x, bytes, factor);
    }
}
