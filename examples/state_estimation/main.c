/* state_estimation [ADMITTANCE.csv MEASUREMENTS.csv] [--cuda] [--times] */
#include "estimator.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { OWN_BUSES = 30, EXIT_USAGE = 2 };

static const char usage[] =
    "usage: state_estimation [ADMITTANCE.csv MEASUREMENTS.csv] [--cuda] [--times]\n"
    "\n"
    "Estimates a power grid's voltages, and prints magnitude,angle for each bus, with angles in degrees.\n"
    "Without files, it makes up a grid.\n"
    "\n"
    "  ADMITTANCE.csv    the n x n complex bus admittance matrix, per unit\n"
    "  MEASUREMENTS.csv  3n rows of value,sigma: n voltage magnitudes, n active and n reactive\n"
    "                    injections. A sigma of 0 marks what was not measured\n"
    "  --cuda            compute on the current CUDA device\n"
    "  --times           list the time by operation on stderr\n";

static int complain(const char *problem) {
    fprintf(stderr, "state_estimation: %s\n", problem);
    return EXIT_FAILURE;
}

static grid load_grid(brisk_context *context, const char *const paths[2]) {
    const brisk_matrix admittance = brisk_load_csv(context, paths[0], BRISK_COMPLEX128);
    return (grid){admittance, brisk_load_csv(context, paths[1], BRISK_FLOAT64)};
}

static void print_times(const brisk_context *context) {
    int64_t calls;
    double seconds;
    const char *name;
    for (int i = 0; (name = brisk_context_times(context, i, &calls, &seconds)); i++)
        fprintf(stderr, "%-24s %6" PRId64 " calls %12.3f ms\n", name, calls, seconds * 1e3);
}

static int run(brisk_context *context, grid g) {
    estimate result;
    brisk_keep(g.admittance, BRISK_UNTIL_FREED);
    brisk_keep(g.measurements, BRISK_UNTIL_FREED);
    if (brisk_end_step(context) != BRISK_OK)
        return complain(brisk_context_message(context));
    if (!estimate_state(&result, context, g, stderr))
        return complain(result.problem);
    fprintf(stderr, "converged after %d iterations\n", result.iterations);
    for (int64_t bus = 0; bus < brisk_rows(result.state); bus++) {
        const double magnitude = brisk_item(result.state, bus, 0), angle = brisk_item(result.state, bus, 1);
        if (brisk_context_status(context) == BRISK_OK)
            printf("%.10f,%.10f\n", magnitude, angle);
    }
    if (brisk_end_step(context) != BRISK_OK)
        return complain(brisk_context_message(context));
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : complain("cannot write the result");
}

int main(int argc, char **argv) {
    brisk_context_desc desc = BRISK_CONTEXT_DESC_INIT;
    const char *paths[2];
    int path_count = 0;
    bool is_understood = true;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return fputs(usage, stdout) == EOF;
        if (strcmp(argv[i], "--cuda") == 0)
            desc.backend = BRISK_CUDA;
        else if (strcmp(argv[i], "--times") == 0)
            desc.keeps_times = 1;
        else if (argv[i][0] != '-' && path_count < 2)
            paths[path_count++] = argv[i];
        else
            is_understood = false;
    }
    if (!is_understood || path_count == 1) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    brisk_context *context;
    if (brisk_context_create(&context, &desc) != BRISK_OK)
        return complain(brisk_context_message(NULL));
    const int status = run(context, path_count ? load_grid(context, paths) : make_grid(context, OWN_BUSES));
    print_times(context);
    brisk_context_destroy(context);
    return status;
}
