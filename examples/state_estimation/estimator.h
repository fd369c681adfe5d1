/* Estimates the voltages of a power grid from noisy measurements, by weighted least squares. */
#ifndef ESTIMATOR_H
#define ESTIMATOR_H

#include "problem.h"

/* Ends steps and releases held matrices, so the grid's must live until they are freed. `progress` may be
   NULL. */
bool estimate_state(estimate *result, brisk_context *context, grid g, FILE *progress);

/* A grid with measurements of a plausible state. */
grid make_grid(brisk_context *context, int buses);

#endif
