/* A transposition plan. beta is known only when it is executed, so it holds a schedule for either case. */
#ifndef BRISK_TRANSPOSE_PLAN_H
#define BRISK_TRANSPOSE_PLAN_H

#include "driver/transpose/choice.h"

struct brisk_transpose_plan {
    transpose_problem problem;
    bool is_empty; /* an extent is 0, and there are no schedules */
    bool conjugates;
    int threads;
    transpose_schedule schedules[2]; /* for beta = 0, and for any other */
    struct {
        enum { FROM_MODEL, FROM_WISDOM, FROM_TIMING } source;
        int timed; /* for FROM_TIMING: how many choices */
    } origins[2];  /* of the choice in each schedule */
};

/* Completes a plan whose problem is set and not empty. Only the schedule that desc->accumulate names is
   measured. */
brisk_status brisk_transpose_make_schedules(brisk_transpose_plan *plan, const brisk_transpose_desc *desc,
                                            brisk_effort effort);

/* Appends the text of brisk_transpose_plan_print. */
void brisk_transpose_describe(text_builder *text, const brisk_transpose_plan *plan);

#endif
