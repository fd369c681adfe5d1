/* Unsymmetric eigenproblems by the program's own LAPACK, which calls BLAS. */
#include "serve.h"

#include <complex.h>
#include <lapacke.h>

typedef enum { DGEEV, ZGEEV, DGEES } driver;

static int solve(driver which, int n, double *a, double *values, double *vectors, double *work,
                 int work_size) {
    int unused;
    if (which == DGEES)
        return LAPACKE_dgees_work(LAPACK_COL_MAJOR, 'V', 'N', NULL, n, a, n, &unused, values, values + n,
                                  vectors, n, work, work_size, NULL);
    if (which == DGEEV)
        return LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'N', 'V', n, a, n, values, values + n, NULL, 1, vectors,
                                  n, work, work_size);
    return LAPACKE_zgeev_work(LAPACK_COL_MAJOR, 'N', 'V', n, (double complex *)a, n, (double complex *)values,
                              NULL, 1, (double complex *)vectors, n, (double complex *)(work + 2 * n),
                              work_size / 2 - n, work);
}

/* Solves several random problems, with vectors. Rounding may change the order of their eigenvalues, so each
   gives the sum of their squared magnitudes. */
static outcome solve_several(driver which, int n) {
    const int count = 1 + 4000 / (n * n), work_size = 8 * n * n + 400 * n + 10000;
    const size_t reals = (size_t)n * n * (which == ZGEEV ? 2 : 1);
    double *const matrices =
        malloc(((count + 1) * reals + 2 * (size_t)n + count + work_size) * sizeof(double));
    double *const vectors = matrices + count * reals, *const values = vectors + reals,
                  *const work = values + 2 * n, *const sums = work + work_size;
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count * reals; i++)
        matrices[i] = erand48(seed) - 0.5;

    const double start = now();
    for (int problem = 0; problem < count; problem++) {
        if (solve(which, n, matrices + problem * reals, values, vectors, work, work_size) != 0) {
            fputs("LAPACK failed\n", stderr);
            exit(EXIT_FAILURE);
        }
        sums[problem] = 0;
        for (int i = 0; i < 2 * n; i++)
            sums[problem] += values[i] * values[i];
    }
    const outcome result = finish(start, sums, count);
    free(matrices);
    return result;
}

static outcome by_dgeev(int n) { return solve_several(DGEEV, n); }
static outcome by_zgeev(int n) { return solve_several(ZGEEV, n); }
static outcome by_dgees(int n) { return solve_several(DGEES, n); }

int main(void) {
    static const workload workloads[] = {{"dgeev", by_dgeev}, {"zgeev", by_zgeev}, {"dgees", by_dgees}, {0}};
    return serve(workloads);
}
