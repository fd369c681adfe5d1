#include "least_squares.h"

#include "shorthand.h"

#include <float.h>

/* Numbers from 1 to 3 in no pattern, so that no direction of the unknowns is at right angles to them. */
static brisk_matrix probe(linear_problem p) {
    return brisk_add(brisk_cos(counting(p.context, brisk_cols(p.h))), brisk_scalar(p.context, 2));
}

/* With the gain's diagonal scaled to ones, the solution for a probe is about as large as the condition. */
brisk_matrix step_by_gain(linear_problem p, double *condition) {
    const brisk_matrix gradient = brisk_product(p.h, BRISK_TRANSPOSED, p.r, BRISK_AS_IS);
    const brisk_matrix gain = brisk_product(p.h, BRISK_TRANSPOSED, p.h, BRISK_AS_IS);
    if (!condition)
        return brisk_solve(gain, gradient);
    const brisk_matrix scaled_probe = brisk_multiply(diagonal(p.context, gain), probe(p));
    const brisk_matrix both = brisk_solve(gain, brisk_concatenate(gradient, scaled_probe, 1));
    *condition = largest(column(both, 1));
    return column(both, 0);
}

/* Hachtel's augmented system, in which a heavy weight is only a small number on the diagonal. S scales the
   rows of H to a size of 1 at most, and `prior` is the weight of a wish that x be 0.

       | S S     S H    |  | (r - H x) / S |     | S r |
       | H'S  -prior I  |  |       x       |  =  |  0  |  */
typedef struct {
    brisk_matrix matrix, scale;
    int64_t count, size; /* the rows of H, and of the matrix */
} augmented;

static augmented augment(linear_problem p, double prior) {
    const int64_t count = brisk_rows(p.h), unknowns = brisk_cols(p.h), size = count + unknowns;
    const brisk_matrix one = brisk_scalar(p.context, 1);
    const brisk_matrix scale = brisk_divide(one, brisk_add(row_sums(p.context, brisk_abs(p.h)), one));
    const brisk_matrix lower = brisk_multiply(ones(p.context, unknowns), brisk_scalar(p.context, -prior));
    const brisk_matrix matrix = brisk_diag(brisk_concatenate(brisk_multiply(scale, scale), lower, 0));
    const brisk_matrix scaled = brisk_multiply(scale, p.h);
    brisk_insert(matrix, 0, count, scaled);
    brisk_insert(matrix, count, 0, brisk_matrix_transpose(scaled));
    return (augmented){matrix, scale, count, size};
}

/* The right-hand side is 0, but for a block from that row on. */
static brisk_matrix solve_for(linear_problem p, augmented a, int64_t row, brisk_matrix block) {
    const brisk_matrix right = brisk_zeros(p.context, BRISK_FLOAT64, a.size, brisk_cols(block));
    return brisk_solve(a.matrix, brisk_insert(right, row, 0, block));
}

brisk_matrix careful_step(linear_problem p) {
    const augmented a = augment(p, 0);
    return rows(solve_for(p, a, 0, brisk_multiply(a.scale, p.r)), a.count, a.size);
}

/* (H'H + prior I)^-1 prior keeps the part of a probe of which the measurements know less than a faint prior
   does, and all but removes the rest. */
brisk_matrix undetermined(linear_problem p) {
    const double prior = 1e-6, least_kept = 1e-3;
    const augmented a = augment(p, prior);
    const brisk_matrix x = rows(solve_for(p, a, a.count, probe(p)), a.count, a.size);
    return above(p.context, brisk_abs(x), least_kept / prior);
}

/* The inverse's upper left block maps S r to the scaled residuals, and is also their covariance. A
   measurement that no other checks has both a residual and a variance of 0. */
brisk_matrix squared_normalised_residuals(linear_problem p) {
    const augmented a = augment(p, 0);
    const brisk_matrix covariance =
        rows(solve_for(p, a, 0, brisk_identity(p.context, BRISK_FLOAT64, a.count)), 0, a.count);
    const brisk_matrix residual = brisk_matmul(covariance, brisk_multiply(a.scale, p.r));
    const brisk_matrix variance = brisk_abs(diagonal(p.context, covariance));
    const brisk_matrix rounding = brisk_scalar(p.context, DBL_EPSILON * largest(variance) + DBL_MIN);
    return brisk_divide(brisk_multiply(residual, residual), brisk_add(variance, rounding));
}
