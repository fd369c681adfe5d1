/* Implicit GEMM in the caller's own image. It neither copies a window nor multiplies the padding: a block is
   cut into regions whose outputs see the image with the same taps, and a region's passes hold only those.

       a b b b b b c       the nine regions of a 3x3 filter with a padding of 1:
       d e e e e e f       e has all nine taps, b has six, and a has four
       g h h h h h i

   The terms are numbered by the filter's row, then its column, then the channel. */
#ifndef BRISK_CONV_REGIONS_H
#define BRISK_CONV_REGIONS_H

#include "driver/conv/windowed_work.h"

/* The most taps along an axis. A larger filter would have many regions of one output. */
enum { REGIONS_MOST_TAPS = 11, MOST_STRETCHES = 2 * REGIONS_MOST_TAPS + 1 };

/* Neighbouring outputs of an axis that see the image with the same taps; their other taps fall on padding. A
   region is a stretch of rows by a stretch of columns. */
typedef struct {
    ptrdiff_t first, count; /* of the outputs */
    ptrdiff_t tap, taps;    /* the first that falls on the image, and how many do */
} stretch;

/* The stretch of that output alone. */
INLINE stretch stretch_at(const conv_axis *a, ptrdiff_t output) {
    const ptrdiff_t start = output * a->stride - a->pad,
                    before = smaller(a->taps, steps_below(start, a->dilation, 0));
    return (stretch){output, 1, before,
                     smaller(a->taps, steps_below(start, a->dilation, a->inputs)) - before};
}

/* The longest stretch that starts at output `first` and stops before `end`. */
stretch brisk_stretch_from(const conv_axis *a, ptrdiff_t first, ptrdiff_t end);

typedef struct {
    stretch items[MOST_STRETCHES];
    int count;
} stretches;

/* Cuts `count` outputs, from `first` on, into stretches. */
void brisk_list_stretches(stretches *list, const conv_axis *a, ptrdiff_t first, ptrdiff_t count);

/* Whether this method applies: the filter is small enough, and no output sees only padding. */
bool brisk_has_regions(const conv_problem *p);

/* The scratch memory for the offsets of a block's pixels, in the input and in the sums. */
INLINE ptrdiff_t region_list_bytes(block_sizes b) {
    return round_up(2 * b.images * b.rows * b.cols * (ptrdiff_t)sizeof(ptrdiff_t), CACHE_LINE);
}

/* How an output's terms are cut into passes. A pass has up to `depth` of them, at most PASS_DEPTH. It holds
   whole rows of the filter if they fit, or else whole taps, or else some channels of one tap. No pass crosses
   a multiple of `period`, which is the terms of the whole filter, of a row or of a tap respectively. */
typedef struct {
    ptrdiff_t depth, period;
} region_passes;

region_passes brisk_region_passes(const conv_problem *p);

/* Writes each term's offset in the input, in bytes from that of the first term. */
void brisk_list_region_terms(ptrdiff_t *offsets, const conv_problem *p);

/* Computes a job's outputs into `sums`, which has the schedule's steps. */
void brisk_add_regions(const windowed_work *work, const windowed_job *job, conv_agenda *agenda, char *sums);

#endif
