/* The cost model of convolutions. */
#ifndef BRISK_CONV_COST_H
#define BRISK_CONV_COST_H

#include "driver/conv/plan.h"

/* The estimated time of a scheduled plan, in cycles. With `runs_once` it includes preparing the weights. */
double brisk_conv_cost(const brisk_conv_plan *plan, bool runs_once);

#endif
