/* Tells of each call: in a line for BRISK_VERBOSE, and in the table of `briskblas profile` and `verify`. */
#ifndef BRISK_TRACE_H
#define BRISK_TRACE_H

#include "briskblas.h"
#include "driver/observe/observed_call.h"
#include "driver/observe/rivals.h"
#include "driver/runtime/report.h"
#include "driver/runtime/settings.h"
#include "kernel/ticks.h"

typedef struct {
    bool traces;        /* calls are to be told of: there is a table, or BRISK_VERBOSE is set */
    bool prints;        /* BRISK_VERBOSE is set */
    bool verifies;      /* the table is that of `briskblas verify` */
    rival_list *rivals; /* to be filled for `briskblas compare`, or NULL */
} observers;

/* Who watches this process's calls. Also reads the settings. */
const observers *brisk_observers(void);

/* A printed line needs nanoseconds. The table can do with ticks, which are cheaper to read. */
INLINE int64_t trace_start(void) {
    const observers *o = brisk_observers();
    return o->prints ? brisk_nanoseconds() : o->traces ? brisk_ticks() : 0;
}

/* Tells of a call that has just ended. `is_inner`: it came from within another that was forwarded, whose time
   includes its own, so a profile leaves it out. */
void brisk_trace_shape(const call_outcome *outcome, const call_shape *shape, bool is_inner);

#endif
