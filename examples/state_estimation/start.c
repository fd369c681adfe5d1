/* The voltages of the grid without load, which carry the turns of its transformers.

   Y itself will not do: unloaded lines resonate with their shunts. But a branch of admittance y that turns
   the phase by t has Y[i][j] = -y e^jt and Y[j][i] = -y e^-jt. So the Hermitian part of a Y whose impedances
   are made nearly resistive has -w e^jt there, with a real weight w. With the sums of the weights on its
   diagonal, that is a grid of resistors and transformers alone. */
#include "model.h"

#include "shorthand.h"

/* e^j60: it gives a positive weight to anything from a resistor to a reactor. */
static const double turn_re = 0.5, turn_im = 0.866;
/* A leak to earth, as a part of the largest admittance, which leaves an island at an angle of 0. */
static const double leak = 1e-12;
/* A branch with many times this admittance would drive huge currents if the start ignored its tap. No shunt
   is as large. */
static const double stiffness = 100;

/* 1 for a branch with a negative weight. It looks like a turn of 180 degrees, but the diagonal falls short of
   the weights' magnitudes at both its ends. */
static brisk_matrix series_capacitors(brisk_context *context, brisk_matrix h, brisk_matrix weights,
                                      brisk_matrix sums) {
    const brisk_matrix shortfall = brisk_subtract(sums, brisk_real(diagonal(context, h)));
    const brisk_matrix at_one_end = above(context, brisk_subtract(shortfall, weights), 0);
    return brisk_multiply(brisk_multiply(at_one_end, brisk_matrix_transpose(at_one_end)),
                          above(context, brisk_real(h), 0));
}

/* No current enters but at the first bus. */
static brisk_matrix find_angles(const model *m, brisk_matrix h, brisk_matrix branches, brisk_matrix weights) {
    brisk_context *context = m->context;
    const int64_t n = m->n;
    const brisk_matrix one = brisk_scalar(context, 1), sums = row_sums(context, weights);
    const brisk_matrix capacitors = series_capacitors(context, h, weights, sums);
    const brisk_matrix signs = brisk_subtract(one, brisk_add(capacitors, capacitors));
    const brisk_matrix to_earth = brisk_scalar(context, leak * m->largest_admittance);
    const brisk_matrix resistive =
        brisk_add(brisk_multiply(branches, signs), brisk_diag(brisk_add(sums, to_earth)));
    const brisk_matrix feed = brisk_subtract(brisk_scalar(context, 0), brisk_slice(resistive, 1, n, 0, 1));
    return brisk_angle(brisk_concatenate(one, brisk_solve(brisk_slice(resistive, 1, n, 1, n), feed), 0));
}

/* Each bus is tied to a magnitude of 1 by a branch of that stiffness. */
static brisk_matrix find_magnitudes(const model *m, brisk_matrix turned) {
    const brisk_matrix tie = brisk_multiply(ones(m->context, m->n), brisk_scalar(m->context, stiffness));
    const brisk_matrix sources = brisk_complex(brisk_cos(m->angle), brisk_sin(m->angle));
    return brisk_abs(brisk_solve(brisk_add(turned, brisk_diag(tie)), brisk_multiply(sources, tie)));
}

void start_without_load(const model *m) {
    brisk_context *context = m->context;
    const brisk_matrix one = brisk_scalar(context, 1);
    const brisk_matrix conj_turned =
        brisk_multiply(m->conj_admittance, brisk_complex_scalar(context, turn_re, -turn_im));
    const brisk_matrix turned = brisk_conj(conj_turned),
                       h = brisk_add(turned, brisk_matrix_transpose(conj_turned));
    const brisk_matrix branches =
        brisk_multiply(h, brisk_subtract(one, brisk_identity(context, BRISK_FLOAT64, m->n)));
    const brisk_matrix weights = brisk_abs(branches);
    const bool is_flat = largest(brisk_add(weights, brisk_real(branches))) <= 0;
    brisk_update(m->angle, BRISK_ASSIGN,
                 is_flat ? brisk_scalar(context, 0) : find_angles(m, h, branches, weights));
    brisk_update(m->magnitude, BRISK_ASSIGN, is_flat ? one : find_magnitudes(m, turned));
}
