/* The line that BRISK_VERBOSE prints for a call. */
#ifndef BRISK_TRACE_H
#define BRISK_TRACE_H

#include "driver/runtime/report.h"
#include "driver/runtime/settings.h"

INLINE int64_t trace_start(void) { return brisk_settings()->verbose ? brisk_nanoseconds() : 0; }

/* The format gives the routine and the shape; the route and the time since `start` follow. */
__attribute__((format(printf, 3, 4))) void brisk_trace(route_id route, int64_t start, const char *format,
                                                       ...);

#endif
