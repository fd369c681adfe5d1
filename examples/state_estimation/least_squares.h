/* Linear least squares: the step x that minimises |r - H x|. */
#ifndef LEAST_SQUARES_H
#define LEAST_SQUARES_H

#include <briskblas_matrix.h>

/* Each row is divided by its measurement's sigma. */
typedef struct {
    brisk_context *context;
    brisk_matrix h, r;
} linear_problem;

/* By the gain matrix H'H, which is fast but squares the condition number. That square's estimate goes to
   `condition` unless it is NULL. */
brisk_matrix step_by_gain(linear_problem p, double *condition);

/* These do without the gain matrix, so that weights may differ by any factor. They take 6 times as long or
 * more. */
brisk_matrix careful_step(linear_problem p);
/* 1 for each unknown that the measurements leave free, and else 0. */
brisk_matrix undetermined(linear_problem p);
/* The square of each residual after the step, divided by the variance that it would have with good data. */
brisk_matrix squared_normalised_residuals(linear_problem p);

#endif
