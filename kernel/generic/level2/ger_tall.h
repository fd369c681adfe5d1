/* ger on long columns. Its time goes to the stores, so these are aligned, but for one at each end that
   overlaps its neighbour. Two that overlap are both computed before either is stored. */
#ifndef BRISK_GER_TALL_H
#define BRISK_GER_TALL_H

#include "kernel/generic/routines.h"
#include "kernel/simd/vector_ops.h"

/* update_rows in the widest vectors. */
INTERNAL void KERNEL(ger_tall)(const ger_problem *p, const char *x, ptrdiff_t first, ptrdiff_t rows);

INLINE vec updated(const char *a, const char *x, ptrdiff_t at, vec_factor factor) {
    return vec_scale_add(in_register(vec_load(x + at)), factor, vec_load(a + at));
}

INLINE void update_two(char *a, const char *x, ptrdiff_t first, ptrdiff_t second, vec_factor factor) {
    const vec u = updated(a, x, first, factor), v = updated(a, x, second, factor);
    vec_store(a + first, u);
    vec_store(a + second, v);
}

/* `bytes` is more than three vectors. Unless `next` is 0, it prefetches what lies that far ahead. */
INLINE void update_column(char *a, const char *x, ptrdiff_t bytes, vec_factor factor, ptrdiff_t next) {
    enum { RUN = 4 };
    ptrdiff_t at = VECTOR_BYTES - (ptrdiff_t)((uintptr_t)a & (VECTOR_BYTES - ELEMENT_BYTES));
    update_two(a, x, 0, at, factor);
    for (at += VECTOR_BYTES; at < bytes - (RUN + 1) * VECTOR_BYTES; at += RUN * VECTOR_BYTES) {
        vec sums[RUN];
        UNROLL
        for (int v = 0; v < RUN; v++)
            sums[v] = updated(a, x, at + v * VECTOR_BYTES, factor);
        UNROLL
        for (int v = 0; v < RUN; v++) {
            if (next && v * VECTOR_BYTES % CACHE_LINE == 0)
                prefetch_to_l2(a + at + v * VECTOR_BYTES + next);
            vec_store(a + at + v * VECTOR_BYTES, sums[v]);
        }
    }
    for (; at < bytes - 2 * VECTOR_BYTES; at += VECTOR_BYTES)
        vec_store(a + at, updated(a, x, at, factor));
    update_two(a, x, at, bytes - VECTOR_BYTES, factor);
}

/* Updates so many rows from `first` on, for which x is contiguous. The processor follows whole columns by
   itself, but would start afresh on each piece of one. */
INLINE void update_rows(bool is_piece, const ger_problem *p, const char *x, ptrdiff_t first, ptrdiff_t rows) {
    const ptrdiff_t across = p->a.across, y_step = p->y_step;
    const vec_factor alpha = vec_factor_of(&p->alpha);
    const vec x_signs = conjugating_if(p->conjugates_x), y_signs = conjugating_if(p->conjugates_y);
    const char *y = p->y;
    char *a = p->a.data + first * ELEMENT_BYTES;
    for (ptrdiff_t left = p->a.cols; left > 0; left--, a += across, y += y_step) {
        vec_factor factor = vec_factor_by_lane(vec_scale(vec_flip(vec_splat_element(y), y_signs), alpha));
        /* The factor takes the signs that would conjugate x. */
        factor = (vec_factor){vec_flip(factor.re, x_signs), vec_flip(factor.im, vec_swap_pairs(x_signs))};
        update_column(a, x, rows * ELEMENT_BYTES, factor, is_piece && left > 1 ? across : 0);
    }
}

#endif
