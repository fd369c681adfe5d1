/* A window is the part of the input that a block of outputs sees, copied to scratch memory with its padding
   written out as zeros. A kernel then needs no test for the image's edges: an output finds the input of a tap
   (one place in the filter) by adding two offsets, the output's own and the tap's.

   Along each axis, the window holds one or more runs of evenly spaced inputs. We call each run a phase, and
   its elements entries. Take 3 outputs with 3 taps and a stride of 2, which between them see the inputs
   0 1 2, 2 3 4 and 4 5 6. The window can hold these in three ways:

                                             entries                  phases  step  output_step  reach
       span     every input in order         0 1 2 3 4 5 6              1      1        2          3
       phases   by remainder of the stride   0 2 4 6 | 1 3 5 7          2      2        1          2
       taps     a run for each tap           0 2 4 | 1 3 5 | 2 4 6      3      2        1          1

   A span is the quickest to copy. In the other two, neighbouring outputs find a tap's inputs side by side,
   which vectors along the pixels need. By taps, the window skips the gaps of a wide dilation but may hold an
   input twice, so that way is taken only where it is the smallest. */
#ifndef BRISK_CONV_WINDOW_H
#define BRISK_CONV_WINDOW_H

#include "driver/conv/problem.h"

/* One of those ways. */
typedef struct {
    bool by_taps;
    ptrdiff_t phases, phase_start; /* phase i starts i * phase_start inputs after phase 0 */
    ptrdiff_t step;                /* from one entry of a phase to the next, in inputs */
    ptrdiff_t output_step;         /* from one output's first entry to the next output's, in entries */
    ptrdiff_t reach;               /* the entries of a phase that one output's taps span */
} window_axis;

/* The entries of each phase, for that many outputs along the axis. */
INLINE ptrdiff_t length_of(const window_axis *a, ptrdiff_t outputs) {
    return (outputs - 1) * a->output_step + a->reach;
}

/* The size of a block of outputs. */
typedef struct {
    ptrdiff_t images, rows, cols;
} block_sizes;

/* In memory a window is [y phase][x phase][image][row][column], with the channels outermost or innermost. */
typedef struct {
    window_axis y, x;
    ptrdiff_t entries;          /* of one channel, in all phases and images */
    tensor_steps steps;         /* to the next image, channel, row and column within a phase */
    ptrdiff_t y_phase, x_phase; /* the bytes from one phase to the next */
    ptrdiff_t bytes;            /* of scratch memory that it takes */
} conv_window;

/* The first of two steps that describe a window. It sets y, x and `entries`, from which the caller can tell
   how many channels it has room for. */
void brisk_window_choose(conv_window *w, const conv_problem *p, conv_direction direction, block_sizes block);

/* The second step, which sets the rest. With `is_planar` each channel has a plane of its own, as in NCHW;
   else a pixel's channels lie side by side, as in NHWC. */
void brisk_window_lay_out(conv_window *w, const conv_problem *p, block_sizes block, ptrdiff_t channels,
                          bool is_planar);

/* Instead of both steps: describes the caller's input itself as the window, so that nothing is copied. It has
   no zeros around it, so the kernel must either meet no padding or leave it out. */
void brisk_window_in_place(conv_window *w, const conv_problem *p);

/* Writes the offset in bytes of every tap of that many channels, in the order of the caller's weights: by
   channel, row and column. */
void brisk_window_list_taps(ptrdiff_t *offsets, const conv_window *w, const conv_problem *p,
                            ptrdiff_t channels);

/* Writes the offset in bytes of every output of the block, by image, row and column. */
void brisk_window_list_pixels(ptrdiff_t *offsets, const conv_window *w, block_sizes block);

/* Copies what the block whose first output is `at` sees into the window at `to`. `first_channel` is where the
   first of the channels starts in the batch's first image. */
void brisk_window_fill(char *to, const conv_window *w, const conv_problem *p, const char *first_channel,
                       ptrdiff_t channels, pixel_place at, block_sizes block);

/* How many of the numbers start, start + step, start + 2 step and so on are below `limit`. */
INLINE ptrdiff_t steps_below(ptrdiff_t start, ptrdiff_t step, ptrdiff_t limit) {
    return start >= limit ? 0 : step == 1 ? limit - start : divide_up(limit - start, step);
}

/* `count` evenly spaced inputs of an axis. Those below 0 or past the image's end are padding. */
typedef struct {
    ptrdiff_t start, step, count;
} input_run;

/* Copies those rows and columns of some channels of one image to `to`, whose layout is `steps`. It writes
   zeros for the padding. */
void brisk_copy_padded(char *to, box_steps steps, const conv_problem *p, const char *image,
                       ptrdiff_t channels, input_run rows, input_run cols);

#endif
