/* Solves convection-diffusion problems on regular grids with SuperLU. */
#include "serve.h"

#include <superlu/slu_ddefs.h>

/* Upwind differences on a grid with `side` points along each dimension. */
static SuperMatrix grid_operator(int side, int dimensions, int unknowns) {
    const int most_entries = unknowns * (2 * dimensions + 1);
    double *values = doubleMalloc(most_entries);
    int *rows = intMalloc(most_entries), *column_starts = intMalloc(unknowns + 1);
    int count = 0;
    for (int column = 0; column < unknowns; column++) {
        column_starts[column] = count;
        rows[count] = column;
        values[count++] = 2.2 * dimensions;
        for (int stride = 1; stride < unknowns; stride *= side) {
            const int position = column / stride % side;
            if (position > 0) {
                rows[count] = column - stride;
                values[count++] = -1;
            }
            if (position < side - 1) {
                rows[count] = column + stride;
                values[count++] = -1.2;
            }
        }
    }
    column_starts[unknowns] = count;
    SuperMatrix a;
    dCreate_CompCol_Matrix(&a, unknowns, unknowns, count, values, rows, column_starts, SLU_NC, SLU_D, SLU_GE);
    return a;
}

/* Orders, factors and solves with the default options, and then solves again for each further step. */
static outcome solve_grid(int side, int dimensions, int steps) {
    const int unknowns = (int)lround(pow(side, dimensions));
    SuperMatrix a = grid_operator(side, dimensions, unknowns), b, lower, upper;
    double *x = doubleMalloc(unknowns);
    for (int i = 0; i < unknowns; i++)
        x[i] = 1;
    dCreate_Dense_Matrix(&b, unknowns, 1, x, unknowns, SLU_DN, SLU_D, SLU_GE);
    int *column_order = intMalloc(unknowns), *row_order = intMalloc(unknowns), info;
    superlu_options_t options;
    set_default_options(&options);
    SuperLUStat_t statistics;
    StatInit(&statistics);

    const double start = now();
    dgssv(&options, &a, column_order, row_order, &lower, &upper, &b, &statistics, &info);
    for (int step = 1; step < steps && info == 0; step++)
        dgstrs(NOTRANS, &lower, &upper, column_order, row_order, &b, &statistics, &info);
    if (info != 0) {
        fprintf(stderr, "SuperLU failed with info = %d\n", info);
        exit(EXIT_FAILURE);
    }
    const outcome result = finish(start, x, unknowns);

    StatFree(&statistics);
    SUPERLU_FREE(row_order);
    SUPERLU_FREE(column_order);
    Destroy_CompCol_Matrix(&upper);
    Destroy_SuperNode_Matrix(&lower);
    Destroy_Dense_Matrix(&b);
    Destroy_CompCol_Matrix(&a);
    return result;
}

static outcome plane(int side) { return solve_grid(side, 2, 1); }
static outcome cube(int side) { return solve_grid(side, 3, 1); }
static outcome stepping(int side) { return solve_grid(side, 2, 50); }

int main(void) {
    static const workload workloads[] = {{"plane", plane}, {"cube", cube}, {"stepping", stepping}, {0}};
    return serve(workloads);
}
