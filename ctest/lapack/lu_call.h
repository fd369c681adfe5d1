/* One call of getrf or gesv, with the checks that hold for any input. */
#ifndef TEST_LU_CALL_H
#define TEST_LU_CALL_H

#include "support/elements.h"
#include "support/harness.h"

#include <complex.h>

enum { MOST_SIZE = 40, SMALL_ORDER = 8, ONLY_FACTOR = -1 };

typedef double complex grid[MOST_SIZE][MOST_SIZE]; /* by rows */

typedef struct {
    char type;
    int m, n, nrhs;     /* ONLY_FACTOR stands for getrf */
    grid a, b;          /* the input, which the call rounds to the type */
    grid factors, x;    /* the output */
    bool has_no_lapack; /* the call takes a name that cannot be forwarded */
    int pivots[MOST_SIZE], info;
    int flags; /* of invalid, overflow and division by zero, those that it raised */
} lu_call;

void fail_with(const lu_call *c, const char *what);

/* Picks the integers' width, the leading dimensions and the unmapped pages' sides at random. Fails if a byte
   outside the output changes, if a pivot is out of range, or if a trace names another route than `route`. */
void make_call(lu_call *c, const char *route);
#define ANY_ROUTE "route="

/* The getrf or getrs of another library, such as dgetrf_. Skips the test if that is missing. */
void *routine_of(const char *library, char type, const char *name);

/* Stores a grid by columns. */
void store_grid(char type, void *array, int ld, grid from, int rows, int cols);

/* Parts between -1 and 1; and whole parts from -most to most. */
double complex random_value(char type);
double complex random_integer(char type, int most);

/* A call with random input. The next one takes its place. */
lu_call *new_call(char type, int m, int n, int nrhs);

#endif
