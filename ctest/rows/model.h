/* Plain loops for gemv, and for the symmetric and triangular routines of levels 2 and 3. They work in the
   caller's own terms and on small integers, so a right result equals theirs exactly. */
#ifndef TEST_MODEL_H
#define TEST_MODEL_H

#include "trial.h"

/* Calls `check` for each routine that has a model. */
void for_each_modelled_row(void (*check)(const routine_row *row));

/* Whether the routine is of that family, such as "trsv". A Hermitian one goes by its symmetric twin's name.
 */
bool is_of(const routine_row *row, const char *family);
bool is_of_level_3(const routine_row *row);

/* The argument of that name, or -1. */
int index_of(const routine_row *row, const char *name);

/* A random call through a random interface. A triangle's order is `order`, and another size is `other`. */
trial draw_shaped_call(const routine_row *row, int order, int other);

/* Makes each leading dimension a multiple of so many bytes. */
void space_columns(trial *t, int bytes);

typedef struct {
    bool has_infinity; /* in one element of a vector, or of a matrix that is not a triangle. No element is 0
                          or negative */
    int exponent;      /* a solver's triangle and right-hand sides are scaled by 2 to this power */
    bool is_rough;     /* the elements have full mantissas, and the result is not compared */
} exact_data;

/* Gives the call its arrays and scalars. Whatever must not be read is NaN. */
void fill_exactly(trial *t, exact_data how);

/* Fails unless our outputs are the model's, and the rest of their arrays is untouched. Where the model's
   complex element is not finite, ours need only be likewise. */
void expect_the_model(trial *t, exact_data how);

/* fill_exactly, run_quietly and expect_the_model. */
void check_exactly(trial t);

#endif
