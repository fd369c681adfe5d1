/* Tells of each call: in a line for BRISK_VERBOSE, and in the table of `briskblas profile` and `verify`. */
#ifndef BRISK_TRACE_H
#define BRISK_TRACE_H

#include "briskblas.h"
#include "driver/runtime/report.h"
#include "driver/runtime/settings.h"
#include "driver/runtime/text.h"

typedef struct {
    enum { UNCHECKED, AGREES, DIFFERS } kind;
    double ours, theirs; /* the first element that differs, or its real part */
} verdict;

typedef struct {
    route_id route;
    int64_t start;
    verdict verdict;
} call_outcome;

typedef struct {
    void *tally;   /* the table of `briskblas profile` or `verify`, or NULL */
    bool traces;   /* calls are to be told of: there is a table, or BRISK_VERBOSE is set */
    bool verifies; /* the table is that of `briskblas verify` */
} observers;

/* Who watches this process's calls. Also reads the settings. */
const observers *brisk_observers(void);

INLINE int64_t trace_start(void) { return brisk_observers()->traces ? brisk_nanoseconds() : 0; }

/* The format gives the routine and the shape. */
__attribute__((format(printf, 2, 3))) void brisk_trace(call_outcome outcome, const char *format, ...);

/* One routine's calls are told apart by some integers, such as flags and sizes. */
typedef struct {
    const char *routine;
    uint64_t routine_key; /* brisk_key_of_name(routine), which the caller may keep */
    const ptrdiff_t *integers;
    int count;
    /* Appends the shape as the user reads it, as in "col N m=4 n=4". Called only where text is needed. */
    void (*describe)(text_builder *text, const ptrdiff_t *integers, const void *context);
    const void *context;
} call_shape;

/* The same in every process. Never 0. */
uint64_t brisk_key_of_name(const char *routine);

/* Tells of a call that has just ended. `is_inner`: it came from within another that was forwarded, whose time
   includes its own. */
void brisk_trace_shape(const call_outcome *outcome, const call_shape *shape, bool is_inner);

#endif
