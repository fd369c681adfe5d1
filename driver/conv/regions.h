/* Implicit GEMM in the caller's own image. It neither copies a window nor multiplies the padding: a block is
   cut into regions whose outputs see the image with the same taps, and a region's passes hold only those.

       a b b b b b c       the nine regions of a 3x3 filter with a padding of 1:
       d e e e e e f       e has all nine taps, b has six, and a has four
       g h h h h h i

   The terms are numbered by the filter's row, then its column, then the channel. */
#ifndef BRISK_CONV_REGIONS_H
#define BRISK_CONV_REGIONS_H

#include "driver/conv/windowed.h"

/* Along an axis. A larger filter would have many regions of one output. */
enum { REGIONS_MOST_TAPS = 11, MOST_STRETCHES = 2 * REGIONS_MOST_TAPS + 1 };

/* Neighbouring outputs of an axis, and the taps with which they all see the image. */
typedef struct {
    ptrdiff_t first, count;
    ptrdiff_t tap, taps;
} stretch;

/* Of one output. */
INLINE stretch stretch_at(const conv_axis *a, ptrdiff_t output) {
    const ptrdiff_t start = output * a->stride - a->pad,
                    before = smaller(a->taps, steps_below(start, a->dilation, 0));
    return (stretch){output, 1, before,
                     smaller(a->taps, steps_below(start, a->dilation, a->inputs)) - before};
}

/* The longest one that stops before `end`. */
stretch brisk_stretch_from(const conv_axis *a, ptrdiff_t first, ptrdiff_t end);

typedef struct {
    stretch items[MOST_STRETCHES];
    int count;
} stretches;

void brisk_list_stretches(stretches *list, const conv_axis *a, ptrdiff_t first, ptrdiff_t count);

/* Whether the filter is small enough, and every output sees the image. */
bool brisk_has_regions(const conv_problem *p);

/* The scratch memory for the offsets of a block's pixels, in the input and in the sums. */
INLINE ptrdiff_t region_list_bytes(block_sizes b) {
    return round_up(2 * b.images * b.rows * b.cols * (ptrdiff_t)sizeof(ptrdiff_t), CACHE_LINE);
}

/* The terms of a pass: at most PASS_DEPTH, and whole rows or taps where those are few enough. Passes start
   afresh after every `period` terms. */
typedef struct {
    ptrdiff_t depth, period;
} region_passes;

region_passes brisk_region_passes(const conv_problem *p);

void brisk_list_region_terms(ptrdiff_t *offsets, const conv_problem *p);
void brisk_add_regions(const windowed_work *work, const windowed_job *job, conv_agenda *agenda, char *sums);

#endif
