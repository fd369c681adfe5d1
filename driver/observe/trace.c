#include "driver/observe/tally.h"
#include "driver/runtime/once.h"

#include <stdarg.h>
#include <stdio.h>

static observers current;

static void find_observers(void) {
    const tally *table = current.tally = brisk_open_tally();
    current.traces = brisk_settings()->verbose || table;
    current.verifies = table && table->verifies;
}

const observers *brisk_observers(void) {
    static one_time once = ONCE_NOT_YET;
    run_once(&once, find_observers);
    return &current;
}

uint64_t brisk_key_of_name(const char *routine) {
    uint64_t key = 0xcbf29ce484222325U;
    for (const char *c = routine; *c; c++)
        key = (key ^ (unsigned char)*c) * 0x100000001b3U;
    return key | 1;
}

void brisk_trace_shape(const call_outcome *outcome, const call_shape *shape, bool is_inner) {
    char text[TALLY_TEXT_BYTES] = "";
    if (is_inner && !brisk_settings()->verbose && !current.verifies)
        return;
    shape->describe(&(text_builder){text, sizeof text, 0}, shape->integers, shape->context);
    brisk_trace(*outcome, "%s %s", shape->routine, text);
}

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
                     brisk_machine()->kernels->name, nanoseconds / 1000, nanoseconds % 1000);
    if (current.tally) {
        tally *table = current.tally;
        brisk_count_call(table, call, outcome, nanoseconds);
        atomic_fetch_add(&table->own_nanoseconds, brisk_nanoseconds() - end);
    }
}
