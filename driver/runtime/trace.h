/* Tells of each call: in a line for BRISK_VERBOSE, and in the table of `briskblas profile` and `verify`. */
#ifndef BRISK_TRACE_H
#define BRISK_TRACE_H

#include "briskblas.h"
#include "driver/runtime/report.h"
#include "driver/runtime/settings.h"

typedef struct {
    enum { UNCHECKED, AGREES, DIFFERS } kind;
    double ours, theirs; /* the first element that differs, or its real part */
} verdict;

typedef struct {
    route_id route;
    int64_t start;
    verdict verdict;
} call_outcome;

INLINE int64_t trace_start(void) { return brisk_settings()->traces ? brisk_nanoseconds() : 0; }

/* The format gives the routine and the shape. */
__attribute__((format(printf, 2, 3))) void brisk_trace(call_outcome outcome, const char *format, ...);

#endif
