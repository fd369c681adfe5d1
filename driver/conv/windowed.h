/* Runs one job of the direct, GEMM and implicit GEMM routes. */
#ifndef BRISK_CONV_WINDOWED_H
#define BRISK_CONV_WINDOWED_H

#include "driver/conv/windowed_work.h"

/* Computes job number `index` of the schedule. Meanwhile it may prefetch for the job with the next number. */
void brisk_windowed_run(const windowed_work *work, ptrdiff_t index);

/* The channels from `channel` to before `end` of one group. */
typedef struct {
    const char *window; /* where the first of them starts */
    char *sums;         /* where those of the job's first filter start */
    ptrdiff_t group, channel, end;
} group_part;

/* Adds the terms of those channels to the sums of the job's filters, the first of which must start a panel.
   The caller sets these fields of `pass`: taps, pixels, count, out_step and agenda. */
void brisk_windowed_add(const windowed_work *work, const windowed_job *job, conv_pass *pass, group_part part);

#endif
