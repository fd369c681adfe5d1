/* What a run under `profile` or `verify` has counted, summed for their reports. */
#ifndef BRISK_SUMMARY_H
#define BRISK_SUMMARY_H

#include "driver/observe/tally.h"

enum { MOST_LINES = SHAPE_ROWS + ROUTINE_ROWS };

/* A run that has ended. */
typedef struct {
    const tally *table;
    const char *program;
    int64_t nanoseconds, ticks; /* its length, by both clocks */
    bool was_killed;
} observation;

typedef struct {
    call_text text;
    route_id route;
    int64_t calls, checked, differing, flipped;
    double seconds;
    verdict first_difference;
} tally_line;

/* Each list has the most time first. A routine has a line for each of its routes, with no shape. */
typedef struct {
    const observation *run;
    tally_line shapes[MOST_LINES], routines[MOST_LINES], total;
    size_t shape_count, routine_count;
    int64_t forwarded;
    double run_seconds, counting_seconds;
} summary;

/* To be called once: the result is static. */
const summary *summarise(const observation *run);

#endif
