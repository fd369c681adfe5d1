/* What the generic GEMM files of one instruction set and element type share. */
#ifndef BRISK_GEMM_KERNELS_H
#define BRISK_GEMM_KERNELS_H

#include "kernel/generic/variants.h"
#include "kernel/simd/vector_ops.h"
#include "shapes.h"

/* The tiles of one height, by number of columns. */
typedef struct {
    ptrdiff_t max_cols;
    uint64_t reciprocal; /* 2^32 / max_cols, rounded up: a division would cost as much as a small tile */
    gemm_tile *by_cols[1 + 16];
} tile_family;

/* The families of one vector width, by height in vectors. Height 0 is a partial vector. Only the widest
   vectors have heights above 1. */
extern INTERNAL const tile_family KERNEL(gemm_tiles_16)[], KERNEL(gemm_tiles_32)[], KERNEL(gemm_tiles_64)[];

/* Strips of any width for a real type and k up to SHALLOW_DEPTH, likewise by vector width and height. */
extern INTERNAL gemm_block *const KERNEL(gemm_across_16)[], *const KERNEL(gemm_across_32)[],
                                                                *const KERNEL(gemm_across_64)[];

/* The entry of such a table for `rows`, which its tallest tile covers. */
#define TILE_FOR_ROWS(name, rows)                                                                            \
    ((rows) >= LANES ? KERNEL_OF_WIDTH(name) + divide_up(rows, LANES)                                        \
                     : NARROWEST(name, (rows)*ELEMENT_BYTES) +                                               \
                           ((rows)*ELEMENT_BYTES == 16 || (rows)*ELEMENT_BYTES == 32))[0]

/* The rows of the next strip of up to `vectors`, with `left` to go, such that the last is not a thin one. */
INLINE ptrdiff_t next_strip(ptrdiff_t left, ptrdiff_t vectors) {
    const ptrdiff_t most = vectors * LANES;
    return left <= most ? left : left <= most + LANES && vectors > 2 ? most - LANES : most;
}

INTERNAL gemm_block KERNEL(gemm_tiles), KERNEL(gemm_copied), KERNEL(gemm_dots), KERNEL(gemm_flipped),
    KERNEL(gemm_vector), KERNEL(gemm_shallow), KERNEL(gemm_respaced), KERNEL(gemm_stream), KERNEL(gemm_scale),
    KERNEL(gemm_packed_ab), KERNEL(gemm_packed_a);
/* For callers that have a buffer on the stack already: these never make one. A's columns must be contiguous.
 */
INTERNAL gemm_block KERNEL(gemm_tiles_in_place), KERNEL(gemm_stream_in_place);
INTERNAL gemm_turned_tile KERNEL(gemm_turned);
INTERNAL gemm_pack_and_multiply KERNEL(gemm_pack_a_and_multiply);
INTERNAL gemm_pack KERNEL(gemm_pack_a), KERNEL(gemm_pack_b);
INTERNAL gemm_tile *KERNEL(gemm_tile_for)(ptrdiff_t m, ptrdiff_t n);

/* Computes most of a block of NARROW_COLS or more columns, if its shape suits. Returns the columns done. */
INTERNAL ptrdiff_t KERNEL(gemm_narrow)(const gemm_terms *t, const char *a, const char *b, char *c,
                                       ptrdiff_t m, ptrdiff_t n);
enum { NARROW_COLS = 192 }; /* fewer would not repay spreading A over the lanes */

enum { SHALLOW_DEPTH = GEMM_SHALLOW_REALS / PARTS };

/* Makes `count` lines of `depth` elements, each contiguous and `line_step` apart, into `depth` lines that are
   `to_step` apart. Those are written in whole vectors, so `to_step` must leave room for that. */
INTERNAL void KERNEL(gemm_transpose)(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t line_step,
                                     ptrdiff_t count, ptrdiff_t depth);

/* gemm_transpose for a fixed count of at most one vector and a depth of at least a block, by vector width and
   count. */
