/* One random call of any row's routine, with a copy of its operands for another library. */
#ifndef TEST_TRIAL_H
#define TEST_TRIAL_H

#include "bench/row_call.h"

/* One of a routine's exported names. */
typedef struct {
    const char *pattern; /* with %s for the routine */
    unsigned needs;      /* of the row's NAMES */
    bool is_fortran, is_wide;
} interface;

enum { FORTRAN, CBLAS, SCIPY, INTERFACE_COUNT = 6 }; /* the others are the wheels' too */
extern const interface interfaces[INTERFACE_COUNT];

INLINE bool is_named(const routine_row *row, const interface *through) {
    return (row->names & through->needs) == through->needs;
}

/* Each size is drawn from `least` to `most`. If `longest` is not 0, one of them is about that instead. */
typedef struct {
    int least, most, longest;
} size_range;

/* Our arrays touch an unmapped page, and our inputs are read-only. The gaps in an input hold NaN, and those
   in an output markers. The other library gets 32-bit integers. */
typedef struct {
    const interface *through;
    row_call ours, theirs;
    row_call before;                /* with copies of the arrays that no library sees */
    char *writable[MOST_ARGUMENTS]; /* our arrays, for the test's own use */
    bool hides_unread;              /* our elements that a scalar of 0 makes needless are NaN too */
    bool is_empty;                  /* some array other than a workspace has no elements */
} trial;

/* Its arrays last until the next trial is drawn. */
trial draw_trial(const routine_row *row, const interface *through, size_range sizes, bool hides_unread);

/* The two steps of draw_trial, between which our arguments may be changed. Steps are drawn last. */
trial draw_call(const routine_row *row, const interface *through, size_range sizes);
void draw_steps(row_call *c);
void draw_arrays(trial *t);

void invoke(void *function, row_call *c);

/* The first returns the floating-point flags that a program would mind, and the second fails on any. */
int run_ours(trial *t);
void run_quietly(trial *t);

/* The row's judge, after both libraries have run. */
verdict judge_trial(trial *t);

/* Whether our outputs are as they were before: wholly, or only outside their elements. */
bool are_outputs_untouched(const trial *t);
bool are_gaps_untouched(const trial *t);

/* Fails the test, and prints the call. */
void fail_trial(const trial *t, const char *what);

#endif
