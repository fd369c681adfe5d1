/* Chooses how to compute a block from operands as they lie. Inline, because the smallest calls pass here. */
#ifndef BRISK_GEMM_METHOD_H
#define BRISK_GEMM_METHOD_H

#include "kernel/kernel.h"

/* Costs, in vector multiply-adds. */
enum {
    TRANSPOSE_COST = 5, /* to bring one vector into the other order */
    REDUCE_COST = 10,   /* to sum one real across the lanes, and update C with it */
    SCATTER_COST = 5,   /* to update one real of C by itself */
    SETUP_COST = 150,   /* to start any method but the tiles */
    /* Sizes count up to here, where the choice no longer depends on them, so that no product overflows. */
    COST_SIZE_LIMIT = 1 << 16,
};

INLINE ptrdiff_t vectors_for(const gemm_kernels *kernels, ptrdiff_t elements) {
    return (elements + kernels->lanes - 1) >> __builtin_ctz((unsigned)kernels->lanes);
}

INLINE gemm_method choose_method(const gemm_kernels *kernels, const gemm_terms *t, ptrdiff_t rows,
                                 ptrdiff_t cols) {
    const ptrdiff_t element = kernels->element_bytes, parts = kernels->parts;
    const gemm_method by_tiles = t->a_down == element ? METHOD_TILES : METHOD_COPIED;
    if (rows > GEMM_THIN && by_tiles == METHOD_TILES)
        return by_tiles;
    const ptrdiff_t m = smaller(rows, COST_SIZE_LIMIT), n = smaller(cols, COST_SIZE_LIMIT);
    const ptrdiff_t k = smaller(t->k, COST_SIZE_LIMIT);
    ptrdiff_t least =
        vectors_for(kernels, m) * k * (n * parts + (by_tiles == METHOD_COPIED ? TRANSPOSE_COST : 0));
    gemm_method best = by_tiles;
    if (least <= SETUP_COST)
        return best;

    const bool copies_a = t->a_across != element, copies_b = t->b_down != element;
    const ptrdiff_t copied_lines = (copies_a ? m : 0) + (copies_b ? n : 0);
    if (k >= kernels->lanes && !(copies_a && copies_b) && copied_lines <= GEMM_THIN) {
        const ptrdiff_t steps = vectors_for(kernels, k);
        const ptrdiff_t cost = SETUP_COST + m * n * parts * (steps + steps / 4 + REDUCE_COST) +
                               (copied_lines ? larger(steps * copied_lines * TRANSPOSE_COST, k * 2) : 0);
        if (cost < least) {
            least = cost;
            best = METHOD_DOTS;
        }
    }
    if (t->b_across == element && m <= GEMM_THIN &&
        SETUP_COST + m * parts * (vectors_for(kernels, n) * k + n * SCATTER_COST) < least)
        best = METHOD_FLIPPED;
    return best;
}

#endif