typedef void line_transposer(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t line_step,
                             ptrdiff_t depth);
extern INTERNAL line_transposer *const KERNEL(gemm_transposers_16)[],
    *const KERNEL(gemm_transposers_32)[], *const KERNEL(gemm_transposers_64)[];

INLINE line_transposer *transposer_for(ptrdiff_t count) {
    return NARROWEST(gemm_transposers, count * ELEMENT_BYTES)[count];
}

/* C = the transpose of `rows` + beta C, for an m x n block of C. The rows are read in whole blocks. */
INTERNAL void KERNEL(gemm_merge)(const gemm_terms *t, const char *rows, ptrdiff_t row_step, char *c,
                                 ptrdiff_t m, ptrdiff_t n);

/* gemm_merge for one vector of rows, by vector width. */
typedef void row_merger(const gemm_terms *t, const char *rows, ptrdiff_t row_step, char *c, ptrdiff_t n);
INTERNAL row_merger KERNEL(gemm_merge_16), KERNEL(gemm_merge_32), KERNEL(gemm_merge_64);

typedef enum { NO_PREFETCH, TO_L1, TO_L2 } prefetch_level;

/* The level and the length are constants. */
INLINE void prefetch_run(prefetch_level level, const char *start, ptrdiff_t bytes) {
    UNROLL
    for (ptrdiff_t line = 0; line < bytes; line += CACHE_LINE) {
        if (level == TO_L1)
            prefetch_to_l1(start + line);
        else if (level == TO_L2)
            prefetch_to_l2(start + line);
    }
}

/* What beta asks for. A complex 1 is no factor, since it would turn Inf to NaN. */
typedef enum { C_UNREAD, C_ADDED, C_SCALED } use_of_c;

INLINE use_of_c use_of(const scalar *beta) {
    return equals(beta, 0) ? C_UNREAD : IS_COMPLEX && equals(beta, 1) ? C_ADDED : C_SCALED;
}

/* Calls an inline function with the use of C as a constant first argument, so that its loops have no test. */
#define FOR_USE_OF_C(t, function, ...)                                                                       \
    (equals(&(t)->beta, 0)                 ? function(C_UNREAD, __VA_ARGS__)                                 \
     : IS_COMPLEX && equals(&(t)->beta, 1) ? function(C_ADDED, __VA_ARGS__)                                  \
                                           : function(C_SCALED, __VA_ARGS__))

INLINE vec with_c(use_of_c use, vec sum, const char *c, vec_factor beta) {
    return use == C_UNREAD ? sum : use == C_ADDED ? sum + vec_load(c) : vec_scale_add(vec_load(c), beta, sum);
}

enum {
    PANEL_ROWS = PANEL_VECTORS * LANES,
    PANEL_COLS = PANEL_SUMS / PANEL_VECTORS / PARTS,
};

/* One element of C = alpha * sum + beta * C, for the kernels whose sums do not lie along C's columns. */
INLINE void update_element(const gemm_terms *t, char *c, const real sum[PARTS]) {
    const real *alpha = REALS_OF(t->alpha), *beta = REALS_OF(t->beta);
    unaligned_real *out = (unaligned_real *)c;
    real re = sum[0], im = sum[PARTS - 1];
    if (!IS_COMPLEX) {
        out[0] = beta[0] == 0 ? alpha[0] * re : alpha[0] * re + beta[0] * out[0];
        return;
    }
    if (!equals(&t->alpha, 1)) {
        re = alpha[0] * sum[0] - alpha[1] * sum[PARTS - 1];
        im = alpha[0] * sum[PARTS - 1] + alpha[1] * sum[0];
    }
    if (equals(&t->beta, 1)) {
        re += out[0];
        im += out[1];
    } else if (!equals(&t->beta, 0)) {
        re += beta[0] * out[0] - beta[1] * out[1];
        im += beta[0] * out[1] + beta[1] * out[0];
    }
    out[0] = re;
    out[1] = im;
}

#endif
