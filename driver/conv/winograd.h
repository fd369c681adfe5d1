/* Winograd's route. A job takes a block of tiles through all three stages, in scratch memory:

       image --input transform--> tiles --a product at each position--> sums --output transform--> image

   First a guard takes out the tiles in which one input would drown the others, or a step could overflow or
   lose a whole filter's exactness. Those are computed plainly, by implicit GEMM.

   Tiles are numbered along the rows, then down the image, then through the batch. */
#ifndef BRISK_CONV_WINOGRAD_H
#define BRISK_CONV_WINOGRAD_H

#include "driver/conv/windowed.h"

/* The width of the strip in which pixels wait for a transform, or for their way out. It fits L1. */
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
    ptrdiff_t tile_rows, tile_cols, tile_count; /* of an image, and of the batch */
    ptrdiff_t padded_channels, padded_filters, panel;
    ptrdiff_t tiles, channels, filters; /* of a block */
    ptrdiff_t share;                    /* the filters of a job: whole blocks */
    ptrdiff_t vector_step, tiles_position, sums_position;
    /* Scratch memory starts with the guard's two maps of peaks, later with the sums, and last with the plain
       window. The lists of runs come after all of them. */
    ptrdiff_t peak_bytes, tiles_at, strip_at, runs_at;
    windowed_schedule plain;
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

/* From the panels of the plain schedule's tables. */
void brisk_winograd_transform_weights(char *to, const winograd_schedule *s, const conv_problem *p,
                                      const char *panels);

typedef struct {
    const conv_problem *problem;
    const winograd_schedule *schedule;
    const char *weights;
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

/* Without those that lie past the image's edges. */
INLINE box_sizes outputs_in(const winograd_work *w, const run_of_tiles *run, ptrdiff_t channels) {
    const ptrdiff_t outputs = outputs_of(w->schedule->size);
    return (box_sizes){channels, smaller(outputs, w->problem->y.outputs - run->at.row),
                       smaller(run->tiles * outputs, w->problem->x.outputs - run->at.col)};
}

/* Some tiles of one group. In scratch memory they lie side by side, in this order. */
typedef struct {
    run_of_tiles *runs;
    ptrdiff_t group, count, tiles;
} tile_list;

/* Those tiles, and some of the group's channels or filters. */
typedef struct {
    const tile_list *list;
    ptrdiff_t first, count;
} tile_block;

/* The guard. It adds each tile from `first` to before `end` to one of the lists. */
void brisk_winograd_sort(const winograd_work *work, tile_list *fit, tile_list *unfit, ptrdiff_t first,
                         ptrdiff_t end);
/* From the image to the tiles in scratch memory. */
void brisk_winograd_read(const winograd_work *work, const tile_block *block);
/* From the sums to the image. */
void brisk_winograd_write(const winograd_work *work, const tile_block *block);
void brisk_winograd_compute_plainly(const winograd_work *work, const tile_block *block, conv_agenda *agenda);

void brisk_winograd_run(const winograd_work *work, ptrdiff_t job);

#endif
