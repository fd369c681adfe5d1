#include "tools/summary.h"

#include <stdlib.h>

static void add(tally_line *sum, const tally_line *part) {
    sum->calls += part->calls;
    sum->seconds += part->seconds;
    sum->checked += part->checked;
    sum->differing += part->differing;
    sum->flipped += part->flipped;
}

static int by_time(const void *a, const void *b) {
    const double x = ((const tally_line *)a)->seconds, y = ((const tally_line *)b)->seconds;
    return (x < y) - (x > y);
}

static tally_line line_of(const tally_row *row, double tick_seconds) {
    tally_line l = {.text = row->text,
                    .route = row->route,
                    .calls = row->calls,
                    .checked = row->checked,
                    .differing = row->differing,
                    .flipped = row->flipped,
                    .seconds =
                        tick_seconds * (double)row->time[IN_TICKS] + 1e-9 * (double)row->time[IN_NANOSECONDS],
                    .first_difference = row->first_difference};
    /* The table lay in the program's memory, where a stray write may have hit it. */
    l.text.routine[sizeof l.text.routine - 1] = l.text.shape[sizeof l.text.shape - 1] = '\0';
    return l;
}

static void add_to_routine(summary *s, const tally_line *l) {
    tally_line *sum = s->routines;
    while (sum < s->routines + s->routine_count &&
           (sum->route != l->route || strcmp(sum->text.routine, l->text.routine) != 0))
        sum++;
    if (sum == s->routines + s->routine_count) {
        memcpy(sum->text.routine, l->text.routine, sizeof l->text.routine);
        sum->route = l->route;
        s->routine_count++;
    }
    add(sum, l);
}

const summary *summarise(const observation *run) {
    static summary s;
    s.run = run;
    s.run_seconds = 1e-9 * (double)run->nanoseconds;
    const double tick_seconds = run->ticks > 0 ? s.run_seconds / (double)run->ticks : 0;
    s.counting_seconds = tick_seconds * (double)run->table->own_ticks;
    for (const tally_row *row = run->table->rows; row < run->table->rows + MOST_LINES; row++) {
        if (!row->is_described || (unsigned)row->route >= ROUTE_COUNT)
            continue;
        tally_line *l = &s.shapes[s.shape_count++];
        *l = line_of(row, tick_seconds);
        add_to_routine(&s, l);
        add(&s.total, l);
        s.forwarded += l->route == ROUTE_FALLBACK ? l->calls : 0;
    }
    qsort(s.shapes, s.shape_count, sizeof(tally_line), by_time);
    qsort(s.routines, s.routine_count, sizeof(tally_line), by_time);
    return &s;
}
