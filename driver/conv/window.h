/* A window is the part of the input that a block of outputs sees, copied to scratch memory with its padding
   written out. Every output of the block then finds its inputs at the same offsets from its own place.

   Along each axis, the window holds one or more evenly spaced runs of the input, its phases:

       SPAN     one run of every input             0 1 2 3 4 5 6
       PHASES   a run for each remainder           0 2 4 6 | 1 3 5          3 outputs, 3 taps, stride 2
       TAPS     a run for each tap                 0 2 4 | 1 3 5 | 2 4 6

   PHASES keeps neighbouring outputs' inputs together, for vectors along the pixels. TAPS skips the gaps of a
   wide dilation, and is used only where it is the smallest. */
#ifndef BRISK_CONV_WINDOW_H
#define BRISK_CONV_WINDOW_H

#include "driver/conv/problem.h"

typedef struct {
    bool by_taps;
    ptrdiff_t phases, phase_start; /* phase i starts at input i * phase_start */
    ptrdiff_t step;                /* in the input, between the entries of a phase */
    ptrdiff_t output_step;         /* in entries, between outputs */
    ptrdiff_t reach;               /* the entries that one output spans */
} window_axis;

/* The entries of one phase. */
INLINE ptrdiff_t length_of(const window_axis *a, ptrdiff_t outputs) {
    return (outputs - 1) * a->output_step + a->reach;
}

typedef struct {
    ptrdiff_t images, rows, cols;
} block_sizes;

typedef struct {
    window_axis y, x;
    ptrdiff_t entries; /* of one channel */
    tensor_steps steps;
    ptrdiff_t y_phase, x_phase; /* steps */
    ptrdiff_t bytes;
} conv_window;

/* Chooses the axes, and counts the entries. */
void brisk_window_choose(conv_window *w, const conv_problem *p, conv_direction direction, block_sizes block);

/* Then sets the steps: channels in planes of their own, or side by side in each pixel. */
void brisk_window_lay_out(conv_window *w, const conv_problem *p, block_sizes block, ptrdiff_t channels,
                          bool is_planar);

/* The input itself, for a convolution that sees no padding. */
void brisk_window_in_place(conv_window *w, const conv_problem *p);

/* The offsets of each channel's taps, in the order of the caller's weights. */
void brisk_window_list_taps(ptrdiff_t *offsets, const conv_window *w, const conv_problem *p,
                            ptrdiff_t channels);
void brisk_window_list_pixels(ptrdiff_t *offsets, const conv_window *w, block_sizes block);

/* Fills a window for the block whose first output is `at`. */
void brisk_window_fill(char *to, const conv_window *w, const conv_problem *p, const char *first_channel,
                       ptrdiff_t channels, pixel_place at, block_sizes block);

/* How many of start, start + step .. are below `limit`. */
INLINE ptrdiff_t steps_below(ptrdiff_t start, ptrdiff_t step, ptrdiff_t limit) {
    return start >= limit ? 0 : step == 1 ? limit - start : divide_up(limit - start, step);
}

/* `count` inputs of an axis, some of which may lie in the padding. */
typedef struct {
    ptrdiff_t start, step, count;
} input_run;

/* Copies a box of one image, with zeros for the padding. */
void brisk_copy_padded(char *to, box_steps steps, const conv_problem *p, const char *image,
                       ptrdiff_t channels, input_run rows, input_run cols);

#endif
