/* Times one case on every library, in interleaved turns on the same data. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "bench.h"

enum { MAX_LIBRARIES = 8 };

/* The first is BriskBLAS. */
extern const char *library_names[MAX_LIBRARIES];
extern int library_count;

/* Each of `others` is [NAME=]PATH. With none, it opens the system's OpenBLAS. */
void open_libraries(char **others, int count, int threads);

/* The best time of a call in each library; infinite where it lacks the routine. */
typedef struct {
    double seconds[MAX_LIBRARIES];
} timings;

timings time_case(bench_case c, double seconds_each);

/* Our speed over that of the best other library; infinite if there is none. */
double speed_ratio(const timings *t);

#endif
