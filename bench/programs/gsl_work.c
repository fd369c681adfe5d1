/* Everyday work with the GNU Scientific Library. */
#include "serve.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_multifit.h>
#include <gsl/gsl_rng.h>

/* Entries have a mean of zero, and a row has a norm of about 0.6. */
static gsl_matrix *random_matrix(int rows, int columns) {
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_taus);
    gsl_rng_set(generator, 1000UL * rows + columns);
    gsl_matrix *a = gsl_matrix_alloc(rows, columns);
    for (int i = 0; i < rows * columns; i++)
        a->data[i] = (2 * gsl_rng_uniform(generator) - 1) / sqrt(columns);
    gsl_rng_free(generator);
    return a;
}

typedef struct {
    gsl_matrix *transition, *observation, *covariance;
    gsl_vector *state;
    gsl_matrix *product, *gain, *innovation; /* scratch */
    gsl_vector *prediction;
} filter;

static void predict(filter *f) {
    gsl_blas_dgemv(CblasNoTrans, 1, f->transition, f->state, 0, f->prediction);
    gsl_vector_memcpy(f->state, f->prediction);
    gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, f->transition, f->covariance, 0, f->product);
    gsl_matrix_set_identity(f->covariance);
    gsl_blas_dgemm(CblasNoTrans, CblasTrans, 1, f->product, f->transition, 0.01, f->covariance);
}

/* With L L' = H P H' + R and G = L \ H P: x += G' (L \ (z - H x)), and P -= G' G. Overwrites z. */
static void correct(filter *f, gsl_vector *z) {
    gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, f->observation, f->covariance, 0, f->gain);
    gsl_matrix_set_identity(f->innovation);
    gsl_blas_dgemm(CblasNoTrans, CblasTrans, 1, f->gain, f->observation, 0.1, f->innovation);
    gsl_linalg_cholesky_decomp1(f->innovation);
    gsl_blas_dtrsm(CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 1, f->innovation, f->gain);
    gsl_blas_dgemv(CblasNoTrans, -1, f->observation, f->state, 1, z);
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, f->innovation, z);
    gsl_blas_dgemv(CblasTrans, 1, f->gain, z, 1, f->state);
    gsl_blas_dgemm(CblasTrans, CblasNoTrans, -1, f->gain, f->gain, 1, f->covariance);
}

/* A Kalman filter with n states and half as many measurements. */
static outcome kalman(int n) {
    const int m = (n + 1) / 2, steps = 100;
    gsl_matrix *measurements = random_matrix(steps, m);
    filter f = {.transition = random_matrix(n, n),
                .observation = random_matrix(m, n),
                .covariance = gsl_matrix_alloc(n, n),
                .state = gsl_vector_calloc(n),
                .product = gsl_matrix_alloc(n, n),
                .gain = gsl_matrix_alloc(m, n),
                .innovation = gsl_matrix_alloc(m, m),
                .prediction = gsl_vector_alloc(n)};
    gsl_matrix_set_identity(f.covariance);

    const double start = now();
    for (int step = 0; step < steps; step++) {
        gsl_vector_view z = gsl_matrix_row(measurements, step);
        predict(&f);
        correct(&f, &z.vector);
    }
    const outcome result = finish(start, f.state->data, n);

    gsl_matrix *matrices[] = {measurements, f.transition, f.observation, f.covariance,
                              f.product,    f.gain,       f.innovation};
    for (size_t i = 0; i < sizeof matrices / sizeof matrices[0]; i++)
        gsl_matrix_free(matrices[i]);
    gsl_vector_free(f.state);
    gsl_vector_free(f.prediction);
    return result;
}

/* Least squares with n coefficients and 500 observations. */
static outcome multifit(int n) {
    const int observations = 500;
    gsl_matrix *x = random_matrix(observations, n), *y = random_matrix(1, observations);
    gsl_matrix *covariance = gsl_matrix_alloc(n, n);
    gsl_vector *coefficients = gsl_vector_alloc(n);
    gsl_multifit_linear_workspace *workspace = gsl_multifit_linear_alloc(observations, n);
    gsl_vector_view response = gsl_matrix_row(y, 0);
    double chi_squared;

    const double start = now();
    gsl_multifit_linear(x, &response.vector, coefficients, covariance, &chi_squared, workspace);
    const outcome result = finish(start, coefficients->data, n);

    gsl_multifit_linear_free(workspace);
    gsl_vector_free(coefficients);
    gsl_matrix_free(covariance);
    gsl_matrix_free(y);
    gsl_matrix_free(x);
    return result;
}

static outcome lu_solve(int n) {
    gsl_matrix *a = random_matrix(n, n);
    gsl_vector *x = gsl_vector_alloc(n);
    gsl_permutation *pivots = gsl_permutation_alloc(n);
    gsl_vector_set_all(x, 1);
    int sign;

    const double start = now();
    gsl_linalg_LU_decomp(a, pivots, &sign);
    gsl_linalg_LU_svx(a, pivots, x);
    const outcome result = finish(start, x->data, n);

    gsl_permutation_free(pivots);
    gsl_vector_free(x);
    gsl_matrix_free(a);
    return result;
}

int main(void) {
    static const workload workloads[] = {{"kalman", kalman}, {"multifit", multifit}, {"lu", lu_solve}, {0}};
    return serve(workloads);
}
