/* A convolution whose description has been checked, and the ways to compute one.

   A tap is one place in a filter, so a 3x3 filter has nine. Each output is a sum of terms, one for each tap
   of each channel of its group. Sizes count elements, and steps count bytes. */
#ifndef BRISK_CONV_PROBLEM_H
#define BRISK_CONV_PROBLEM_H

#include "driver/runtime/settings.h"

/* From one image of a batch to the next, and within an image. */
typedef struct {
    ptrdiff_t image;
    box_steps box;
} tensor_steps;

typedef struct {
    element_type type;
    bool is_nhwc;
    bool rectifies; /* ReLU: negative outputs become 0 */
    /* A method may leave out the terms that lie in the padding. That is wrong if a weight is infinite or NaN,
       since its product with 0 is NaN. brisk_conv_examine_weights sets it. */
    bool skips_padding;
    ptrdiff_t batch, groups;
    ptrdiff_t channels, filters; /* of one group */
    conv_axis y, x;
    tensor_steps in, out;
} conv_problem;

typedef struct {
    const char *in;
    char *out;
} conv_operands;

/* A pixel of some image. */
typedef struct {
    ptrdiff_t image, row, col;
} pixel_place;

INLINE const conv_kernels *kernels_of(const conv_problem *p) { return brisk_active_kernels->conv[p->type]; }
INLINE ptrdiff_t taps_of(const conv_problem *p) { return p->y.taps * p->x.taps; }
INLINE ptrdiff_t pixels_of(const conv_problem *p) { return p->batch * p->y.outputs * p->x.outputs; }
INLINE ptrdiff_t input_bytes(const conv_problem *p) { return p->batch * p->in.image; }
INLINE ptrdiff_t output_bytes(const conv_problem *p) { return p->batch * p->out.image; }
INLINE ptrdiff_t weight_count(const conv_problem *p) {
    return p->groups * p->filters * p->channels * taps_of(p);
}

INLINE ptrdiff_t offset_of(const tensor_steps *steps, pixel_place at, ptrdiff_t channel) {
    return at.image * steps->image + at.row * steps->box.row + at.col * steps->box.col +
           channel * steps->box.channel;
}

INLINE bool is_pointwise_axis(const conv_axis *a) {
    return a->taps == 1 && a->pad == 0 && (a->outputs - 1) * a->stride < a->inputs;
}
/* Each output sees one pixel, and none sees padding. */
INLINE bool is_pointwise(const conv_problem *p) {
    return is_pointwise_axis(&p->y) && is_pointwise_axis(&p->x);
}
INLINE bool is_padded_axis(const conv_axis *a) {
    return a->pad > 0 || (a->outputs - 1) * a->stride + (a->taps - 1) * a->dilation >= a->inputs;
}
INLINE bool is_padded(const conv_problem *p) { return is_padded_axis(&p->y) || is_padded_axis(&p->x); }
INLINE bool is_depthwise(const conv_problem *p) { return p->channels == 1 && p->filters == 1; }

/* Whether the outputs are neighbours, and together see every input. Winograd's guard examines only the inputs
   that some output sees, but its transforms mix all that lie in a tile. The last test is for an axis of one
   output, whose stride counts as 1 though it may have left inputs unseen. */
INLINE bool is_dense_axis(const conv_axis *a) {
    return a->stride == 1 && a->dilation == 1 && a->outputs + a->taps - 1 >= a->pad + a->inputs;
}
INLINE bool suits_winograd(const conv_problem *p) {
    return p->y.taps == p->x.taps && (p->x.taps == 3 || p->x.taps == 5) && is_dense_axis(&p->y) &&
           is_dense_axis(&p->x);
}

/* The lanes of the narrowest vector that holds `count` elements, or of the widest if none does. */
INLINE ptrdiff_t narrowest_lanes(const conv_problem *p, ptrdiff_t count) {
    enum { NARROWEST_BYTES = 16 };
    ptrdiff_t lanes = kernels_of(p)->lanes;
    while (lanes >= 2 * count && lanes * bytes_of(p->type) > NARROWEST_BYTES)
        lanes /= 2;
    return lanes;
}

/* A panel is the filters that one call of a kernel computes. This is their number when filters run along the
   vectors: whole vectors, shared evenly among the panels. */
INLINE ptrdiff_t panel_of_vectors(const conv_problem *p) {
    const conv_kernels *k = kernels_of(p);
    return even_piece(divide_up(p->filters, k->lanes), k->tile_vectors, 1) * k->lanes;
}

/* Rounds up to an odd number of cache lines. Blocks that far apart fall into different sets of the caches. */
INLINE ptrdiff_t odd_lines(ptrdiff_t bytes) { return (divide_up(bytes, CACHE_LINE) | 1) * CACHE_LINE; }

/* The ways to compute a convolution. The first three are named for what runs along the vectors. Wisdom files
   hold these numbers, so they never change. */
typedef enum {
    CONV_FILTERS = ALONG_FILTERS,
    CONV_PIXELS = ALONG_PIXELS,
    CONV_CHANNELS = ALONG_CHANNELS,
    CONV_WINOGRAD = ALONG_COUNT, /* the first of three: add WINOGRAD_2, WINOGRAD_4 or WINOGRAD_6 */
    CONV_PLANES = CONV_WINOGRAD + (int)WINOGRAD_6 + 1, /* along the pixels of the caller's own planes */
    CONV_REGIONS,                                      /* along the filters, in the caller's own image */
    CONV_METHOD_COUNT
} conv_method;

INLINE bool is_winograd(conv_method method) { return method >= CONV_WINOGRAD && method < CONV_PLANES; }
INLINE winograd_size winograd_size_of(conv_method method) { return (winograd_size)(method - CONV_WINOGRAD); }

/* A method and its blocks. The sizes are wishes of at least 1, which a schedule rounds and bounds. They do
   not change the order of any sum. */
typedef struct {
    conv_method method;
    ptrdiff_t pixels;  /* outputs in a block; for Winograd, tiles */
    ptrdiff_t filters; /* in a block */
    ptrdiff_t shares;  /* for Winograd: the jobs into which the filters of one block of tiles are cut */
} conv_choice;

/* Weights and bias in the order that a schedule reads them, and its tables. One allocation holds them. */
typedef struct {
    char *weights, *bias;
    char *zeros;              /* as long as the bias; a sliding kernel reads it in place of the padding */
    ptrdiff_t *taps, *pixels; /* offsets in the window, as conv_pass takes them */
} conv_tables;

#endif
