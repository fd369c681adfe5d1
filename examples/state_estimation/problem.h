/* What the estimator is given, and what it gives back. */
#ifndef PROBLEM_H
#define PROBLEM_H

#include <briskblas_matrix.h>
#include <stdbool.h>

/* For n buses. */
typedef struct {
    brisk_matrix admittance;   /* n x n complex128, per unit */
    brisk_matrix measurements; /* 3n rows of value and sigma: the voltage magnitudes, the active injections,
                                  the reactive ones. A sigma of 0 marks what was not measured */
} grid;

typedef struct {
    brisk_matrix state; /* n rows of magnitude and angle, from -180 to 180 degrees; lives for the step */
    int iterations;
    char problem[1100]; /* why there is no state */
} estimate;

#endif
