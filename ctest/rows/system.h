/* A trial of one of LAPACK's routines whose flags, sizes and entries the test chooses. */
#ifndef TEST_SYSTEM_H
#define TEST_SYSTEM_H

#include "driver/observe/number.h"
#include "libraries.h"
#include "model.h"
#include "support/harness.h"

enum { IS_SLOW = IS_SANITIZED || IS_EMULATED };

/* Calls `check` for each type of the routines in a list such as "potrf posv", or with NULL of all those for
 * linear systems. */
void for_each_routine(const char *names, void (*check)(const routine_row *row));

/* Only the standard names have a LAPACK to forward to. */
typedef enum { WITH_LAPACK, WITHOUT_LAPACK, EITHER } company;

/* Its flags are random, but none that the reference lacks. `other` is the right-hand sides or getrf's
 * columns. */
trial draw_system(const routine_row *row, company c, int order, int other);

/* The same, in two steps between which arguments may be changed. */
trial draw_system_call(const routine_row *row, company c, int order, int other);
void draw_system_arrays(trial *t);

bool is_routine(const trial *t, const char *name);
ptrdiff_t *argument_of(trial *t, const char *name); /* a flag, a size or a step; NULL if there is none */
operand array_of(row_call c, const char *name);
ptrdiff_t info_of(row_call c);

/* Whether A's entry is one that the routine may read. */
bool is_stored(const trial *t, ptrdiff_t i, ptrdiff_t j);

/* Before the call. It ignores an entry that is not stored. */
number entry_of(const trial *t, const char *name, ptrdiff_t i, ptrdiff_t j);
void set_entry(trial *t, const char *name, ptrdiff_t i, ptrdiff_t j, number x);
void scale_array(trial *t, const char *name, double factor);
void set_norm(trial *t, double norm);

double random_fraction(void); /* between -1 and 1 */

/* Runs the reference, or else OpenBLAS; or skips the test. */
void run_peer(trial *t);
bool has_reference(void);

/* Fails unless each output is the peer's, within so many rounding errors of its largest entry. With 0, NaNs
   must match too. */
void expect_the_peers(trial *t, double roundings);

#endif
