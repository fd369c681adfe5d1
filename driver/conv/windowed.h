/* The direct, GEMM and implicit GEMM routes. They share one plan: a job copies a window of the input, adds up
   its outputs in passes over a few channels each, and moves them to the caller's layout. Where a kernel can
   use the caller's images as they are, the copy or the move is left out. */
#ifndef BRISK_CONV_WINDOWED_H
#define BRISK_CONV_WINDOWED_H

#include "driver/conv/window.h"

/* The most terms in a pass. More save loading the sums again; fewer keep their rounding error down. */
enum { PASS_DEPTH = 256 };

INLINE bool is_one_pass(const conv_problem *p) { return p->channels * taps_of(p) <= PASS_DEPTH; }

INLINE conv_direction direction_of(conv_method method) {
    return method == CONV_PLANES    ? ALONG_PIXELS
           : method == CONV_REGIONS ? ALONG_FILTERS
                                    : (conv_direction)method;
}

typedef struct {
    conv_method method;
    conv_direction direction;
    ptrdiff_t lanes; /* of the vectors */
    /* A job has part of a row, whole rows or whole images; and part of a group's filters, or whole groups. */
    block_sizes block;
    ptrdiff_t groups, filters;
    ptrdiff_t panel;           /* the filters in a pass */
    ptrdiff_t padded_filters;  /* of a group, in the tables */
    ptrdiff_t pass_channels;   /* these alone decide the order of the sums */
    ptrdiff_t window_channels; /* of each group: all, or those of some passes */
    conv_window window;
    bool is_in_place;  /* the window is the input itself */
    bool is_staged;    /* the sums go to scratch memory first */
    tensor_steps sums; /* wherever they go */
    ptrdiff_t jobs, scratch_bytes;
} windowed_schedule;

/* Whether a pass prefetches the next one's weights. */
INLINE bool looks_ahead(const conv_problem *p) {
    return weight_count(p) * bytes_of(p->type) > brisk_machine()->l2_bytes / 2;
}

INLINE bool slides(const windowed_schedule *s) { return s->direction == ALONG_CHANNELS && s->is_in_place; }
INLINE bool uses_agenda(const windowed_schedule *s) { return s->direction != ALONG_PIXELS && !slides(s); }

/* The columns that are cut into blocks. Vectors along the pixels of the caller's own rows must be full, so a
   rest that is shorter goes with the last block. */
INLINE ptrdiff_t cut_cols(const windowed_schedule *s, const conv_problem *p) {
    return s->method == CONV_PIXELS && s->is_in_place ? p->x.outputs & -s->lanes : p->x.outputs;
}

typedef struct {
    pixel_place at;
    block_sizes block;
    ptrdiff_t group, groups, filter, filters;
} windowed_job;

/* For any method but Winograd's. */
bool brisk_windowed_suits(const conv_problem *p, conv_method method);
void brisk_windowed_schedule(windowed_schedule *s, const conv_problem *p, conv_choice choice);
/* Implicit GEMM on one group, with staged sums, for a block that need not be a piece of the image. It has no
   jobs: the caller fills the window. */
void brisk_windowed_schedule_block(windowed_schedule *s, const conv_problem *p, block_sizes block);

/* The bytes that the tables need, and their making at `memory`, which is aligned to a cache line. */
ptrdiff_t brisk_windowed_table_bytes(const windowed_schedule *s, const conv_problem *p);
conv_tables brisk_windowed_tables(char *memory, const windowed_schedule *s, const conv_problem *p,
                                  const char *weights, const char *bias);

/* All that a job reads besides its own description. */
typedef struct {
    const conv_problem *problem;
    const windowed_schedule *schedule;
    const conv_tables *tables;
    conv_operands operands;
    char *scratch;
} windowed_work;

/* Some channels of one group. */
typedef struct {
    const char *window;
    char *sums;
    ptrdiff_t group, channel, end;
} group_part;

/* Adds their terms to the sums of the job's filters, the first of which starts a panel. The caller has set
   the taps, the pixels, their count, out_step and the agenda. */
void brisk_windowed_add(const windowed_work *work, const windowed_job *job, conv_pass *pass, group_part part);

/* A job that slides, and one of CONV_PLANES. */
void brisk_slide_rows(const windowed_work *work, const windowed_job *job);
void brisk_walk_planes(const windowed_work *work, const windowed_job *job);

/* One of the schedule's own jobs. It prefetches for the next. */
void brisk_windowed_run(const windowed_work *work, ptrdiff_t index);

#endif
