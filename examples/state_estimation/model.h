/* A grid's equations around a state. The unknowns are the relative change of each magnitude, and then the
   change of each angle but the first, which stays 0. */
#ifndef MODEL_H
#define MODEL_H

#include "least_squares.h"
#include "problem.h"

/* All of it is held. */
typedef struct {
    brisk_context *context;
    int64_t n;
    brisk_matrix conj_admittance;
    double largest_admittance;
    brisk_matrix measured, values, weights; /* which of the 3n quantities; their values; 1 / sigma */
    brisk_matrix magnitude, angle;
    brisk_matrix jacobian; /* of all 3n quantities */
} model;

model make_model(brisk_context *context, grid g);

/* Without phase shifters, that is 1 everywhere. */
void start_without_load(const model *m);
void take_step(const model *m, brisk_matrix step);
/* Makes the magnitudes positive, brings the angles within half a turn of 0, and returns the residuals in
 * sigmas. */
brisk_matrix settle(const model *m);

linear_problem linearise(const model *m);

#endif
