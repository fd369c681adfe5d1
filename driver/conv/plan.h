/* A convolution plan: a choice, its schedule, and the weights in the form that it needs. */
#ifndef BRISK_CONV_PLAN_H
#define BRISK_CONV_PLAN_H

#include "briskblas.h"
#include "driver/conv/winograd.h"
#include "driver/runtime/text.h"

/* What a plan is wanted for. */
typedef struct {
    conv_problem problem;
    brisk_conv_algorithm algorithm;
    int threads; /* at most; 0 for the library's limit */
    const char *weights, *bias;
    bool runs_once; /* so that preparing the weights counts as part of the cost */
    /* Set by brisk_conv_make. Finite if the choice is ours, Winograd applies, and a filter is whole. */
    double exact_ceiling;
} conv_request;

typedef enum { CHOSEN_BY_MODEL, CHOSEN_BY_WISDOM, CHOSEN_BY_TIMING } conv_origin;

struct brisk_conv_plan {
    conv_problem described; /* as the caller gave it */
    conv_problem problem;   /* as it is scheduled */
    conv_choice choice;
    conv_origin origin;
    brisk_conv_algorithm algorithm; /* the name of the choice's method */
    int threads;
    ptrdiff_t jobs, scratch_bytes, table_bytes;
    union {
        windowed_schedule windowed;
        winograd_schedule winograd;
    };
    char *memory; /* Winograd's weights, if any; then the tables */
    conv_tables tables;
    double ceiling; /* the largest input of a tile that Winograd's algorithm computes */
};

/* Whether a method can compute a problem, under the name that the caller asked for. */
bool brisk_conv_allows(const conv_request *request, conv_method method);

/* The outputs along the side of the largest tile that keeps the whole filters exact: 0 for none, or 2; or 6
   if there is no such filter. */
int brisk_conv_exact_tile(const conv_request *request);

/* The first step allocates nothing. The second returns false if memory has run out. */
void brisk_conv_schedule(brisk_conv_plan *plan, const conv_problem *p, conv_choice choice, int threads);
bool brisk_conv_prepare(brisk_conv_plan *plan, const conv_request *request);
void brisk_conv_release(brisk_conv_plan *plan);

/* Chooses, schedules and prepares. On failure there is nothing to release. */
brisk_status brisk_conv_make(brisk_conv_plan *plan, conv_request *request, brisk_effort effort);

/* Returns false, having written nothing, if there is no scratch memory. */
bool brisk_conv_run(const brisk_conv_plan *plan, conv_operands operands);

void brisk_conv_describe(text_builder *text, const brisk_conv_plan *plan);
/* The problem alone, as words of the form name=value. */
void brisk_conv_describe_problem(text_builder *text, const conv_problem *p);

extern const char *const brisk_conv_algorithm_names[BRISK_CONV_WINOGRAD_6X6 + 1];

#endif
