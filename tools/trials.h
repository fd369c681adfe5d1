/* The calls that `briskblas tune` times, and how to make one through a library's Fortran name. */
#ifndef BRISK_TRIALS_H
#define BRISK_TRIALS_H

#include "driver/forwarding/tuned.h"

typedef struct {
    tuned_route route;
    int size_class;
    const char *flags;
    int m, n, k;
} trial;

enum { MOST_TRIALS = 2 * SIZE_CLASSES };

/* Those of one route, by class. Returns how many they are. A class without trials would need too much memory.
 */
int list_trials(tuned_route route, trial trials[MOST_TRIALS]);

/* Without the type's letter, such as "symv" or "hemv". */
const char *routine_of(tuned_route route, element_type type);

/* Room for the operands of any trial. */
typedef struct {
    char *a, *b, *c, *pivots;
} trial_operands;

trial_operands allocate_operands(void);

INLINE bool is_of_lapack(tuned_route route) {
    return (route >= TUNED_GETRF && route <= TUNED_GEBRD) || route == TUNED_GECON;
}

/* Gives the operands values on which a call of BLAS can be repeated for ever, and one of LAPACK made once. */
void prepare_operands(const trial_operands *operands, bool is_wide, element_type type, const trial *t);

/* `function` is the routine's Fortran name in some library. */
void call_trial(void *function, bool is_wide, const trial_operands *operands, element_type type,
                const trial *t);

#endif
