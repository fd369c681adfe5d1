/* Messages count buses and rows from 1. */
#include "checks.h"

#include "shorthand.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { MOST_LISTED_RANGES = 20, MOST_SUSPECTS = 3 };
/* Good data lie this many standard deviations too high in 3 of 10 million runs. */
static const double rare_deviations = 5;
/* A decimal point in the wrong place puts a magnitude outside these, which no grid is run at. */
static const double lowest_magnitude = 0.15, highest_magnitude = 2;

bool explain(estimate *result, const char *format, ...) {
    const size_t used = strlen(result->problem);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->problem + used, sizeof result->problem - used, format, arguments);
    va_end(arguments);
    return false;
}

bool ends_well(estimate *result, brisk_context *context) {
    return brisk_end_step(context) == BRISK_OK || explain(result, "%s", brisk_context_message(context));
}

bool has_right_shapes(estimate *result, grid g) {
    const int64_t n = brisk_rows(g.admittance);
    if (brisk_cols(g.admittance) != n)
        return explain(result, "the admittance matrix is %" PRId64 "x%" PRId64 ", not square", n,
                       brisk_cols(g.admittance));
    if (brisk_rows(g.measurements) != 3 * n || brisk_cols(g.measurements) != 2)
        return explain(result,
                       "%" PRId64 " buses need %" PRId64
                       " rows of value,sigma, but the measurements are %" PRId64 "x%" PRId64,
                       n, 3 * n, brisk_rows(g.measurements), brisk_cols(g.measurements));
    return true;
}

static int64_t degrees_of_freedom(const model *m) { return brisk_rows(m->measured) - (2 * m->n - 1); }

bool has_usable_numbers(estimate *result, const model *m) {
    double lowest_weight = 1, total = m->largest_admittance;
    if (brisk_rows(m->measured) > 0) {
        lowest_weight =
            -brisk_item(brisk_max(brisk_multiply(m->weights, brisk_scalar(m->context, -1))), 0, 0);
        total += largest(m->values);
    }
    return ends_well(result, m->context) &&
           (isfinite(total) || explain(result, "an admittance or a measured value is infinite or NaN")) &&
           (lowest_weight > 0 || explain(result, "a sigma is negative, infinite or NaN"));
}

/* Such as "bus 4" or "buses 2, 5-9", for a column that is 1 at those. */
static void list_buses(estimate *result, brisk_matrix mask) {
    const brisk_matrix buses = brisk_nonzero(mask);
    const int64_t count = brisk_rows(buses);
    int64_t i = 0;
    explain(result, count == 1 ? "bus" : "buses");
    for (int range = 0; i < count && range < MOST_LISTED_RANGES; range++) {
        const double first = brisk_item(buses, i, 0);
        double last = first;
        while (++i < count && brisk_item(buses, i, 0) == last + 1)
            last++;
        explain(result, "%s %.0f", range ? "," : "", first + 1);
        if (last > first)
            explain(result, "-%.0f", last + 1);
    }
    if (i < count)
        explain(result, " and %" PRId64 " more", count - i);
}

bool is_observable(estimate *result, const model *m) {
    const int64_t n = m->n;
    const brisk_matrix mask = undetermined(linearise(m)), magnitudes = rows(mask, 0, n);
    const brisk_matrix angles =
        brisk_concatenate(brisk_zeros(m->context, BRISK_FLOAT64, 1, 1), rows(mask, n, 2 * n - 1), 0);
    const bool has_free_magnitude = largest(magnitudes) > 0, has_free_angle = largest(angles) > 0;
    if (!has_free_magnitude && !has_free_angle)
        return ends_well(result, m->context);
    if (degrees_of_freedom(m) < 0)
        explain(result, "the measurements are too few: %" PRId64 " for %" PRId64 " unknowns, so ",
                brisk_rows(m->measured), 2 * n - 1);
    explain(result, "part of the grid is unobservable: nothing determines ");
    if (has_free_magnitude) {
        explain(result, "the magnitude at ");
        list_buses(result, magnitudes);
    }
    if (has_free_angle) {
        explain(result, "%sthe angle at ", has_free_magnitude ? ", or " : "");
        list_buses(result, angles);
    }
    return false;
}

/* By Wilson and Hilferty, the cube root of chi-squared over its degrees of freedom is nearly normal. With few
   of them, this limit errs on the high side. */
static double chi_squared_limit(double freedom) {
    const double variance = 2 / (9 * freedom);
    return freedom * pow(1 - variance + rare_deviations * sqrt(variance), 3);
}

bool fits_measurements(estimate *result, const model *m, brisk_matrix r, FILE *progress) {
    const int64_t freedom = degrees_of_freedom(m);
    const double sum = brisk_item(brisk_product(r, BRISK_TRANSPOSED, r, BRISK_AS_IS), 0, 0);
    const double limit = chi_squared_limit(fmax((double)freedom, 1));
    if (!ends_well(result, m->context))
        return false;
    if (progress)
        fprintf(progress, "weighted residual %.6g, with %" PRId64 " degrees of freedom%s\n", sum, freedom,
                freedom ? "" : ": no measurement checks another");
    if (sum <= limit)
        return true;
    explain(result, "the measurements fail the chi-squared test: their weighted residual is %.6g, above %.4g",
            sum, limit);
    name_suspect(result, m);
    return false;
}

bool has_plausible_magnitudes(estimate *result, const model *m) {
    const brisk_matrix middle = brisk_scalar(m->context, (highest_magnitude + lowest_magnitude) / 2);
    const brisk_matrix distance = brisk_abs(brisk_subtract(m->magnitude, middle));
    const double reach = (highest_magnitude - lowest_magnitude) / 2;
    if (!(largest(distance) > reach))
        return ends_well(result, m->context);
    explain(result, "the magnitude is outside %g to %g per unit at ", lowest_magnitude, highest_magnitude);
    list_buses(result, above(m->context, distance, reach));
    return explain(result, ": check the measured voltages, and the units");
}

void name_suspect(estimate *result, const model *m) {
    static const char *const quantities[] = {"voltage magnitude", "active injection", "reactive injection"};
    const brisk_matrix squares = squared_normalised_residuals(linearise(m));
    const double worst = largest(squares);
    const brisk_matrix ties = brisk_nonzero(above(m->context, squares, worst * (1 - 1e-6)));
    if (!(worst > 0) || brisk_rows(ties) == 0)
        return;
    explain(result, ". The largest normalised residual, %.3g, is that of", sqrt(worst));
    for (int64_t i = 0; i < brisk_rows(ties) && i < MOST_SUSPECTS; i++) {
        const int64_t which = (int64_t)brisk_item(ties, i, 0),
                      row = (int64_t)brisk_item(m->measured, which, 0);
        if (brisk_context_status(m->context) == BRISK_OK)
            explain(result, "%s the %s at bus %" PRId64 " (row %" PRId64 ", value %g)",
                    i ? ", and equally of" : "", quantities[row / m->n], row % m->n + 1, row + 1,
                    brisk_item(m->values, which, 0));
    }
    if (brisk_rows(ties) > MOST_SUSPECTS)
        explain(result, ", and of %" PRId64 " more", brisk_rows(ties) - MOST_SUSPECTS);
}
