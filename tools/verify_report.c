/* The report of `briskblas verify`. */
#include "tools/command.h"
#include "tools/report.h"

#include <inttypes.h>
#include <stdlib.h>

static int64_t unchecked_calls(const summary *s) { return s->total.calls - s->total.checked - s->forwarded; }

static void print_text(FILE *to, const summary *s) {
    fprintf(to,
            "briskblas: %" PRId64 " of %" PRId64 " calls were compared with the fallback, and %" PRId64
            " differed beyond rounding\n",
            s->total.checked, s->total.calls, s->total.differing);
    for (const tally_line *l = s->shapes; l < s->shapes + s->shape_count; l++)
        if (l->differing > 0)
            fprintf(to,
                    "  %s %s, route %s: %" PRId64 " of %" PRId64
                    " calls, as in %.17g against the fallback's %.17g\n",
                    l->text.routine, l->text.shape, brisk_route_names[l->route], l->differing, l->calls,
                    l->first_difference.ours, l->first_difference.theirs);
    if (s->total.flipped > 0)
        fprintf(to, "briskblas: %" PRId64 " calls were right, but flipped the sign of a vector:\n",
                s->total.flipped);
    for (const tally_line *l = s->shapes; l < s->shapes + s->shape_count; l++)
        if (l->flipped > 0)
            fprintf(to, "  %s %s, route %s: %" PRId64 " of %" PRId64 " calls\n", l->text.routine,
                    l->text.shape, brisk_route_names[l->route], l->flipped, l->calls);
    if (s->forwarded > 0)
        fprintf(to, "briskblas: %" PRId64 " calls were the fallback's anyway\n", s->forwarded);
    if (unchecked_calls(s) > 0)
        fprintf(to,
                "briskblas: %" PRId64
                " calls had nothing to compute, or no sound routine of a fallback to compare with:\n",
                unchecked_calls(s));
    for (const tally_line *l = s->routines; l < s->routines + s->routine_count; l++)
        if (l->checked < l->calls && l->route != ROUTE_FALLBACK)
            fprintf(to, "  %s, route %s: %" PRId64 "\n", l->text.routine, brisk_route_names[l->route],
                    l->calls - l->checked);
}

static void print_json(FILE *to, const summary *s) {
    fprintf(to,
            ", \"checked\": %" PRId64 ", \"differing\": %" PRId64 ", \"forwarded\": %" PRId64
            ", \"unchecked\": %" PRId64 ",\n \"differences\": [",
            s->total.checked, s->total.differing, s->forwarded, unchecked_calls(s));
    size_t shown = 0;
    for (const tally_line *l = s->shapes; l < s->shapes + s->shape_count; l++) {
        if (l->differing == 0)
            continue;
        begin_json_line(to, l, true, shown++ == 0);
        /* The values are strings, since JSON has no NaN. */
        fprintf(to, ", \"differing\": %" PRId64 ", \"ours\": \"%.17g\", \"fallback\": \"%.17g\"}",
                l->differing, l->first_difference.ours, l->first_difference.theirs);
    }
    fprintf(to, "],\n \"flipped\": %" PRId64 ", \"flips\": [", s->total.flipped);
    shown = 0;
    for (const tally_line *l = s->shapes; l < s->shapes + s->shape_count; l++) {
        if (l->flipped == 0)
            continue;
        begin_json_line(to, l, true, shown++ == 0);
        fprintf(to, ", \"flipped\": %" PRId64 "}", l->flipped);
    }
    fputs("]}\n", to);
}

int report_verification(FILE *to, const summary *s, bool as_json) {
    if (begin_report(to, s, as_json))
        (as_json ? print_json : print_text)(to, s);
    if (s->total.differing > 0)
        return EXIT_DIFFERS;
    return s->total.checked + s->forwarded == 0 ? EXIT_NOTHING_COMPARED : EXIT_SUCCESS;
}
