/* Choosing a convolution's method and blocks: by a cost model, by timing, or from wisdom. */
#ifndef BRISK_CONV_CHOICE_H
#define BRISK_CONV_CHOICE_H

#include "driver/conv/plan.h"

enum { MOST_CONV_CANDIDATES = 32 };

/* The model's time for a scheduled plan, in cycles. */
double brisk_conv_cost(const brisk_conv_plan *plan, bool runs_once);

/* Lists up to `most` different choices, cheapest first, and returns their number. Each method's best comes
   before any method's second. The first one's method does not depend on `threads`. */
int brisk_conv_rank(const conv_request *request, int threads, conv_choice *choices, int most);

/* Returns false if memory has run out. */
bool brisk_conv_measure(const conv_request *request, int threads, brisk_effort effort, conv_choice *fastest);

/* Replaces `choice` with what wisdom knows, and returns the effort behind that; else -1. */
int brisk_conv_recall(const conv_request *request, int threads, conv_choice *choice);
void brisk_conv_remember(const conv_request *request, int threads, conv_choice choice, brisk_effort effort);

#endif
