/* Gauss-Newton from a flat start. The unknowns are the relative change of each magnitude, then the change of
   each angle but the first, which stays 0. */
#include "estimator.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_ITERATIONS = 50 };
static const double tolerance = 1e-9;
/* Rounding alone keeps a gain matrix with a larger condition number from being singular. */
static const double worst_condition = 1e13;

#define FAIL(result, ...) (snprintf((result)->problem, sizeof(result)->problem, __VA_ARGS__), false)

/* All of it is held. */
typedef struct {
    brisk_context *context;
    int64_t n;
    brisk_matrix conj_admittance;
    brisk_matrix measured, values, weights; /* which quantities; their values; 1 / sigma */
    brisk_matrix magnitude, angle;
    brisk_matrix jacobian; /* of all 3n quantities */
} estimator;

static brisk_matrix held(brisk_matrix a) { return brisk_keep(a, BRISK_HELD); }
static brisk_matrix column(brisk_matrix a, int64_t j) { return brisk_slice(a, 0, brisk_rows(a), j, j + 1); }
static double largest(brisk_matrix a) { return brisk_item(brisk_max_abs(a), 0, 0); }

static estimator start(brisk_context *context, grid g) {
    const int64_t n = brisk_rows(g.admittance);
    const brisk_matrix sigma = column(g.measurements, 1), measured = brisk_nonzero(sigma);
    return (estimator){
        .context = context,
        .n = n,
        .conj_admittance = held(brisk_conj(g.admittance)),
        .measured = held(measured),
        .values = held(brisk_take(column(g.measurements, 0), measured)),
        .weights = held(brisk_divide(brisk_scalar(context, 1), brisk_take(sigma, measured))),
        .magnitude = held(brisk_ones(context, BRISK_FLOAT64, n, 1)),
        .angle = held(brisk_zeros(context, BRISK_FLOAT64, n, 1)),
        .jacobian = held(brisk_zeros(context, BRISK_FLOAT64, 3 * n, 2 * n - 1)),
    };
}

/* Freeing a large temporary early lets the next one reuse memory that is still in the cache. */
static void place(const estimator *e, int64_t row, int64_t col, brisk_matrix block) {
    brisk_insert(e->jacobian, row, col, block);
    brisk_free(block);
}

/* With the flows M = V conj(Y) conj(V)', and P and Q as diagonal matrices:

                magnitudes   angles
       |V|      diag |V|     0
       P        Re M + P     Im M - Q
       Q        Im M + Q     P - Re M

   The angles go in first, one column to the left, where the magnitudes then cover the first bus's. */
static void update_jacobian(const estimator *e, brisk_matrix v, brisk_matrix p, brisk_matrix q) {
    const int64_t n = e->n;
    const brisk_matrix flows = brisk_multiply(v, e->conj_admittance);
    brisk_update(flows, BRISK_MULTIPLY, brisk_matrix_transpose(brisk_conj(v)));
    const brisk_matrix re = brisk_real(flows), im = brisk_imag(flows);
    const brisk_matrix diag_p = brisk_diag(p), diag_q = brisk_diag(q);
    place(e, n, n - 1, brisk_subtract(im, diag_q));
    place(e, 2 * n, n - 1, brisk_subtract(diag_p, re));
    place(e, n, 0, brisk_update(re, BRISK_ADD, diag_p));
    place(e, 2 * n, 0, brisk_update(im, BRISK_ADD, diag_q));
    place(e, 0, 0, brisk_diag(e->magnitude));
}

/* A right-hand side whose solution is about as large as the condition number of the gain matrix, after
   scaling its diagonal to ones. */
static brisk_matrix condition_probe(const estimator *e, brisk_matrix gain) {
    const int64_t size = 2 * e->n - 1;
    const brisk_matrix counting = brisk_nonzero(brisk_ones(e->context, BRISK_INT64, size, 1));
    const brisk_matrix on_diagonal = brisk_multiply(counting, brisk_integer_scalar(e->context, size + 1));
    return brisk_multiply(brisk_take(gain, on_diagonal), brisk_cos(counting));
}

static brisk_matrix voltages(const estimator *e) {
    return brisk_complex(brisk_multiply(e->magnitude, brisk_cos(e->angle)),
                         brisk_multiply(e->magnitude, brisk_sin(e->angle)));
}

static brisk_matrix injections(const estimator *e, brisk_matrix v) {
    return brisk_multiply(v, brisk_matmul(e->conj_admittance, brisk_conj(v)));
}

/* In sigmas. */
static brisk_matrix residuals(const estimator *e, brisk_matrix p, brisk_matrix q) {
    const brisk_matrix model = brisk_concatenate(e->magnitude, brisk_concatenate(p, q, 0), 0);
    return brisk_multiply(brisk_subtract(e->values, brisk_take(model, e->measured)), e->weights);
}

