/* Winograd's route. A job takes a block of tiles through all three stages, in scratch memory:

       image --input transform--> tiles --a product at each position--> sums --output transform--> image

   Tiles are numbered along the rows, then down the image, then through the batch. */
#ifndef BRISK_CONV_WINOGRAD_H
#define BRISK_CONV_WINOGRAD_H

#include "driver/conv/windowed.h"

/* The width of the strip in which pixels wait for a transform, or for their way out. It fits L1. */
enum { STRIP_VECTORS = 64 };

typedef struct {
    winograd_size size;
    ptrdiff_t tile_rows, tile_cols, tile_count; /* of an image, and of the batch */
    ptrdiff_t padded_channels, padded_filters, panel;
    ptrdiff_t tiles, channels, filters; /* of a block */
    ptrdiff_t share;                    /* the filters of a job: whole blocks */
    ptrdiff_t vector_step, tiles_position, sums_position;
    ptrdiff_t tiles_at, strip_at, repair_at; /* in scratch memory, which starts with the sums */
    windowed_schedule repair;                /* for a row of a tile that is not finite */
    ptrdiff_t jobs, scratch_bytes;
} winograd_schedule;

void brisk_winograd_schedule(winograd_schedule *s, const conv_problem *p, conv_choice choice);

/* Of a tile's first output. */
INLINE pixel_place place_of(const winograd_schedule *s, ptrdiff_t tile) {
    const ptrdiff_t row = divide_down(tile, s->tile_cols), image = divide_down(row, s->tile_rows);
    return (pixel_place){image, (row - image * s->tile_rows) * outputs_of(s->size),
                         (tile - row * s->tile_cols) * outputs_of(s->size)};
}

/* The transformed filters lie in the order of their use: by group, block of filters, block of channels,
   position, panel, channel and filter. This is where a block starts. */
INLINE ptrdiff_t block_of_weights(const winograd_schedule *s, const conv_problem *p, ptrdiff_t group,
                                  ptrdiff_t filter, ptrdiff_t channel) {
    const ptrdiff_t filters = smaller(s->filters, s->padded_filters - filter);
    return ((group * s->padded_filters + filter) * s->padded_channels + channel * filters) *
           positions_of(s->size) * bytes_of(p->type);
}

INLINE ptrdiff_t transformed_weight_bytes(const winograd_schedule *s, const conv_problem *p) {
    return round_up(block_of_weights(s, p, p->groups, 0, 0), CACHE_LINE);
}

void brisk_winograd_transform_weights(char *to, const winograd_schedule *s, const conv_problem *p,
                                      const char *weights);

typedef struct {
    const conv_problem *problem;
    const winograd_schedule *schedule;
    const char *weights;
    const conv_tables *repair_tables; /* which hold the bias too */
    conv_operands operands;
    char *scratch;
} winograd_work;

/* Some tiles of one group, and some of its channels or filters. */
typedef struct {
    ptrdiff_t group, tile, tiles, first, count;
} tile_block;

/* From the image to the tiles in scratch memory. */
void brisk_winograd_read(const winograd_work *work, const tile_block *block);
/* From the sums to the image. */
void brisk_winograd_write(const winograd_work *work, const tile_block *block);

void brisk_winograd_run(const winograd_work *work, ptrdiff_t job);

#endif
