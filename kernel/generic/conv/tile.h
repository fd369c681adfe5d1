/* What the tiles of a conv_pass share. A table of offsets leads from each pixel to its inputs, so one loop
   serves every filter size, stride, dilation and layout. */
#ifndef BRISK_CONV_TILE_H
#define BRISK_CONV_TILE_H

#include "kernel/generic/conv/kernels.h"
#include "kernel/generic/gemm/tile.h"

/* Column j of a tile's outputs is at `start` plus offsets[j], or without those plus j steps of the pass. */
typedef struct {
    char *start;
    const ptrdiff_t *offsets;
} tile_outputs;

/* For the columns in their order. */
INLINE char *next_column(tile_outputs *out, ptrdiff_t step) {
    char *const start = out->start;
    if (out->offsets)
        return start + *out->offsets++;
    out->start = (char *)opaque(start + step);
    return start;
}

/* Adds the bias or the earlier passes' sums, rectifies and stores. The bias of sum (v, j) is a vector at
   v * VECTOR_BYTES, or with `bias_by_col` the real at j. */
INLINE void finish(tile_shape s, vec *sums, const conv_pass *p, const char *bias, bool bias_by_col,
                   tile_outputs out) {
    const ptrdiff_t step = p->out_step;
    if (!p->bias) {
        tile_outputs earlier = out;
        UNROLL
        for (int j = 0; j < s.cols; j++)
            tile_add_c(tile_column(s), sums + j * s.vectors, next_column(&earlier, step), 0, NULL);
    } else {
        UNROLL
        for (int i = 0; i < s.cols * s.vectors; i++)
            sums[i] += bias_by_col ? vec_splat(real_at(bias + i / s.vectors * REAL_BYTES))
                                   : vec_load(bias + i % s.vectors * VECTOR_BYTES);
    }
    if (p->rectifies) {
        UNROLL
        for (int i = 0; i < s.cols * s.vectors; i++)
            sums[i] = vec_rectify(sums[i]);
    }
    UNROLL
    for (int j = 0; j < s.cols; j++)
        tile_store(tile_column(s), sums + j * s.vectors, next_column(&out, step), 0);
}

INLINE tile_shape whole_tile(int vectors, int cols) { return tile_shape_of(vectors, cols, vectors * LANES); }

/* Where a tile of pixels is. */
typedef struct {
    const ptrdiff_t *pixels;
    tile_outputs out;
    const char *ahead;
    ptrdiff_t ahead_step; /* for each term */
} tile_cursor;

typedef void tile_function(const conv_pass *p, const tile_cursor *at);

INLINE void look_ahead(tile_cursor *at, const conv_pass *p, lookahead piece, ptrdiff_t terms) {
    at->ahead = piece.bytes ? piece.start : p->weights;
    at->ahead_step = piece.bytes ? smaller(CACHE_LINE, divide_up(piece.bytes, terms)) : 0;
}

#endif
