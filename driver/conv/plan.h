/* A convolution plan: a choice of method and blocks, its schedule, and the weights in the form that it needs.
   planner.h finds the choice. */
#ifndef BRISK_CONV_PLAN_H
#define BRISK_CONV_PLAN_H

#include "driver/conv/request.h"
#include "driver/conv/winograd_work.h"

typedef enum { CHOSEN_BY_MODEL, CHOSEN_BY_WISDOM, CHOSEN_BY_TIMING } conv_origin;

struct brisk_conv_plan {
    conv_problem described; /* as the caller gave it */
    conv_problem problem;   /* as it is scheduled: a pointwise layer may see each image as one long row */
    conv_choice choice;
    conv_origin origin;
    brisk_conv_algorithm algorithm; /* the name of the choice's method */
    int threads;
    ptrdiff_t jobs, scratch_bytes, table_bytes; /* the scratch is for each thread; the tables are `memory` */
    union {
        windowed_schedule windowed;
        winograd_schedule winograd;
    };
    char *memory; /* Winograd's weights, if any; then the tables */
    conv_tables tables;
    double ceiling; /* the largest input of a tile that Winograd's algorithm computes */
};

/* Works out the blocks, jobs and sizes that follow from a choice. It allocates nothing, so the cost model can
   schedule hundreds of choices. */
void brisk_conv_schedule(brisk_conv_plan *plan, const conv_problem *p, conv_choice choice, int threads);

/* Makes a scheduled plan ready to run, by allocating and filling its tables. False if memory has run out. */
bool brisk_conv_prepare(brisk_conv_plan *plan, const conv_request *request);

/* Frees a scheduled plan's tables, if it has any. */
void brisk_conv_release(brisk_conv_plan *plan);

/* Returns false, having written nothing, if there is no scratch memory. */
bool brisk_conv_run(const brisk_conv_plan *plan, conv_operands operands);

/* Appends the text of brisk_conv_plan_print. */
void brisk_conv_describe(text_builder *text, const brisk_conv_plan *plan);

#endif
