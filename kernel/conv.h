/* The contracts of the convolution kernels. Part of kernel.h.

   These kernels compute idle lanes, and may raise floating-point flags there. */
#ifndef BRISK_KERNEL_CONV_H
#define BRISK_KERNEL_CONV_H

#include "kernel/types.h"

/* The steps of a box of elements. */
typedef struct {
    ptrdiff_t channel, row, col;
} box_steps;

typedef struct {
    ptrdiff_t channels, rows, cols;
} box_sizes;

/* Output o sees the inputs o * stride + t * dilation - pad, for t below `taps`. Those outside are 0. */
typedef struct {
    ptrdiff_t inputs, outputs;
    ptrdiff_t taps, stride, dilation, pad;
} conv_axis;

/* Memory that a later kernel call will need. A kernel prefetches it into L2, spread over its own work. */
typedef struct {
    const char *start;
    ptrdiff_t bytes;
} lookahead;

typedef struct {
    const char *start;
    ptrdiff_t bytes, count, step;
} memory_runs;

/* Less urgent memory, which tiles prefetch and cross off when they have no lookahead left. */
typedef struct {
    memory_runs now, next;
    ptrdiff_t done; /* of the first run */
    ptrdiff_t pace; /* the bytes for each term that a tile adds */
} conv_agenda;

/* Each column of a tile may need an address of its own, and x86 has registers for about so many. */
enum { CONV_MOST_COLS = 8 };

/* What runs along a vector. */
typedef enum {
    ALONG_FILTERS,  /* a pixel's outputs; the inputs are broadcast */
    ALONG_PIXELS,   /* one filter's outputs; the weights are broadcast */
    ALONG_CHANNELS, /* a pixel's inputs and outputs, when each filter sees one channel or few */
    ALONG_COUNT
} conv_direction;

/* Adds `depth` terms to each output of `width` filters at `count` pixels. Term l of pixel i is

       ALONG_FILTERS    weights[l][f] * the element at window + pixels[i] + taps[l]
       ALONG_PIXELS     weights[l][f] * element i      from window + taps[l]
       ALONG_CHANNELS   weights[l][f] * element f      from window + pixels[i] + taps[l]

   The extent along the vectors is contiguous in `out`, and out_step is the other one's. That extent is whole
   vectors, but ALONG_FILTERS may have one narrower vector of 16 or 32 bytes, and ALONG_PIXELS any count from
   one vector up. ALONG_CHANNELS keeps the weights of each vector together, as [f / lanes][l][f % lanes], and
   always has a bias. */
typedef struct {
    const char *window, *weights;
    const ptrdiff_t *taps, *pixels;
    const ptrdiff_t *outs; /* ALONG_FILTERS may give each pixel's offset in `out`, instead of out_step */
    ptrdiff_t depth, width, count;
    char *out;
    ptrdiff_t out_step;
    const char *bias; /* what the terms are added to; NULL for what `out` holds */
    bool rectifies;
    bool streams; /* ALONG_PIXELS: the window is not in the cache yet */
    lookahead ahead;
    conv_agenda *agenda;
} conv_pass;

enum {
    SLIDE_MOST_ROWS = 7,
    SLIDE_MOST_TAPS = 7,
    SLIDE_MOST_STRIDE = 2,
    SLIDE_MIXED_TAPS = 3,
    SLIDE_PAIRED_TAPS = 3
};

/* `count` outputs in one row of a convolution whose groups lie within a vector. The images are NHWC. If a
   pixel is not whole vectors, its last one overlaps the one before. A filter's row has 3, 5 or 7 `taps`, and
   SLIDE_MIXED_TAPS if a group has several channels. A depthwise one gives the bits of ALONG_CHANNELS.

   The weights of a vector lie as [row][turn][tap][lane]. In turn t, lane i meets channel i ^ t. */
typedef struct {
    const char *in;
    ptrdiff_t rows, row_step; /* of the input: those that the filter meets, without the padding */
    ptrdiff_t taps, stride, turns;
    ptrdiff_t cols, left; /* the input's width, and the column of the first output's first tap */
    ptrdiff_t count;
    ptrdiff_t pixel_bytes, col_step; /* in both images */
    const char *weights;             /* of the first of those rows */
    ptrdiff_t weights_step;          /* to the next vector's */
    const char *bias, *zeros;        /* the last is a pixel of them */
    char *out;
    /* With `doubles_tiles`, a depthwise row of SLIDE_PAIRED_TAPS and a stride of 1 may bring a lower one
       along. That meets the rows from `lower_first` on, each with the filter's row before. The first meets
       `upper_rows`. */
    char *lower_out; /* or NULL */
    ptrdiff_t upper_rows, lower_first;
    bool rectifies;
    const char *in_ahead, *out_ahead; /* it prefetches as many pixels from here as it passes; or NULL */
} conv_row;

/* The height of a tile, and the largest extent, padding or span of a filter along an axis. */
enum { PLANES_TILE_ROWS = 8, PLANES_MOST_EXTENT = 1 << 24 };

/* Some whole rows of the outputs of `filters` filters in each of `groups` groups, from and to NCHW. Several
   groups have all their filters. x.stride is 1 or 2. Rows of padding are left out of the sums. */
typedef struct {
    const char *in, *weights, *bias; /* the weights are in the caller's order */
    char *out;
    conv_axis y, x;
    ptrdiff_t groups, channels, filters;
    ptrdiff_t row, rows;
    bool rectifies;
} conv_planes;

/* Whether a tile of planes loads an input once for a whole column of the filter. Its rows are then a
   dilation apart, which must leave it enough of them. */
