/* What to prefetch of the caller's images, so that they move while the kernels multiply. */
#ifndef BRISK_CONV_AGENDA_H
#define BRISK_CONV_AGENDA_H

#include "driver/conv/problem.h"

/* More would be out of L2 again when it is needed. */
INLINE ptrdiff_t most_to_prefetch(void) { return brisk_machine()->l2_bytes / 3; }

/* Some channels of the pixels from `first` to before `end`, which are in one image. */
INLINE memory_runs runs_between(const conv_problem *p, const char *tensor, const tensor_steps *steps,
                                pixel_place first, pixel_place end, ptrdiff_t channel, ptrdiff_t channels) {
    const ptrdiff_t start = offset_of(steps, first, channel), bytes = offset_of(steps, end, channel) - start;
    const ptrdiff_t runs = p->is_nhwc ? 1 : channels;
    /* NHWC's other channels come along. */
    const bool is_worthwhile = bytes > 0 && bytes * runs <= most_to_prefetch() &&
                               (!p->is_nhwc || 2 * channels * steps->box.channel >= steps->box.col);
    return is_worthwhile ? (memory_runs){tensor + start, bytes, runs, steps->box.channel} : (memory_runs){0};
}

/* An agenda that is done a little before the end of `terms` turns of a tile's loop. */
INLINE conv_agenda agenda_of(const conv_problem *p, memory_runs first, memory_runs second, ptrdiff_t terms) {
    if (input_bytes(p) + output_bytes(p) <= brisk_machine()->l2_bytes / 2)
        return (conv_agenda){0};
    const ptrdiff_t bytes = first.bytes * first.count + second.bytes * second.count;
    return (conv_agenda){first, second, 0, divide_up(bytes + bytes / 4, terms)};
}

#endif
