/* The table in which `briskblas profile` and `briskblas verify` count calls. The command makes a file of this
   layout and names it in TALLY_VARIABLE, and every process of the run maps it. It is private to one version
   of the two. */
#ifndef BRISK_TALLY_H
#define BRISK_TALLY_H

#include "driver/observe/trace.h"

#include <stdatomic.h>

#define TALLY_VARIABLE "BRISK_PRIVATE_TALLY"
#define TALLY_SIGNATURE                                                                                      \
    "BriskBLAS tally " QUOTE(BRISK_VERSION_MAJOR) "." QUOTE(BRISK_VERSION_MINOR) "." QUOTE(                  \
        BRISK_VERSION_PATCH)

enum {
    /* A call whose shape finds no row counts in one for its routine and route. */
    SHAPE_ROWS = 1 << 14,
    ROUTINE_ROWS = 1 << 10,
    TALLY_TEXT_BYTES = 232,
};

typedef struct {
    _Alignas(CACHE_LINE) atomic_uint_least64_t key; /* 0 while the row is free */
    atomic_int_least64_t calls, nanoseconds, checked, differing;
    verdict first_difference;
    atomic_bool is_described;
    route_id route;
    char text[TALLY_TEXT_BYTES]; /* the routine, a space and the shape */
} tally_row;

typedef struct {
    char signature[40];
    bool verifies;
    _Alignas(CACHE_LINE) atomic_int_least64_t own_nanoseconds; /* spent on the counting */
    tally_row rows[SHAPE_ROWS + ROUTINE_ROWS];
} tally;

/* Maps the table, if the variable names one. */
tally *brisk_open_tally(void);

void brisk_count_call(tally *table, const char *text, call_outcome outcome, int64_t nanoseconds);

#endif
