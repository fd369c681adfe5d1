/* Chooses among the methods of kernel/gemm.h, which compute an m x n block of C without packing the operands.
   It estimates what each would cost, and takes the cheapest. All of it is inline, because small calls pass
   here.

   In gemm_terms, `down` and `across` are an operand's steps in bytes to its next row and its next column. So
   a_down == element_bytes says that A's columns are contiguous. kernels->parts is 2 for complex types,
   else 1. Rows or columns are crowded if they lie a large power of two apart, and so evict each other from
   L1. */
#ifndef BRISK_GEMM_METHOD_H
#define BRISK_GEMM_METHOD_H

#include "kernel/kernel.h"

/* Only the ratios of these costs matter. They are fitted to the times of every method on random shapes, with
   AVX2 and with AVX-512. */
enum {
    FMA_COST = 4,        /* one multiply-add of vectors */
    LONE_FMA_COST = 5,   /* one in a tile of one vector, which has a load for each */
    LOAD_COST = 4,       /* a tile's vector of A */
    WAIT_COST = 24,      /* a step of a tile that has too few sums to hide their latency */
    UPDATE_COST = 5,     /* a tile's vector of C */
    TRANSPOSE_COST = 20, /* to bring one vector into the other order */
    DOT_LOAD_COST = 3,   /* a vector of either operand of the dot products */
    REDUCE_COST = 22,    /* to sum one real across the lanes, and update C with it */
    DOT_TILE_COST = 30,  /* a complex row's share of starting and ending a tile of dot products */
    FAR_B_COST = 2,      /* a tile's element of a B whose rows are contiguous, from beyond L1 */
    MERGE_COST = 9,      /* to turn one block into C */
    SCATTER_COST = 4,    /* to update one element of C by itself */
    GATHER_COST = 2,     /* to copy one element by itself */
    GEMV_COST = 6,       /* one vector of gemv's matrix */
    GEMV_ROW_COST = 9,   /* to sum one of its rows across the lanes */
    /* To start a method, and for that start to wait on a buffer that it has just written. */
    SETUP_COST = 50,
    BUFFER_COST = 240,
    /* Sizes count up to here, where the choice no longer depends on them, so that no product overflows. */
    COST_SIZE_LIMIT = 1 << 16,
};

typedef struct {
    gemm_method method;
    ptrdiff_t cost;
} method_choice;

typedef struct {
    ptrdiff_t m, n, k;
} product_size;

INLINE ptrdiff_t vectors_for(const gemm_kernels *kernels, ptrdiff_t elements) {
    return (elements + kernels->lanes - 1) >> __builtin_ctz((unsigned)kernels->lanes);
}

INLINE ptrdiff_t cost_of_tiles(const gemm_kernels *kernels, product_size s) {
    const ptrdiff_t vectors = vectors_for(kernels, s.m), fma = vectors == 1 ? LONE_FMA_COST : FMA_COST;
    return s.k * larger(vectors * (s.n * kernels->parts * fma + LOAD_COST), WAIT_COST) +
           vectors * s.n * UPDATE_COST;
}

/* The cost of transposing `lines` lines of `depth` elements, which are `step` bytes apart, into a buffer.
   Lines that are shorter than GEMM_BLOCK_BYTES and have gaps between them go element by element. */
INLINE ptrdiff_t cost_of_turning(const gemm_kernels *kernels, ptrdiff_t lines, ptrdiff_t depth,
                                 ptrdiff_t step) {
    const ptrdiff_t bytes = depth * kernels->element_bytes;
    return depth * (bytes < GEMM_BLOCK_BYTES && step != bytes ? lines * GATHER_COST
                                                              : vectors_for(kernels, lines) * TRANSPOSE_COST);
}

INLINE ptrdiff_t cost_of_dots(const gemm_kernels *kernels, product_size s) {
    const ptrdiff_t reals = s.m * s.n * kernels->parts;
    return SETUP_COST + vectors_for(kernels, s.k) * (reals * FMA_COST + (s.m + s.n) * DOT_LOAD_COST) +
           reals * REDUCE_COST + larger(s.m, s.n) * (kernels->parts - 1) * DOT_TILE_COST;
}

/* Tiles compute the transpose of C in a buffer, which is then turned into C in blocks; odd rows go one by
   one. */
INLINE ptrdiff_t cost_of_flipped(const gemm_kernels *kernels, product_size s) {
    const size_t bytes = (size_t)(s.m * kernels->element_bytes);
    const ptrdiff_t odd_rows =
        (ptrdiff_t)(bytes % GEMM_BLOCK_BYTES >> __builtin_ctz((unsigned)kernels->element_bytes));
    return BUFFER_COST + cost_of_tiles(kernels, (product_size){s.n, s.m, s.k}) +
           s.n * ((ptrdiff_t)(bytes / GEMM_BLOCK_BYTES) * MERGE_COST + odd_rows * SCATTER_COST);
}

/* For a C of one column, A is gemv's matrix and B its vector. For one row it is the other way round. */
INLINE ptrdiff_t cost_of_gemv(const gemm_kernels *kernels, const gemm_terms *t, product_size s) {
    const ptrdiff_t element = kernels->element_bytes;
    const bool is_column = s.n == 1;
    const ptrdiff_t rows = is_column ? s.m : s.n, down = is_column ? t->a_down : t->b_across,
                    x_step = is_column ? t->b_down : t->a_across;
    ptrdiff_t cost =
        SETUP_COST + (is_column || t->c_across == element ? 0 : BUFFER_COST + rows * SCATTER_COST);
    if (down == element)
        return cost + vectors_for(kernels, rows) * s.k * GEMV_COST;
    cost += x_step == element ? 0 : BUFFER_COST + s.k * GATHER_COST;
    if (rows > kernels->lanes && s.k <= GEMV_SHORT_ROW)
        return cost + cost_of_turning(kernels, rows, s.k, down);
    return cost + rows * (vectors_for(kernels, s.k) * GEMV_COST + GEMV_ROW_COST);
}

