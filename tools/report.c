/* The reports of profile and verify. The texts in the table are our own, and need no escaping for JSON. */
#include "driver/runtime/text.h"
#include "tools/command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = SHAPE_ROWS + ROUTINE_ROWS, SHOWN_SHAPES = 20 };

typedef struct {
    char routine[40], shape[TALLY_TEXT_BYTES];
    const char *route;
    int64_t calls, nanoseconds, checked, differing;
    verdict first_difference;
} line;

/* Each list has the most time first. */
typedef struct {
    line shapes[MOST_ROWS], routines[MOST_ROWS], total;
    size_t shape_count, routine_count;
    int64_t forwarded;
} summary;

static void add(line *sum, const line *part) {
    sum->calls += part->calls;
    sum->nanoseconds += part->nanoseconds;
    sum->checked += part->checked;
    sum->differing += part->differing;
}

static int by_time(const void *a, const void *b) {
    const int64_t x = ((const line *)a)->nanoseconds, y = ((const line *)b)->nanoseconds;
    return (x < y) - (x > y);
}

static line line_of(const tally_row *row) {
    line l = {.route = brisk_route_names[row->route],
              .calls = row->calls,
              .nanoseconds = row->nanoseconds,
              .checked = row->checked,
              .differing = row->differing,
              .first_difference = row->first_difference};
    const int length = (int)strnlen(row->text, sizeof row->text);
    const char *space = memchr(row->text, ' ', (size_t)length);
    const int name = space ? (int)(space - row->text) : length;
    append(&(text_builder){l.routine, sizeof l.routine, 0}, "%.*s", name, row->text);
    if (space)
        append(&(text_builder){l.shape, sizeof l.shape, 0}, "%.*s", length - name - 1, space + 1);
    return l;
}

static void add_to_routine(summary *s, const line *l) {
    line *sum = s->routines;
    while (sum < s->routines + s->routine_count &&
           (sum->route != l->route || strcmp(sum->routine, l->routine) != 0))
        sum++;
    if (sum == s->routines + s->routine_count) {
        memcpy(sum->routine, l->routine, sizeof l->routine);
        sum->route = l->route;
        s->routine_count++;
    }
    add(sum, l);
}

static const summary *summarise(const tally *table) {
    static summary s;
    for (const tally_row *row = table->rows; row < table->rows + MOST_ROWS; row++) {
        if (!row->is_described || (unsigned)row->route >= ROUTE_COUNT)
            continue;
        const line *l = memcpy(&s.shapes[s.shape_count++], (line[]){line_of(row)}, sizeof(line));
        add_to_routine(&s, l);
        add(&s.total, l);
        s.forwarded += row->route == ROUTE_FALLBACK ? l->calls : 0;
    }
    qsort(s.shapes, s.shape_count, sizeof(line), by_time);
    qsort(s.routines, s.routine_count, sizeof(line), by_time);
    return &s;
}

static double seconds_of(int64_t nanoseconds) { return 1e-9 * (double)nanoseconds; }

static double share_of(const observation *run, const line *l) {
    return (double)l->nanoseconds / (double)run->nanoseconds;
}

static void print_lines(FILE *to, const observation *run, const line *lines, size_t count,
                        const char *heading) {
    fprintf(to, "\n%12s %10s %6s %10s  %-9s %s\n", "calls", "seconds", "share", "us a call", "route",
            heading);
    for (const line *l = lines; l < lines + count; l++)
        fprintf(to, "%12" PRId64 " %10.6f %5.1f%% %10.3f  %-9s %s%s%s\n", l->calls,
                seconds_of(l->nanoseconds), 100 * share_of(run, l),
                1e-3 * (double)l->nanoseconds / (double)larger(l->calls, 1), l->route, l->routine,
                *l->shape ? " " : "", l->shape);
}

static void print_json_lines(FILE *to, const observation *run, const line *lines, size_t count,
                             bool has_shapes) {
    fprintf(to, ",\n \"%s\": [", has_shapes ? "shapes" : "routines");
    for (const line *l = lines; l < lines + count; l++) {
        fprintf(to, "%s\n  {\"routine\": \"%s\", ", l == lines ? "" : ",", l->routine);
        if (has_shapes)
            fprintf(to, "\"shape\": \"%s\", ", l->shape);
        fprintf(to, "\"route\": \"%s\", \"calls\": %" PRId64 ", \"seconds\": %.9f, \"share\": %.6f}",
                l->route, l->calls, seconds_of(l->nanoseconds), share_of(run, l));
    }
    fputs("]", to);
}

