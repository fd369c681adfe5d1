/* Cuts a problem into the jobs that windowed_work.h describes, and makes the tables that they read. */
#ifndef BRISK_CONV_WINDOWED_SCHEDULE_H
#define BRISK_CONV_WINDOWED_SCHEDULE_H

#include "driver/conv/windowed_work.h"

/* Whether a method that is not Winograd's can compute the problem. */
bool brisk_windowed_suits(const conv_problem *p, conv_method method);

void brisk_windowed_schedule(windowed_schedule *s, const conv_problem *p, conv_choice choice);

/* For the tiles that Winograd's route computes plainly: implicit GEMM on one group, with sums in scratch
   memory. The block need not be a piece of the image. So there are no jobs: the caller fills the window
   itself, and calls brisk_windowed_add. */
void brisk_windowed_schedule_block(windowed_schedule *s, const conv_problem *p, block_sizes block);

ptrdiff_t brisk_windowed_table_bytes(const windowed_schedule *s, const conv_problem *p);

/* Writes the tables to that many bytes at `memory`, which is aligned to a cache line. `bias` may be NULL. */
conv_tables brisk_windowed_tables(char *memory, const windowed_schedule *s, const conv_problem *p,
                                  const char *weights, const char *bias);

#endif
