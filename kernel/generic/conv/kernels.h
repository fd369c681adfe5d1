/* What the generic convolution files of one instruction set and real type share. */
#ifndef BRISK_CONV_KERNELS_H
#define BRISK_CONV_KERNELS_H

#include "kernel/conv.h"
#include "kernel/generic/variants.h"
#include "kernel/simd/lanes.h"
#include "shapes.h"

/* A tile is at most CONV_VECTORS (of shapes.h) tall, and has at most PANEL_SUMS sums. */
#define CONV_COLS(vectors) (PANEL_SUMS / (vectors) < CONV_MOST_COLS ? PANEL_SUMS / (vectors) : CONV_MOST_COLS)
#define IS_CONV_TILE(vectors, cols) ((vectors) <= CONV_VECTORS && (cols) <= CONV_COLS(vectors))

enum { DOUBLES_TILES = (int)PANEL_SUMS >= 2 * (int)CONV_MOST_COLS };

// clang-format off
#define FOR_CONV_COLS(X, vectors) \
    X(vectors, 1) X(vectors, 2) X(vectors, 3) X(vectors, 4) X(vectors, 5) X(vectors, 6) X(vectors, 7) X(vectors, 8)
/* Applies X(vectors, cols) to every shape that some instruction set has. */
#define FOR_CONV_TILES(X) FOR_CONV_COLS(X, 1) FOR_CONV_COLS(X, 2) FOR_CONV_COLS(X, 3) FOR_CONV_COLS(X, 4)
// clang-format on

/* Where FOR_CONV_TILES lists a shape. */
INLINE ptrdiff_t conv_tile_index(ptrdiff_t vectors, ptrdiff_t cols) {
    return (vectors - 1) * CONV_MOST_COLS + cols - 1;
}

/* Columns cut as evenly as tiles allow: `wide` tiles of cols + 1, then the others of `cols`. */
typedef struct {
    ptrdiff_t tiles, cols, wide;
} col_split;

INLINE col_split split_cols(ptrdiff_t count, ptrdiff_t vectors) {
    static const uint8_t most[] = {CONV_COLS(1), CONV_COLS(2), CONV_COLS(3), CONV_COLS(4)};
    const ptrdiff_t tiles = divide_up(count, most[vectors - 1]), cols = divide_down(count, tiles);
    return (col_split){tiles, cols, count - cols * tiles};
}

/* The larger of v and 0. A NaN stays. */
INLINE vec vec_rectify(vec v) { return vec_keep(~(v < vec_zero()), v); }

INLINE void prefetch_lines(const char *start, ptrdiff_t bytes) {
    UNROLL
    for (ptrdiff_t at = 0; at < bytes; at += CACHE_LINE)
        prefetch_to_l1(start + at);
}

/* Up to `most` contiguous bytes. A short rest of the run comes along, since it would waste a tile. */
INLINE lookahead take_from_agenda(conv_agenda *a, ptrdiff_t most) {
    if (a->now.count == 0) {
        if (a->next.count == 0)
            return (lookahead){0};
        a->now = a->next;
        a->next.count = 0;
    }
    const ptrdiff_t left = a->now.bytes - a->done;
    const lookahead piece = {a->now.start + a->done, left <= most + most / 2 ? left : most};
    a->done += piece.bytes;
    if (piece.bytes == left) {
        a->done = 0;
        a->now.start += --a->now.count ? a->now.step : 0;
    }
    return piece;
}

/* These two are compiled for every vector width. */
typedef void pass_kernel(const conv_pass *pass);
typedef void planes_kernel(const conv_planes *planes);
INTERNAL pass_kernel KERNEL(conv_along_filters_16), KERNEL(conv_along_filters_32),
    KERNEL(conv_along_filters_64);
INTERNAL planes_kernel KERNEL(conv_planes_16), KERNEL(conv_planes_32), KERNEL(conv_planes_64);

INTERNAL void KERNEL(conv_along_pixels)(const conv_pass *pass);
INTERNAL void KERNEL(conv_along_channels)(const conv_pass *pass);
INTERNAL void KERNEL(conv_slide)(const conv_row *row);
INTERNAL void KERNEL(conv_move)(char *to, box_steps to_steps, const char *from, box_steps from_steps,
                                box_sizes sizes);
INTERNAL void KERNEL(conv_clear)(char *to, box_steps steps, box_sizes sizes);
INTERNAL void KERNEL(winograd_multiply)(const winograd_product *product);
INTERNAL void KERNEL(winograd_peaks)(char *to, const char *from, box_steps steps, box_sizes sizes);
INTERNAL void KERNEL(winograd_judge)(bool *verdicts, const winograd_band *band);
extern INTERNAL const winograd_transforms KERNEL(winograd_transforms)[WINOGRAD_COUNT];

#endif
