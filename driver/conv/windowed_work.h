/* What the direct, GEMM and implicit GEMM routes have in common. The output is cut into jobs, each a block of
   pixels for some filters. A job does this:

       image --copy--> window --passes--> sums --move--> output

   A pass is one call of a kernel, which adds the terms of a few channels to the sums of a panel of filters.
   The window and the sums are in scratch memory. But where a kernel can use the caller's images as they are,
   the copy or the move is left out. windowed_schedule.h decides all that, and windowed.h runs a job. */
#ifndef BRISK_CONV_WINDOWED_WORK_H
#define BRISK_CONV_WINDOWED_WORK_H

#include "driver/conv/window.h"

/* The most terms in a pass. More save loading the sums again; fewer keep their rounding error down. */
enum { PASS_DEPTH = 256 };

/* Whether a single pass can finish an output. */
INLINE bool is_one_pass(const conv_problem *p) { return p->channels * taps_of(p) <= PASS_DEPTH; }

/* What runs along the vectors in a method that is not Winograd's. */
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
    ptrdiff_t padded_filters;  /* a group's filters in the tables, where zeros may fill the last vector */
    ptrdiff_t pass_channels;   /* the channels in a pass; no other size affects the order of the sums */
    ptrdiff_t window_channels; /* those of each group that the window holds at a time: all, or whole passes */
    conv_window window;
    bool is_in_place;  /* the window is the input itself */
    bool is_staged;    /* the sums go to scratch memory first */
    tensor_steps sums; /* the steps of that memory, or else of the output */
    ptrdiff_t jobs, scratch_bytes;
} windowed_schedule;

/* Whether the weights are too many to stay in L2, so that each pass should prefetch those of the next. */
INLINE bool looks_ahead(const conv_problem *p) {
    return weight_count(p) * bytes_of(p->type) > brisk_machine()->l2_bytes / 2;
}

/* Whether the kernel slides along the rows of the caller's NHWC image, as in_one_pass.h describes. */
INLINE bool slides(const windowed_schedule *s) { return s->direction == ALONG_CHANNELS && s->is_in_place; }
/* Whether the kernels prefetch for the next job, as agenda.h describes. */
INLINE bool uses_agenda(const windowed_schedule *s) { return s->direction != ALONG_PIXELS && !slides(s); }

/* The columns that are cut into blocks. Vectors along the pixels of the caller's own rows must be full, so a
   rest that is shorter goes with the last block. */
INLINE ptrdiff_t cut_cols(const windowed_schedule *s, const conv_problem *p) {
    return s->method == CONV_PIXELS && s->is_in_place ? p->x.outputs & -s->lanes : p->x.outputs;
}

typedef struct {
    pixel_place at; /* its first output */
    block_sizes block;
    ptrdiff_t group, groups;   /* the first, and how many */
    ptrdiff_t filter, filters; /* likewise, within each group */
} windowed_job;

/* All that a job reads besides its own description. */
typedef struct {
    const conv_problem *problem;
    const windowed_schedule *schedule;
    const conv_tables *tables;
    conv_operands operands;
    char *scratch;
} windowed_work;

#endif
