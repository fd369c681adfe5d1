#include "driver/runtime/trace.h"

#include <stdarg.h>
#include <stdio.h>

void brisk_trace(route_id route, int64_t start, const char *format, ...) {
    const long long nanoseconds = brisk_nanoseconds() - start;
    char call[400];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(call, sizeof call, format, arguments);
    va_end(arguments);
    brisk_report("%s route=%s isa=%s time=%lld.%03lldus", call, brisk_route_names[route],
                 brisk_settings()->kernels->name, nanoseconds / 1000, nanoseconds % 1000);
}
