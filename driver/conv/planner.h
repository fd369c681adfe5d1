/* Turns a request into a plan. The choice comes from wisdom if there is a record, and else from the cost
   model. If the caller asks for more effort than that took, the model's best choices are timed. */
#ifndef BRISK_CONV_PLANNER_H
#define BRISK_CONV_PLANNER_H

#include "driver/conv/plan.h"

/* Chooses, schedules and prepares. On failure there is nothing to release. */
brisk_status brisk_conv_make(brisk_conv_plan *plan, conv_request *request, brisk_effort effort);

#endif