/* Starts the report. Returns false if it has said that there is nothing to report. */
static bool begin(FILE *to, const observation *run, const summary *s, bool as_json) {
    if (as_json)
        fprintf(to, "{\"version\": 1, \"calls\": %" PRId64, s->total.calls);
    if (s->total.calls == 0 && as_json)
        fprintf(to, ", \"reason\": \"%s\"",
                run->was_killed ? "It was ended by a signal." : reason_for_no_calls(run->program));
    else if (s->total.calls == 0)
        fprintf(to, "briskblas: no call of %s reached BriskBLAS. %s\n", run->program,
                run->was_killed ? "It was ended by a signal." : reason_for_no_calls(run->program));
    return as_json || s->total.calls > 0;
}

void report_profile(FILE *to, const observation *run, bool as_json) {
    const summary *s = summarise(run->table);
    if (!begin(to, run, s, as_json))
        return;
    if (as_json) {
        fprintf(to, ", \"seconds\": %.9f, \"run_seconds\": %.9f, \"counting_seconds\": %.9f, \"share\": %.6f",
                seconds_of(s->total.nanoseconds), seconds_of(run->nanoseconds),
                seconds_of(run->table->own_nanoseconds), share_of(run, &s->total));
        print_json_lines(to, run, s->routines, s->routine_count, false);
        print_json_lines(to, run, s->shapes, s->shape_count, true);
        fputs("}\n", to);
        return;
    }
    fprintf(to,
            "briskblas: %" PRId64
            " calls took %.3f s, which is %.1f%% of the run's %.3f s; counting them took %.3f s\n",
            s->total.calls, seconds_of(s->total.nanoseconds), 100 * share_of(run, &s->total),
            seconds_of(run->nanoseconds), seconds_of(run->table->own_nanoseconds));
    print_lines(to, run, s->routines, s->routine_count, "routine");
    print_lines(to, run, s->shapes, s->shape_count < SHOWN_SHAPES ? s->shape_count : SHOWN_SHAPES, "shape");
    if (s->shape_count > SHOWN_SHAPES)
        fprintf(to, "%zu more shapes are in the report of --json.\n", s->shape_count - SHOWN_SHAPES);
}

static void print_difference(FILE *to, const line *l, bool as_json, bool is_first) {
    const verdict *v = &l->first_difference;
    if (as_json) /* the values are strings, since JSON has no NaN */
        fprintf(to,
                "%s\n  {\"routine\": \"%s\", \"shape\": \"%s\", \"route\": \"%s\", \"calls\": %" PRId64
                ", \"differing\": %" PRId64 ", \"ours\": \"%.17g\", \"fallback\": \"%.17g\"}",
                is_first ? "" : ",", l->routine, l->shape, l->route, l->calls, l->differing, v->ours,
                v->theirs);
    else
        fprintf(to,
                "  %s %s, route %s: %" PRId64 " of %" PRId64
                " calls, as in %.17g against the fallback's %.17g\n",
                l->routine, l->shape, l->route, l->differing, l->calls, v->ours, v->theirs);
}

int report_verification(FILE *to, const observation *run, bool as_json) {
    const summary *s = summarise(run->table);
    const line *all = &s->total;
    const int64_t unchecked = all->calls - all->checked - s->forwarded;
    const int status = all->differing > 0                 ? EXIT_DIFFERS
                       : all->checked + s->forwarded == 0 ? EXIT_NOTHING_COMPARED
                                                          : EXIT_SUCCESS;
    if (!begin(to, run, s, as_json))
        return status;
    if (as_json)
        fprintf(to,
                ", \"checked\": %" PRId64 ", \"differing\": %" PRId64 ", \"forwarded\": %" PRId64
                ", \"unchecked\": %" PRId64 ",\n \"differences\": [",
                all->checked, all->differing, s->forwarded, unchecked);
    else
        fprintf(to,
                "briskblas: %" PRId64 " of %" PRId64 " calls were compared with the fallback, and %" PRId64
                " differed beyond rounding\n",
                all->checked, all->calls, all->differing);
    for (size_t i = 0, shown = 0; i < s->shape_count; i++)
        if (s->shapes[i].differing > 0)
            print_difference(to, &s->shapes[i], as_json, shown++ == 0);
    if (as_json) {
        fputs("]}\n", to);
        return status;
    }
    if (s->forwarded > 0)
        fprintf(to, "briskblas: %" PRId64 " calls were the fallback's anyway\n", s->forwarded);
    if (unchecked > 0)
        fprintf(to,
                "briskblas: %" PRId64
                " calls had nothing to compute, or no sound routine of a fallback to compare with:\n",
                unchecked);
    for (const line *l = s->routines; l < s->routines + s->routine_count; l++)
        if (l->checked < l->calls && l->route != brisk_route_names[ROUTE_FALLBACK])
            fprintf(to, "  %s, route %s: %" PRId64 "\n", l->routine, l->route, l->calls - l->checked);
    return status;
}
