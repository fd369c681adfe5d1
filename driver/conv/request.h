/* What a caller wants a plan for, and which methods that allows. */
#ifndef BRISK_CONV_REQUEST_H
#define BRISK_CONV_REQUEST_H

#include "briskblas.h"
#include "driver/conv/problem.h"
#include "driver/runtime/text.h"

typedef struct {
    conv_problem problem;
    brisk_conv_algorithm algorithm; /* that the caller asked for */
    int threads;                    /* at most; 0 for the library's limit */
    const char *weights, *bias;
    bool runs_once; /* the plan serves one call, so preparing the weights counts as part of the cost */
    /* brisk_exact_ceiling of the weights. Infinite if Winograd does not apply, or if the caller has named an
       algorithm, since exact results are promised only for the automatic choice. */
    double exact_ceiling;
} conv_request;

/* Reads the weights, and sets exact_ceiling and problem.skips_padding. The next two functions need those. */
void brisk_conv_examine_weights(conv_request *request);

/* Whether a method can compute the problem, and is a form of the algorithm that the caller asked for. */
bool brisk_conv_allows(const conv_request *request, conv_method method);

/* The largest of Winograd's tiles, as its outputs along a side, that keeps whole filters (see filters.h)
   exact on 8-bit images: 2, or 0 if none does. Without a whole filter any tile will do, and it is 6. */
int brisk_conv_exact_tile(const conv_request *request);

/* The public algorithm under which a method is reported. Several methods share one. */
brisk_conv_algorithm brisk_conv_algorithm_of(const conv_problem *p, conv_method method);

extern const char *const brisk_conv_algorithm_names[BRISK_CONV_WINOGRAD_6X6 + 1];

/* Appends words of the form name=value. They are also part of a wisdom record's key, so they never change. */
void brisk_conv_describe_problem(text_builder *text, const conv_problem *p);

#endif
