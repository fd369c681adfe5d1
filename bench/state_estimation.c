/* The example's estimator as plain functions, which state_estimation.py calls in turn with its rivals. */
#include "estimator.h"

#include <stdlib.h>

typedef struct {
    brisk_context *context;
    grid grid;
} benchmark;

/* NULL, with a message on stderr, if the back end cannot be used. */
benchmark *benchmark_open(int uses_cuda, int64_t buses, const void *admittance, const double *measurements) {
    brisk_context_desc desc = BRISK_CONTEXT_DESC_INIT;
    desc.backend = uses_cuda ? BRISK_CUDA : BRISK_HOST;
    benchmark *b = malloc(sizeof *b);
    if (!b || brisk_context_create(&b->context, &desc) != BRISK_OK) {
        fprintf(stderr, "%s\n", brisk_context_message(NULL));
        free(b);
        return NULL;
    }
    b->grid = (grid){brisk_from_host(b->context, BRISK_COMPLEX128, buses, buses, admittance),
                     brisk_from_host(b->context, BRISK_FLOAT64, 3 * buses, 2, measurements)};
    brisk_keep(b->grid.admittance, BRISK_UNTIL_FREED);
    brisk_keep(b->grid.measurements, BRISK_UNTIL_FREED);
    return b;
}

/* One whole estimate. Returns its iterations; 0, with a message on stderr, if it failed. */
int benchmark_run(benchmark *b, double *state) {
    estimate result;
    if (!estimate_state(&result, b->context, b->grid, NULL)) {
        fprintf(stderr, "%s\n", result.problem);
        return 0;
    }
    brisk_to_host(result.state, BRISK_FLOAT64, state, 2 * brisk_rows(b->grid.admittance));
    return brisk_end_step(b->context) == BRISK_OK ? result.iterations : 0;
}

void benchmark_close(benchmark *b) {
    brisk_context_destroy(b->context);
    free(b);
}
