#include "driver/runtime/tally.h"

#include <stdarg.h>
#include <stdio.h>

void brisk_trace(call_outcome outcome, const char *format, ...) {
    const settings *s = brisk_settings();
    const int64_t end = brisk_nanoseconds();
    const long long nanoseconds = end - outcome.start;
    char call[400];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(call, sizeof call, format, arguments);
    va_end(arguments);
    if (s->verbose)
        brisk_report("%s route=%s isa=%s time=%lld.%03lldus", call, brisk_route_names[outcome.route],
                     s->kernels->name, nanoseconds / 1000, nanoseconds % 1000);
    if (s->tally) {
        tally *table = s->tally;
        brisk_count_call(table, call, outcome, nanoseconds);
        atomic_fetch_add(&table->own_nanoseconds, brisk_nanoseconds() - end);
    }
}
