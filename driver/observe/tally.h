/* The table in which `briskblas profile`, `verify` and `compare` count calls. The command makes a file of
   this layout and names it in TALLY_VARIABLE, and every process of the run maps it. It is private to one
   version of the two. */
#ifndef BRISK_TALLY_H
#define BRISK_TALLY_H

#include "briskblas.h"
#include "driver/observe/observed_call.h"
#include "driver/observe/rivals.h"
#include "kernel/hints.h"

#include <stdatomic.h>
#include <stdbool.h>

#define TALLY_VARIABLE "BRISK_PRIVATE_TALLY"
#define TALLY_SIGNATURE                                                                                      \
    "BriskBLAS tally " QUOTE(BRISK_VERSION_MAJOR) "." QUOTE(BRISK_VERSION_MINOR) "." QUOTE(                  \
        BRISK_VERSION_PATCH)

enum {
    /* A call whose shape finds no row counts in one for its routine and route. */
    SHAPE_ROWS = 1 << 14,
    ROUTINE_ROWS = 1 << 10,
};

/* Only the command knows how long a tick is, once the run has ended. */
typedef enum { IN_TICKS, IN_NANOSECONDS, TIME_UNITS } time_unit;

typedef struct {
    time_unit unit;
    int64_t amount;
} call_time;

typedef struct {
    char routine[32], shape[208];
} call_text;

/* The calls of one routine, shape and route. Counting one touches the first cache line only. */
typedef struct {
    _Alignas(CACHE_LINE) atomic_uint_least64_t key; /* a hash of those three; 0 while the row is free */
    atomic_int_least64_t calls, time[TIME_UNITS], checked, differing, flipped;
    atomic_bool is_described; /* `route` and `text` have been written */
    route_id route;
    verdict first_difference;
    call_text text;
} tally_row;

typedef struct {
    char signature[40];
    bool verifies, lists_rivals;
    rival_list rivals;
    _Alignas(CACHE_LINE)
        atomic_int_least64_t own_ticks; /* spent on the counting, as estimated from samples */
    tally_row rows[SHAPE_ROWS + ROUTINE_ROWS];
} tally;

/* Maps the table, if the variable names one. */
tally *brisk_open_tally(void);

/* Returns for how many calls this one stands as a sample of the counting's own cost: 0 for most. */
int brisk_count_call(tally *table, const call_outcome *outcome, const call_shape *shape, call_time time);

#endif
