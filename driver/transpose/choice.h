/* Where a transposition's choice comes from: the cost model, wisdom, or measuring. */
#ifndef BRISK_TRANSPOSE_CHOICE_H
#define BRISK_TRANSPOSE_CHOICE_H

#include "briskblas.h"
#include "driver/runtime/settings.h"
#include "driver/runtime/text.h"
#include "driver/transpose/schedule.h"

/* All that the best choice depends on. */
typedef struct {
    const transpose_problem *problem;
    const transpose_shape *shape;
    bool accumulates; /* beta is not 0 */
    int threads;
} transpose_case;

enum { MAX_CANDIDATES = 64 };

/* Whether the tensors fit the caches, so that one run changes the time of the next. A choice must then be run
   more than once in a row, or its time would depend on the choice that was tried before it. */
INLINE bool lingers_in_cache(const transpose_case *c) { return c->shape->bytes <= brisk_machine()->l3_bytes; }

/* The largest jobs, with ordinary stores and no prefetching. It serves tensors that fit L2, and calls whose A
   and B are the same memory. */
extern const transpose_choice brisk_plain_choice;

/* Writes the cost model's best choices, best first, and returns how many: from 1 to `most`. */
int brisk_transpose_rank(const transpose_case *c, transpose_choice *best, int most);

/* Writes the choice in wisdom, and returns the effort that found it; NOT_KNOWN if there is none.
   A search that its caller cut short counts as BRISK_ESTIMATE. */
enum { NOT_KNOWN = -1 };
int brisk_transpose_recall(const transpose_case *c, transpose_choice *choice);
void brisk_transpose_remember(const transpose_case *c, transpose_choice choice, brisk_effort effort);

/* Appends a choice as wisdom spells it: " stream=1 along_output=0 ...". */
void brisk_transpose_print_choice(text_builder *text, transpose_choice choice);

/* Measuring stops at whichever it reaches first. */
typedef struct {
    int candidates;
    int64_t nanoseconds;
} search_limit;

/* Times the best-ranked choices on memory of its own. Returns how many it timed, or 0 for lack of memory. */
int brisk_transpose_measure(const transpose_case *c, search_limit limit, transpose_choice *fastest);

/* Tuning for callers that cannot plan, such as omatcopy's. While a shape recurs, its calls try the model's
   top few choices in turn; then they keep the fastest. Begin a trial, run its choice, and end it with the
   time taken. */
typedef struct {
    transpose_choice choice;
    uint64_t key;  /* a hash of the case */
    int candidate; /* which of the few this is; negative if the call need not be timed */
} transpose_trial;

transpose_trial brisk_transpose_begin_trial(const transpose_case *c);
void brisk_transpose_end_trial(const transpose_trial *trial, int64_t nanoseconds);

#endif