/* The step that minimises the linearised residuals. `condition` may be NULL. */
static brisk_matrix find_step(const estimator *e, double *condition) {
    const brisk_matrix v = voltages(e), power = injections(e, v);
    const brisk_matrix p = brisk_real(power), q = brisk_imag(power), residual = residuals(e, p, q);
    update_jacobian(e, v, p, q);
    const brisk_matrix h =
        brisk_update(brisk_take_rows(e->jacobian, e->measured), BRISK_MULTIPLY, e->weights);
    const brisk_matrix gradient = brisk_product(h, BRISK_TRANSPOSED, residual, BRISK_AS_IS);
    const brisk_matrix gain = brisk_product(h, BRISK_TRANSPOSED, h, BRISK_AS_IS);
    if (!condition)
        return brisk_solve(gain, gradient);
    const brisk_matrix both = brisk_solve(gain, brisk_concatenate(gradient, condition_probe(e, gain), 1));
    *condition = largest(column(both, 1));
    return column(both, 0);
}

static void take_step(const estimator *e, brisk_matrix step) {
    const int64_t n = e->n;
    brisk_update(e->magnitude, BRISK_ADD, brisk_multiply(e->magnitude, brisk_slice(step, 0, n, 0, 1)));
    brisk_insert(e->angle, 1, 0,
                 brisk_add(brisk_slice(e->angle, 1, n, 0, 1), brisk_slice(step, n, 2 * n - 1, 0, 1)));
}

static bool iterate(estimate *result, const estimator *e, FILE *progress) {
    double change = INFINITY;
    while (change > tolerance && result->iterations < MOST_ITERATIONS) {
        const bool is_first = result->iterations++ == 0;
        double condition = 0;
        const brisk_matrix step = find_step(e, is_first ? &condition : NULL);
        take_step(e, step);
        change = largest(step);
        const brisk_status status = brisk_end_step(e->context);
        if (is_first && (status == BRISK_SINGULAR || condition > worst_condition))
            return FAIL(result,
                        "part of the grid is unobservable: the measurements are too few or badly placed, "
                        "or their sigmas are too many orders of magnitude apart");
        if (status != BRISK_OK)
            return FAIL(result, "%s%s", status == BRISK_SINGULAR ? "the estimate does not converge: " : "",
                        brisk_context_message(e->context));
        if (progress)
            fprintf(progress, "iteration %d: largest step %.3e\n", result->iterations, change);
    }
    return change <= tolerance ||
           FAIL(result, "the estimate does not converge: the step of iteration %d is %.3e",
                result->iterations, change);
}

/* Wild measurements can lead to negative magnitudes, and to angles of many turns. Negating every voltage
   changes no injection, and keeps the first angle at 0. */
static void normalise(const estimator *e) {
    const brisk_matrix first_sign = brisk_sign(brisk_slice(e->magnitude, 0, 1, 0, 1));
    brisk_update(e->magnitude, BRISK_MULTIPLY, first_sign);
    brisk_update(e->angle, BRISK_ASSIGN, brisk_angle(voltages(e)));
    brisk_update(e->magnitude, BRISK_ASSIGN, brisk_abs(e->magnitude));
}

static void report_fit(const estimator *e, FILE *progress) {
    const brisk_matrix power = injections(e, voltages(e));
    const brisk_matrix r = residuals(e, brisk_real(power), brisk_imag(power));
    fprintf(progress, "weighted residual %.6g, with %" PRId64 " degrees of freedom\n",
            brisk_item(brisk_product(r, BRISK_TRANSPOSED, r, BRISK_AS_IS), 0, 0),
            brisk_rows(e->measured) - (2 * e->n - 1));
}

static bool has_right_shapes(estimate *result, grid g) {
    const int64_t n = brisk_rows(g.admittance);
    if (brisk_cols(g.admittance) != n)
        return FAIL(result, "the admittance matrix is %" PRId64 "x%" PRId64 ", not square", n,
                    brisk_cols(g.admittance));
    if (brisk_rows(g.measurements) != 3 * n || brisk_cols(g.measurements) != 2)
        return FAIL(result,
                    "%" PRId64 " buses need %" PRId64
                    " rows of value,sigma, but the measurements are %" PRId64 "x%" PRId64,
                    n, 3 * n, brisk_rows(g.measurements), brisk_cols(g.measurements));
    return true;
}

static bool is_solvable(estimate *result, const estimator *e) {
    const int64_t count = brisk_rows(e->measured), unknowns = 2 * e->n - 1;
    if (count < unknowns && brisk_context_status(e->context) == BRISK_OK)
        return FAIL(result, "the measurements are too few: %" PRId64 " for %" PRId64 " unknowns", count,
                    unknowns);
    const double lowest_weight =
        -brisk_item(brisk_max(brisk_multiply(e->weights, brisk_scalar(e->context, -1))), 0, 0);
    const double total = largest(e->values) + largest(e->conj_admittance);
    if (brisk_end_step(e->context) != BRISK_OK)
        return FAIL(result, "%s", brisk_context_message(e->context));
    if (!(lowest_weight > 0))
        return FAIL(result, "a sigma is negative, infinite or NaN");
    return isfinite(total) || FAIL(result, "an admittance or a measured value is infinite or NaN");
}

bool estimate_state(estimate *result, brisk_context *context, grid g, FILE *progress) {
    result->iterations = 0;
    if (!has_right_shapes(result, g))
        return false;
    const estimator e = start(context, g);
    const bool converged = is_solvable(result, &e) && iterate(result, &e, progress);
    normalise(&e);
    if (converged && progress)
        report_fit(&e, progress);
    result->state =
        brisk_concatenate(e.magnitude, brisk_multiply(e.angle, brisk_scalar(context, 180 / M_PI)), 1);
    brisk_release_held(context);
    return converged;
}
