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

/* On both sides of each kernel's limit, and past two halvings. */
static inline int draw_order(int round) {
    static const int ranges[][2] = {{1, 4},   {5, 8},     {9, 17},    {2, 4},
                                    {18, 50}, {129, 140}, {120, 128}, {257, 290}};
    return random_between(ranges[round % COUNT_OF(ranges)][0], ranges[round % COUNT_OF(ranges)][1]);
}
enum { SMALL_ROUNDS = 5, ROUNDS = IS_SLOW ? 6 : 8 };

static inline int draw_sides(void) {
    return (int[]){1, 1, 2, random_between(3, 9), random_between(10, 60)}[random_between(0, 4)];
}

static inline trial draw_round(const routine_row *row, company c, int round) {
    const int n = draw_order(round);
    return draw_system(row, c, n, strcmp(row->name + 1, "getrf") == 0 ? n : draw_sides());
}

static inline ptrdiff_t order_of(const trial *t) { return array_of(t->before, "a").view.rows; }
static inline bool is_double_trial(const trial *t) { return !is_single(t->ours.row->type); }
static inline ptrdiff_t random_row(const trial *t) { return random_between(0, (int)order_of(t) - 1); }

/* Runs the reference, or else OpenBLAS; or skips the test. */
void run_peer(trial *t);
bool has_reference(void);

/* Fails unless each output is the peer's, within so many rounding errors of its largest entry. With 0, NaNs
   must match too. */
void expect_the_peers(trial *t, double roundings);

/* So its factors serve the reference's getrs and potrs, and theirs serve ours. */
void check_values(trial t);

void expect_the_fallbacks_bits(trial *t);

#endif
