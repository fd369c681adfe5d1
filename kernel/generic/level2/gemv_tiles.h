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

/* For contiguous columns of more than a vector, and a contiguous y. */
INTERNAL gemv_strip KERNEL(gemv_tall);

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

#endif
