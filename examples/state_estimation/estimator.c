/* Gauss-Newton, from the state of the grid without load (start.c). model.c has the grid's equations,
   least_squares.c finds the steps, and checks.c judges the data and the result. */
#include "estimator.h"

#include "checks.h"
#include "shorthand.h"

#include <math.h>

enum { MOST_ITERATIONS = 50 };
static const double tolerance = 1e-9;
/* Among very heavy weights, steps below this that have stopped shrinking are rounding errors. */
static const double noise = 1e-6;
/* Beyond this, the gain matrix has lost too much to rounding, or is singular but for rounding. */
static const double worst_condition = 1e13;

/* Tells whether a solve has failed for that reason, and lets the context go on. */
static bool was_singular(brisk_context *context) {
    if (brisk_context_status(context) != BRISK_SINGULAR)
        return false;
    brisk_context_clear(context);
    return true;
}

/* The first gain matrix shows whether the faster way will do. If not, the cause is either an unobservable
   grid, or weights and admittances of very different sizes. */
static bool find_first_step(estimate *result, const model *m, brisk_matrix *step, bool *needs_care) {
    double condition;
    *step = step_by_gain(linearise(m), &condition);
    *needs_care = was_singular(m->context) || condition > worst_condition;
    if (*needs_care && !is_observable(result, m))
        return false;
    if (*needs_care)
        *step = careful_step(linearise(m));
    return true;
}

static bool iterate(estimate *result, const model *m, FILE *progress) {
    bool needs_care = false, has_converged;
    double change = INFINITY;
    start_without_load(m);
    if (!ends_well(result, m->context))
        return false;
    do {
        brisk_matrix step;
        if (result->iterations++ > 0)
            step = needs_care ? careful_step(linearise(m)) : step_by_gain(linearise(m), NULL);
        else if (!find_first_step(result, m, &step, &needs_care))
            return false;
        take_step(m, step);
        const double last_change = change;
        change = largest(step); /* NaN after a failure */
        has_converged = change <= tolerance || (needs_care && change <= noise && change >= last_change);
        if (!was_singular(m->context) && !ends_well(result, m->context))
            return false;
        if (progress)
            fprintf(progress, "iteration %d: largest step %.3e\n", result->iterations, change);
    } while (!has_converged && isfinite(change) && result->iterations < MOST_ITERATIONS);
    if (has_converged)
        return true;
    explain(result, "the estimate does not converge: the step of iteration %d is %.3e", result->iterations,
            change);
    start_without_load(m);
    name_suspect(result, m);
    return false;
}

bool estimate_state(estimate *result, brisk_context *context, grid g, FILE *progress) {
    result->iterations = 0;
    result->problem[0] = '\0';
    if (!has_right_shapes(result, g))
        return false;
    const model m = make_model(context, g);
    const bool is_good = has_usable_numbers(result, &m) && iterate(result, &m, progress) &&
                         fits_measurements(result, &m, settle(&m), progress) &&
                         has_plausible_magnitudes(result, &m);
    result->state =
        brisk_concatenate(m.magnitude, brisk_multiply(m.angle, brisk_scalar(context, 180 / M_PI)), 1);
    brisk_release_held(context);
    return is_good;
}
