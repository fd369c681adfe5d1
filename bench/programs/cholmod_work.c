/* Factors the Laplacian of a three-dimensional grid with CHOLMOD. */
#include "serve.h"

#include <suitesparse/cholmod.h>

/* The lower triangle, for a grid with `side` points along each dimension. */
static cholmod_sparse *grid_operator(int side, int unknowns, cholmod_common *common) {
    cholmod_sparse *a =
        cholmod_allocate_sparse(unknowns, unknowns, 4 * (size_t)unknowns, 1, 1, -1, CHOLMOD_REAL, common);
    int *const column_starts = a->p, *const rows = a->i, count = 0;
    double *const values = a->x;
    for (int column = 0; column < unknowns; column++) {
        column_starts[column] = count;
        rows[count] = column;
        values[count++] = 6;
        for (int stride = 1; stride < unknowns; stride *= side) {
            if (column / stride % side < side - 1) {
                rows[count] = column + stride;
                values[count++] = -1;
            }
        }
    }
    column_starts[unknowns] = count;
    return a;
}

/* Times the supernodal factorization and one solve. The ordering, which calls no BLAS, is done beforehand. */
static outcome cube(int side) {
    const int unknowns = side * side * side;
    cholmod_common common;
    cholmod_start(&common);
    common.supernodal = CHOLMOD_SUPERNODAL;
    cholmod_sparse *a = grid_operator(side, unknowns, &common);
    cholmod_dense *b = cholmod_ones(unknowns, 1, CHOLMOD_REAL, &common);
    cholmod_factor *factor = cholmod_analyze(a, &common);

    const double start = now();
    cholmod_factorize(a, factor, &common);
    cholmod_dense *x = cholmod_solve(CHOLMOD_A, factor, b, &common);
    if (common.status != CHOLMOD_OK) {
        fprintf(stderr, "CHOLMOD failed with status %d\n", common.status);
        exit(EXIT_FAILURE);
    }
    const outcome result = finish(start, x->x, unknowns);

    cholmod_free_dense(&x, &common);
    cholmod_free_dense(&b, &common);
    cholmod_free_factor(&factor, &common);
    cholmod_free_sparse(&a, &common);
    cholmod_finish(&common);
    return result;
}

int main(void) {
    static const workload workloads[] = {{"cube", cube}, {0}};
    return serve(workloads);
}
