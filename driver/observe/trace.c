#include "driver/observe/trace.h"

#include "driver/observe/tally.h"
#include "driver/runtime/once.h"

static observers current;
static tally *table;

static void find_observers(void) {
    table = brisk_open_tally();
    current.prints = brisk_settings()->verbose;
    current.traces = current.prints || table;
    current.verifies = table && table->verifies;
    current.rivals = table && table->lists_rivals ? &table->rivals : NULL;
}

const observers *brisk_observers(void) {
    static one_time once = ONCE_NOT_YET;
    run_once(&once, find_observers);
    return &current;
}

NOINLINE static void print_line(const call_shape *shape, route_id route, long long nanoseconds) {
    char text[360] = "";
    shape->describe(&(text_builder){text, sizeof text, 0}, shape->integers, shape->context);
    brisk_report("%s%s%s route=%s isa=%s time=%lld.%03lldus", shape->routine, *text ? " " : "", text,
                 brisk_route_names[route], brisk_machine()->kernels->name, nanoseconds / 1000,
                 nanoseconds % 1000);
}

void brisk_trace_shape(const call_outcome *outcome, const call_shape *shape, bool is_inner) {
    const int64_t end = brisk_ticks();
    const call_time time = {current.prints ? IN_NANOSECONDS : IN_TICKS,
                            (current.prints ? brisk_nanoseconds() : end) - outcome->start};
    if (table && (!is_inner || current.verifies)) {
        const int weight = brisk_count_call(table, outcome, shape, time);
        if (weight > 0)
            atomic_fetch_add_explicit(&table->own_ticks, weight * (brisk_ticks() - end),
                                      memory_order_relaxed);
    }
    if (current.prints)
        print_line(shape, outcome->route, time.amount);
}
