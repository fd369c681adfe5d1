/* A matrix-vector product whose columns are contiguous and long, from beyond L1. A group of columns at a time
   adds to a piece of y, which stays in L1. */
#include "kernel/generic/level2/by_parts.h"
#include "kernel/generic/level2/gemv_tiles.h"
#include "kernel/generic/level2/horizon.h"

/* Each needs its factor in registers. */
enum { GROUP = GEMV_TALL_GROUP / (TILE_SUMS > 16 ? 1 : PARTS) };

INLINE vec sum_of_group(char *const columns[GROUP], const by_parts *factors, ptrdiff_t at, vec signs) {
    by_parts sum = {0};
    UNROLL
    for (int c = 0; c < GROUP; c++) {
        const vec a = in_register(vec_load(columns[c] + at));
        sum = c == 0 ? product_of(a, factors[c]) : plus_product(sum, a, factors[c]);
    }
    return vec_flip(joined(sum), signs);
}

/* conj(A) x is the conjugate of A conj(x). The last vector moves up to end with the rows, so it is computed
 * first. */
INLINE void add_group(use_of_c use, const gemv_problem *p, const char *a, const char *x, char *y,
                      ptrdiff_t bytes) {
    const vec signs = conjugating_if(IS_COMPLEX && p->conjugates_a);
    const vec_factor alpha = vec_factor_of(&p->alpha), beta = vec_factor_of(&p->beta);
    const horizon ahead = horizon_of(0, bytes, GROUP * p->a.across, 1);
    const ptrdiff_t last = bytes - VECTOR_BYTES;
    char *columns[GROUP];
    by_parts factors[GROUP];
    UNROLL
    for (int c = 0; c < GROUP; c++) {
        columns[c] = (char *)a + c * p->a.across;
        factors[c] = parts_by_lane(vec_flip(vec_splat_element(x + c * p->x_step), signs));
    }
    const vec old_last = use == C_UNREAD ? vec_zero() : vec_load(y + last);
    for (ptrdiff_t at = 0; at < last; at += VECTOR_BYTES) {
        look_ahead(GROUP, columns, at, &ahead, 1);
        vec_store(y + at,
                  with_c(use, vec_scale(sum_of_group(columns, factors, at, signs), alpha), y + at, beta));
    }
    look_ahead(GROUP, columns, round_up(last, CACHE_LINE), &ahead, 1);
    vec_store(y + last, with_c(use, vec_scale(sum_of_group(columns, factors, last, signs), alpha),
                               (const char *)&old_last, beta));
}

ptrdiff_t KERNEL(gemv_tall)(const gemv_problem *p, const char *a, const char *x, char *y, ptrdiff_t m) {
    enum { PIECE_ROWS = GEMM_NEAR_BYTES / 2 / ELEMENT_BYTES };
    const ptrdiff_t cols = p->a.cols / GROUP * GROUP;
    const use_of_c first = equals(&p->beta, 0) ? C_UNREAD : equals(&p->beta, 1) ? C_ADDED : C_SCALED;
    for (ptrdiff_t rows; m > 0; m -= rows, a += rows * ELEMENT_BYTES, y += rows * ELEMENT_BYTES) {
        rows = m < 2 * PIECE_ROWS ? m : PIECE_ROWS;
        for (ptrdiff_t j = 0; j < cols; j += GROUP)
            add_group(j == 0 ? first : C_ADDED, p, a + j * p->a.across, x + j * p->x_step, y,
                      rows * ELEMENT_BYTES);
    }
    return cols;
}
