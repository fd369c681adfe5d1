/* Transposition plans. */
#ifndef BRISK_TRANSPOSE_PLAN_H
#define BRISK_TRANSPOSE_PLAN_H

#include "driver/transpose/choice.h"

struct brisk_transpose_plan {
    transpose_problem problem;
    bool is_empty, conjugates;
    int threads;
    transpose_schedule schedules[2]; /* for beta = 0, and for any other */
    struct {
        enum { FROM_MODEL, FROM_WISDOM, FROM_TIMING } source;
        int timed;
    } origins[2];
};

/* Completes a plan whose problem is set, and is not empty. */
brisk_status brisk_transpose_make_schedules(brisk_transpose_plan *plan, const brisk_transpose_desc *desc,
                                            brisk_effort effort);

void brisk_transpose_describe(text_builder *text, const brisk_transpose_plan *plan);

#endif
