/* The main loop of the C programs. It answers requests as process.py describes. */
#ifndef SERVE_H
#define SERVE_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    double seconds, norm, weighted_sum;
} outcome;

/* `run` makes its data, and then does and times the work once. */
typedef struct {
    const char *name;
    outcome (*run)(int size);
} workload;

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline outcome finish(double start, const double *values, size_t count) {
    outcome result = {.seconds = now() - start};
    for (size_t i = 0; i < count; i++) {
        result.norm += values[i] * values[i];
        result.weighted_sum += values[i] * (double)(1 + (i + 1) % 7);
    }
    result.norm = sqrt(result.norm);
    return result;
}

static inline outcome best_of(const workload *work, int size, double budget) {
    const double deadline = now() + budget;
    outcome best = work->run(size);
    while (now() < deadline)
        best.seconds = fmin(best.seconds, work->run(size).seconds);
    return best;
}

/* The list ends with an entry that has no name. Returns the exit status. */
static inline int serve(const workload *workloads) {
    char request[128];
    while (fgets(request, sizeof request, stdin)) {
        char *rest = request;
        const char *name = strsep(&rest, " ");
        const workload *work = workloads;
        while (work->name && strcmp(work->name, name) != 0)
            work++;
        const int size = rest ? (int)strtol(rest, &rest, 10) : 0;
        if (!work->name || size < 1) {
            fprintf(stderr, "bad request: %s\n", name);
            return EXIT_FAILURE;
        }
        const outcome best = best_of(work, size, strtod(rest, NULL));
        printf("%.9g %.17g %.17g\n", best.seconds, best.norm, best.weighted_sum);
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}

#endif
