/* What the stages of Winograd's route share. A tile is a small square of outputs with the inputs that they
   see. Transformed, it has one value for each channel at each of its positions; kernel/conv.h has the sizes.
   A job takes a block of tiles through all three stages, in scratch memory:

       image --input transform--> tiles --a product at each position--> sums --output transform--> image

   The transforms mix all inputs of a tile. So first a guard takes out the tiles in which one large input
   would drown the others, or which exceed a ceiling from filters.h. Those are computed plainly, by implicit
   GEMM.

   Tiles are numbered along the rows, then down the image, then through the batch. */
#ifndef BRISK_CONV_WINOGRAD_WORK_H
#define BRISK_CONV_WINOGRAD_WORK_H

#include "driver/conv/windowed_work.h"

/* The transforms need each pixel's channels side by side. Pixels that do not lie so in the caller's image
   pass through a strip of scratch memory, on their way in or out. This is its width, with which it fits
   L1. */
enum { STRIP_VECTORS = 64 };

enum {
    WINOGRAD_MOST_TILES = 128, /* in a block */
    /* The most outputs that are computed plainly at a time, and the most runs that they come from. More would
       read the weights less often, but leave the window and the sums room for fewer channels and filters. */
    PLAIN_PIXELS = 288,
    PLAIN_MOST_RUNS = 32,
};

typedef struct {
    winograd_size size;
    ptrdiff_t tile_rows, tile_cols;            /* of an image */
    ptrdiff_t tile_count;                      /* of the batch */
    ptrdiff_t padded_channels, padded_filters; /* of a group, rounded up as the kernels need */
    ptrdiff_t panel;                           /* the filters in one call of the kernel */
    ptrdiff_t tiles, channels, filters;        /* of a block */
    ptrdiff_t share;                           /* the filters of a job: whole blocks */
    /* Tiles and sums lie as [position][vector of channels][tile][lane]. These are steps in bytes: to the next
       vector of channels, and to the next position of each. */
    ptrdiff_t vector_step, tiles_position, sums_position;
    /* A job uses the start of its scratch memory three times over. Its two tile_lists last throughout.

           the guard      | peaks | peaks |                          | runs |
           the stages     | sums       | tiles       | strip |       | runs |
           plain tiles    | window    | sums    | offsets |          | runs |
                                       tiles_at      strip_at        runs_at */
    ptrdiff_t peak_bytes, tiles_at, strip_at, runs_at;
    windowed_schedule plain; /* for the tiles that the guard takes out */
    ptrdiff_t jobs, scratch_bytes;
} winograd_schedule;

/* The first output of the tile with that number. */
INLINE pixel_place place_of(const winograd_schedule *s, ptrdiff_t tile) {
    const ptrdiff_t row = divide_down(tile, s->tile_cols), image = divide_down(row, s->tile_rows);
    return (pixel_place){image, (row - image * s->tile_rows) * outputs_of(s->size),
                         (tile - row * s->tile_cols) * outputs_of(s->size)};
}

/* The transformed filters lie in the order of their use: by group, block of filters, block of channels,
   position, panel, channel and filter. This is the offset in bytes of the block that starts with that filter
   and channel. */
INLINE ptrdiff_t block_of_weights(const winograd_schedule *s, const conv_problem *p, ptrdiff_t group,
                                  ptrdiff_t filter, ptrdiff_t channel) {
    const ptrdiff_t filters = smaller(s->filters, s->padded_filters - filter);
    return ((group * s->padded_filters + filter) * s->padded_channels + channel * filters) *
           positions_of(s->size) * bytes_of(p->type);
}

INLINE ptrdiff_t transformed_weight_bytes(const winograd_schedule *s, const conv_problem *p) {
    return round_up(block_of_weights(s, p, p->groups, 0, 0), CACHE_LINE);
}

/* All that a job reads besides its number. */
typedef struct {
    const conv_problem *problem;
    const winograd_schedule *schedule;
    const char *weights;             /* transformed */
    const conv_tables *plain_tables; /* which hold the bias too */
    double ceiling;                  /* a tile with a larger input is computed plainly */
    conv_operands operands;
    char *scratch;
} winograd_work;

/* Neighbouring tiles of one row. */
typedef struct {
    pixel_place at; /* of the first output */
    ptrdiff_t tiles;
} run_of_tiles;

INLINE run_of_tiles part_of(const winograd_schedule *s, const run_of_tiles *run, ptrdiff_t first,
                            ptrdiff_t tiles) {
    return (run_of_tiles){{run->at.image, run->at.row, run->at.col + first * outputs_of(s->size)}, tiles};
}

/* The outputs of a run, without those of its tiles that lie past the image's edges. */
INLINE box_sizes outputs_in(const winograd_work *w, const run_of_tiles *run, ptrdiff_t channels) {
    const ptrdiff_t outputs = outputs_of(w->schedule->size);
    return (box_sizes){channels, smaller(outputs, w->problem->y.outputs - run->at.row),
                       smaller(run->tiles * outputs, w->problem->x.outputs - run->at.col)};
}

/* Some tiles of one group. In scratch memory they lie side by side, in this order. */
typedef struct {
    run_of_tiles *runs;
    ptrdiff_t group, count, tiles; /* `count` runs hold `tiles` in all */
} tile_list;

/* The tiles of a list, and some of the group's channels (to be read) or filters (to be written). */
typedef struct {
    const tile_list *list;
    ptrdiff_t first, count;
} tile_block;

/* The guard. It adds each tile from `first` to before `end` to `fit` if the transforms can take it, and else
   to `unfit`. */
void brisk_winograd_sort(const winograd_work *work, tile_list *fit, tile_list *unfit, ptrdiff_t first,
                         ptrdiff_t end);
/* The input transform, from the image to the tiles in scratch memory. */
void brisk_winograd_read(const winograd_work *work, const tile_block *block);
/* The output transform, from the sums to the image. */
void brisk_winograd_write(const winograd_work *work, const tile_block *block);
/* Computes unfit tiles from the input to the output, without any transform. */
void brisk_winograd_compute_plainly(const winograd_work *work, const tile_block *block, conv_agenda *agenda);

#endif
