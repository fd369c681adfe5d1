/* A made-up grid: a ring of buses with shortcuts. Sines of whole numbers stand in for chance. */
#include "estimator.h"

enum { SHORTCUT = 7 };

/* centre + spread sin(rate k), for k from 0 to count - 1. */
static brisk_matrix scattered(brisk_context *context, int64_t count, double centre, double spread,
                              double rate) {
    const brisk_matrix k = brisk_nonzero(brisk_ones(context, BRISK_INT64, count, 1));
    const brisk_matrix wave = brisk_sin(brisk_multiply(k, brisk_scalar(context, rate)));
    return brisk_add(brisk_scalar(context, centre), brisk_multiply(wave, brisk_scalar(context, spread)));
}

/* A row for each line, from bus k to the bus `distance` further round the ring. */
static brisk_matrix incidence(brisk_context *context, int buses, int distance) {
    const brisk_matrix from = brisk_identity(context, BRISK_FLOAT64, buses);
    return brisk_subtract(from, brisk_concatenate(brisk_slice(from, distance, buses, 0, buses),
                                                  brisk_slice(from, 0, distance, 0, buses), 0));
}

grid make_grid(brisk_context *context, int buses) {
    const int64_t n = buses;
    const brisk_matrix lines =
        brisk_concatenate(incidence(context, buses, 1), incidence(context, buses, SHORTCUT % buses), 0);
    const brisk_matrix impedance =
        brisk_complex(scattered(context, 2 * n, 0.03, 0.02, 5), scattered(context, 2 * n, 0.15, 0.08, 11));
    const brisk_matrix admittance =
        brisk_product(lines, BRISK_TRANSPOSED, brisk_divide(lines, impedance), BRISK_AS_IS);

    const brisk_matrix magnitude = scattered(context, n, 1.02, 0.02, 1),
                       angle = scattered(context, n, 0, 0.1, 0.4);
    const brisk_matrix v = brisk_multiply(magnitude, brisk_complex(brisk_cos(angle), brisk_sin(angle)));
    const brisk_matrix power = brisk_multiply(v, brisk_conj(brisk_matmul(admittance, v)));
    const brisk_matrix exact =
        brisk_concatenate(magnitude, brisk_concatenate(brisk_real(power), brisk_imag(power), 0), 0);
    const brisk_matrix sigma =
        brisk_concatenate(scattered(context, n, 0.002, 0, 0), scattered(context, 2 * n, 0.005, 0, 0), 0);
    const brisk_matrix values =
        brisk_add(exact, brisk_multiply(sigma, scattered(context, 3 * n, 0, 1.4, 29)));
    return (grid){admittance, brisk_concatenate(values, sigma, 1)};
}
