/* Whether an estimate can be made and believed. A check that fails adds its reason to result->problem. */
#ifndef CHECKS_H
#define CHECKS_H

#include "model.h"

/* Adds to result->problem, as printf would, and returns false. */
__attribute__((format(printf, 2, 3))) bool explain(estimate *result, const char *format, ...);

/* Ends the step, and tells whether all of its operations worked. */
bool ends_well(estimate *result, brisk_context *context);

bool has_right_shapes(estimate *result, grid g);
bool has_usable_numbers(estimate *result, const model *m);
bool is_observable(estimate *result, const model *m);

/* The chi-squared test of the residuals `r`. `progress` may be NULL. */
bool fits_measurements(estimate *result, const model *m, brisk_matrix r, FILE *progress);
bool has_plausible_magnitudes(estimate *result, const model *m);

/* Adds the measurement that is most likely to be wrong, as seen from the model's state. */
void name_suspect(estimate *result, const model *m);

#endif
