/* The jobs whose kernels finish each output at once, from and to the caller's images. They need no scratch
   memory, and suit filters with few terms, such as depthwise ones. */
#ifndef BRISK_CONV_IN_ONE_PASS_H
#define BRISK_CONV_IN_ONE_PASS_H

#include "driver/conv/windowed_work.h"

/* For NHWC, if the schedule slides(): vectors hold a pixel's channels, and move along a row of the image. */
void brisk_slide_rows(const windowed_work *work, const windowed_job *job);

/* For NCHW, by CONV_PLANES: vectors hold neighbouring pixels of one channel. */
void brisk_walk_planes(const windowed_work *work, const windowed_job *job);

#endif