INLINE bool shares_rows(const conv_axis *y, const conv_axis *x) {
    return (y->dilation == 1 || (y->stride == 1 && y->outputs / y->dilation > PLANES_TILE_ROWS / 2)) &&
           y->stride == x->stride && (y->taps == 3 || y->taps == 5 || (y->taps == 7 && y->stride == 1));
}

/* Whether two filters share its loads too, with `doubles_tiles`. */
INLINE bool pairs_filters(const conv_axis *y, const conv_axis *x) {
    return shares_rows(y, x) && y->taps * y->stride <= 6;
}

/* Winograd's F(m x m, 3 x 3) turns a tile of (m + 2)^2 pixels into as many `positions`. At each position, a
   product sums over the channels, and the m x m outputs are a combination of these sums. F(2x2, 5x5) has
   the tile, the points and so the errors of F(4x4, 3x3).

   Transformed tiles and their sums lie as [position][vector of channels][tile][lane]. */
typedef enum { WINOGRAD_2, WINOGRAD_4, WINOGRAD_6, WINOGRAD_2_OF_5, WINOGRAD_COUNT } winograd_size;

enum {
    WINOGRAD_MOST_OUTPUTS = 6,
    WINOGRAD_MOST_SIDE = WINOGRAD_MOST_OUTPUTS + 2,
    /* The most channels in one product. Their panel of weights fits L1, and short sums round less. */
    WINOGRAD_DEPTH = 64,
    WINOGRAD_DEPTH_STEP = 4,
    /* Every output of a tile has an error that follows the tile's largest input. That may be this many times
       the largest in an output's own window. Less would tighten the error's bound, but leave more tiles to a
       slower algorithm; the layers of a trained network stay below about 6. F(2x2, 3x3) needs no such limit:
       it makes each output from the inputs of its own window alone. */
    WINOGRAD_CONTRAST = 32,
};

INLINE ptrdiff_t outputs_of(winograd_size size) {
    return size == WINOGRAD_2_OF_5 ? 2 : 2 * (ptrdiff_t)size + 2;
}
/* By so many, a tile's inputs outnumber its outputs along a side. */
INLINE ptrdiff_t margin_of(winograd_size size) { return size == WINOGRAD_2_OF_5 ? 4 : 2; }
INLINE ptrdiff_t side_of(winograd_size size) { return outputs_of(size) + margin_of(size); }
INLINE ptrdiff_t positions_of(winograd_size size) { return side_of(size) * side_of(size); }

/* `count` tiles, each one vector of channels deep. The `next` steps lead to the following tile. */
typedef struct {
    ptrdiff_t count;
    ptrdiff_t row, col, next_pixels;
    ptrdiff_t position, next_positions;
} winograd_run;

/* What follows the output transform. */
typedef struct {
    const char *bias;
    ptrdiff_t next_bias;
    bool rectifies;
} winograd_ending;

typedef struct {
    /* From a panel of [channel][tap][filter] to one of [channel][filter] at each position. `width` is whole
       vectors. It computes in a wider type, and rounds once. */
    void (*filters)(char *to, ptrdiff_t position, const char *from, ptrdiff_t channels, ptrdiff_t width);
    void (*input)(char *positions, const char *pixels, const winograd_run *run);
    void (*output)(char *pixels, const char *positions, const winograd_run *run,
                   const winograd_ending *ending);
} winograd_transforms;

/* A row of tiles, as the largest magnitude of each of their pixels, padding included. */
typedef struct {
    char *peaks;          /* rows by cols, each with the margin */
    ptrdiff_t row;        /* a step, with room for cols to be rounded up to whole vectors */
    ptrdiff_t rows, cols; /* of outputs */
    winograd_size size;
    double ceiling;
} winograd_band;

/* sums[f][i] = or += weights[l][f] * tiles[l][i] at one position, for a `depth` that is a multiple of
   WINOGRAD_DEPTH_STEP or of the lanes, and a `width` of whole vectors. */
typedef struct {
    const char *weights, *tiles;
    char *sums;
    ptrdiff_t depth, width, count;
    ptrdiff_t vector_step; /* from one vector of channels to the next, in `tiles` and in `sums` */
    bool accumulates;
    bool looks_ahead; /* prefetches the weights that follow these */
    conv_agenda *agenda;
} winograd_product;

typedef struct {
    int lanes;
    int tile_vectors, tile_cols; /* the best tile: a panel is no wider than one of these */
    bool doubles_tiles; /* there are registers for two rows that slide, and for two filters of planes */
    void (*pass[ALONG_COUNT])(const conv_pass *pass);
    void (*slide)(const conv_row *row);
    void (*planes)(const conv_planes *planes);
    /* Copies a box between any two layouts. */
    void (*move)(char *to, box_steps to_steps, const char *from, box_steps from_steps, box_sizes sizes);
    /* Zeroes a box whose channels or columns are contiguous. Its sizes may be 0. */
    void (*clear)(char *to, box_steps steps, box_sizes sizes);
    const winograd_transforms *transforms; /* by winograd_size */
    void (*multiply)(const winograd_product *product);
    /* The largest magnitude over the channels of each pixel of a box, or a little more, in dense rows. A NaN
       is the largest. The channels or the columns are contiguous, and `to` has a spare vector. */
    void (*peaks)(char *to, const char *from, box_steps steps, box_sizes sizes);
    /* Whether each tile is within the ceiling and WINOGRAD_CONTRAST. It overwrites the peaks. */
    void (*judge)(bool *verdicts, const winograd_band *band);
} conv_kernels;

#endif
