/* What the files of gemv share. */
#ifndef BRISK_GEMV_TILES_H
#define BRISK_GEMV_TILES_H

#include "kernel/generic/gemm/kernels.h"
#include "kernel/level2.h"

/* A strip of m rows of the problem, whose operands start at a, x and y instead. So strips share one
   description, and what differs stays in registers. */
typedef void gemv_strip(const gemv_problem *p, const char *a, const char *x, char *y, ptrdiff_t m);

/* By vector width, and then by height in vectors, as the GEMM tiles are. y is contiguous. */
typedef gemv_strip *const gemv_tile_table[];
extern INTERNAL gemv_tile_table KERNEL(gemv_by_columns_16), KERNEL(gemv_by_columns_32),
    KERNEL(gemv_by_columns_64);
/* By vector width, for any m. x and y are contiguous. */
INTERNAL gemv_strip KERNEL(gemv_by_rows_16), KERNEL(gemv_by_rows_32), KERNEL(gemv_by_rows_64);

/* Computes most of the rows, for contiguous ones of up to GEMV_SHORT_ROW terms. Returns the rows done. */
INTERNAL ptrdiff_t KERNEL(gemv_short_rows)(const gemv_problem *p, const char *a, const char *x, char *y,
                                           ptrdiff_t m);

/* Computes all the rows, which must fill a vector, with most of the columns. Returns the columns done. y is
 * contiguous. */
INTERNAL ptrdiff_t KERNEL(gemv_tall)(const gemv_problem *p, const char *a, const char *x, char *y,
                                     ptrdiff_t m);

/* The problem as a product of one column, for what gemv borrows from GEMM. */
INLINE void describe_as_product(gemm_terms *t, const gemv_problem *p) {
    t->k = p->a.cols;
    t->a_down = p->a.down;
    t->a_across = p->a.across;
    t->b_down = p->x_step;
    t->b_across = t->c_across = 0;
    copy_scalar(&t->alpha, &p->alpha);
    copy_scalar(&t->beta, &p->beta);
    t->conjugate = IS_COMPLEX && p->conjugates_a ? CONJUGATE_A : 0;
}

/* y = product + beta y, for one element and for a block. A complex 1 is no factor: it would turn Inf to NaN.
 */
INLINE bool is_complex_one(element x) { return IS_COMPLEX && element_re(x) == 1 && element_im(x) == 0; }

INLINE void update_y(char *y, element product, element beta) {
    element_store(y, element_is_zero(beta)  ? product
                     : is_complex_one(beta) ? element_add(element_at(y), product)
                                            : element_multiply_add(beta, element_at(y), product));
}

INLINE void update_block_of_y(char *y, block product, element beta) {
    unaligned_block *const out = (unaligned_block *)y;
    if (!element_is_zero(beta)) {
        const block old = *out;
        product += is_complex_one(beta) ? old : block_times(old, beta);
    }
    *out = product;
}

#endif
