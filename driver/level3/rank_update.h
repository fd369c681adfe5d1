/* What the files of the rank updates share. */
#ifndef BRISK_DRIVER_RANK_UPDATE_H
#define BRISK_DRIVER_RANK_UPDATE_H

#include "driver/gemm/routes.h"
#include "driver/level3/level3.h"

/* The terms from l on, `depth` or as many as are left. Every piece after the first adds to C. */
INLINE rank_update piece_of_k(element_type type, const rank_update *p, ptrdiff_t l, ptrdiff_t depth) {
    rank_update piece = *p;
    for (update_product *product = piece.products; product < piece.products + p->count; product++) {
        product->terms.k = smaller(depth, product->terms.k - l);
        product->a += l * product->terms.a_across;
        product->b += l * product->terms.b_down;
        if (l > 0)
            product->terms.beta = one_of(type);
    }
    return piece;
}

/* The triangle of that size on the diagonal, from row and column `first`. */
INLINE rank_update triangle_from(element_type type, const rank_update *p, ptrdiff_t first, ptrdiff_t size) {
    rank_update part = *p;
    part.n = size;
    part.c += first * (bytes_of(type) + p->products->terms.c_across);
    for (update_product *product = part.products; product < part.products + p->count; product++) {
        product->a += first * product->terms.a_down;
        product->b += first * product->terms.b_across;
    }
    return part;
}

/* The largest order whose packed columns fit a thread's scratch. */
ptrdiff_t brisk_most_packed_order(element_type type, const rank_update *p);

/* A Hermitian C must have a beta of 0 or 1. */
void brisk_update_packed(element_type type, const rank_update *p, int threads);

#endif
