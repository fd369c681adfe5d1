/* Winograd's route: its blocks, its weights, and the order of the stages that winograd_work.h describes. */
#ifndef BRISK_CONV_WINOGRAD_H
#define BRISK_CONV_WINOGRAD_H

#include "driver/conv/winograd_work.h"

void brisk_winograd_schedule(winograd_schedule *s, const conv_problem *p, conv_choice choice);

/* Writes transformed_weight_bytes() at `to`. `panels` are the weights in the tables of s->plain. */
void brisk_winograd_transform_weights(char *to, const winograd_schedule *s, const conv_problem *p,
                                      const char *panels);

void brisk_winograd_run(const winograd_work *work, ptrdiff_t job);

#endif