/* Whether METHOD_RESPACED pays: B's rows are crowded, and enough tiles read them to repay a copy. It needs
   short tiles, or the stack would hold too few columns of B beside a strip, which is one tile's rows of A. */
INLINE bool repays_respacing(const gemm_kernels *kernels, const gemm_terms *t, ptrdiff_t m, ptrdiff_t n) {
    enum { LEAST_STRIPS = 3, LEAST_TILES = 4, MOST_STRIP_BYTES = 128, CROWDING = 4 };
    return t->b_across == kernels->element_bytes && t->k > CROWDING * lines_that_stay(t->b_down) &&
           m >= (ptrdiff_t)LEAST_STRIPS * kernels->panel_rows &&
           n >= (ptrdiff_t)LEAST_TILES * kernels->panel_cols &&
           kernels->panel_rows * kernels->element_bytes <= MOST_STRIP_BYTES;
}

/* Whether METHOD_SHALLOW, which walks down each column of C in turn, beats tiles for a very short k. Tiles go
   across C a strip of rows at a time, and read A only once. They lose for complex types, where they have more
   to do for each vector; if C's columns are crowded, since every strip fetches them again; and on a tall,
   thin C. */
INLINE bool walks_down(const gemm_kernels *kernels, const gemm_terms *t, ptrdiff_t m, ptrdiff_t n) {
    enum { LEAST_VECTORS = 4, LONG_VECTORS = 24, FEW = 2 };
    if (t->k * kernels->parts > GEMM_SHALLOW_REALS || m < (ptrdiff_t)LEAST_VECTORS * kernels->lanes)
        return false;
    if (kernels->parts > 1 ||
        (n > lines_that_stay(t->c_across) && t->c_across > 2 * m * kernels->element_bytes))
        return true;
    return smaller(t->k, n) <= FEW && m >= smaller(LONG_VECTORS, LEAST_VECTORS + 2 * n) * kernels->lanes;
}

INLINE void consider(method_choice *best, gemm_method method, ptrdiff_t cost) {
    if (cost < best->cost)
        *best = (method_choice){method, cost};
}

INLINE method_choice choose_method(const gemm_kernels *kernels, const gemm_terms *t, ptrdiff_t m,
                                   ptrdiff_t n) {
    const ptrdiff_t element = kernels->element_bytes;
    const product_size s = {smaller(m, COST_SIZE_LIMIT), smaller(n, COST_SIZE_LIMIT),
                            smaller(t->k, COST_SIZE_LIMIT)};
    method_choice best = {METHOD_TILES, cost_of_tiles(kernels, s)};
    if (t->a_down != element)
        best = (method_choice){METHOD_COPIED,
                               best.cost + BUFFER_COST + cost_of_turning(kernels, s.m, s.k, t->a_down)};

    if (t->b_across == element) {
        best.cost += s.n * s.k * element > GEMM_NEAR_BYTES ? s.n * s.k * FAR_B_COST : 0;
        /* Each of its tiles would fetch crowded rows of B again. */
        if (m <= 2 * (ptrdiff_t)kernels->lanes || t->k <= 2 * lines_that_stay(t->b_down))
            consider(&best, METHOD_FLIPPED, cost_of_flipped(kernels, s));
    }
    const bool copies_a = t->a_across != element, copies_b = t->b_down != element;
    const ptrdiff_t copied_lines = (copies_a ? s.m : 0) + (copies_b ? s.n : 0);
    if (s.k >= kernels->lanes && !(copies_a && copies_b) && copied_lines <= GEMM_THIN) {
        const ptrdiff_t copying =
            BUFFER_COST + SETUP_COST +
            cost_of_turning(kernels, s.k, copied_lines, copies_a ? t->a_across : t->b_down);
        consider(&best, METHOD_DOTS, cost_of_dots(kernels, s) + (copied_lines ? copying : 0));
    }
    if (kernels->parts == 1 && (m == 1 || n == 1))
        consider(&best, METHOD_VECTOR, cost_of_gemv(kernels, t, s));
    if (best.method <= METHOD_COPIED && repays_respacing(kernels, t, m, n))
        best.method = METHOD_RESPACED;
    if (best.method != METHOD_VECTOR && walks_down(kernels, t, m, n))
        best.method = METHOD_SHALLOW;
    return best;
}

/* The last rows of a block, and the method that computes them apart from the others. */
typedef struct {
    ptrdiff_t rows;
    gemm_method method;
} peeling;

/* If m is not whole vectors, the few rows left over cost the tiles as much as a full vector. This peels them
   off if another method does them for less; else the result has 0 rows. `whole` is the choice for all m
   rows. */
INLINE peeling choose_peeling(const gemm_kernels *kernels, const gemm_terms *t, ptrdiff_t m, ptrdiff_t n,
                              method_choice whole) {
    enum { LEAST_WORK = 512 }; /* the multiply-adds of one vector of rows that repay a second kernel call */
    const ptrdiff_t left_over = m & (kernels->lanes - 1), rows = m - left_over;
    if (whole.method != METHOD_TILES || rows == 0 || left_over == 0 || n * t->k < LEAST_WORK)
        return (peeling){0};
    const method_choice rest = choose_method(kernels, t, left_over, n);
    const ptrdiff_t cost = rest.cost + SETUP_COST + cost_of_tiles(kernels, (product_size){rows, n, t->k});
    return (peeling){cost < whole.cost ? left_over : 0, rest.method};
}

#endif
