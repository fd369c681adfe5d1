/* An agenda lists parts of the caller's images that a job or the next one will soon need. The kernels
   prefetch them a little at a time while they multiply, so that the images do not have to be waited for. */
#ifndef BRISK_CONV_AGENDA_H
#define BRISK_CONV_AGENDA_H

#include "driver/conv/problem.h"

/* In bytes. More would be out of L2 again when it is needed. */
INLINE ptrdiff_t most_to_prefetch(void) { return brisk_machine()->l2_bytes / 3; }

/* The memory of some channels of the pixels from `first` to before `end`, which are in one image. It is empty
   if prefetching it would not pay. */
INLINE memory_runs runs_between(const conv_problem *p, const char *tensor, const tensor_steps *steps,
                                pixel_place first, pixel_place end, ptrdiff_t channel, ptrdiff_t channels) {
    const ptrdiff_t start = offset_of(steps, first, channel), bytes = offset_of(steps, end, channel) - start;
    const ptrdiff_t runs = p->is_nhwc ? 1 : channels;
    /* In NHWC the one run also covers the pixels' other channels, so at least half must be wanted. */
    const bool is_worthwhile = bytes > 0 && bytes * runs <= most_to_prefetch() &&
                               (!p->is_nhwc || 2 * channels * steps->box.channel >= steps->box.col);
    return is_worthwhile ? (memory_runs){tensor + start, bytes, runs, steps->box.channel} : (memory_runs){0};
}

/* An agenda for a job whose kernels make `terms` turns of their inner loop, paced to be done a little
   earlier. It is empty if the images stay in L2 anyway. */
INLINE conv_agenda agenda_of(const conv_problem *p, memory_runs first, memory_runs second, ptrdiff_t terms) {
    if (input_bytes(p) + output_bytes(p) <= brisk_machine()->l2_bytes / 2)
        return (conv_agenda){0};
    const ptrdiff_t bytes = first.bytes * first.count + second.bytes * second.count;
    return (conv_agenda){first, second, 0, divide_up(bytes + bytes / 4, terms)};
}

#endif
