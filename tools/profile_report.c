/* The report of `briskblas profile`. */
#include "tools/command.h"
#include "tools/report.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SHOWN_SHAPES = 20 };

static double share_of(const summary *s, const tally_line *l) { return l->seconds / s->run_seconds; }

static void print_lines(FILE *to, const summary *s, const tally_line *lines, size_t count,
                        const char *heading) {
    fprintf(to, "\n%12s %10s %6s %10s  %-9s %s\n", "calls", "seconds", "share", "us a call", "route",
            heading);
    for (const tally_line *l = lines; l < lines + count; l++)
        fprintf(to, "%12" PRId64 " %10.6f %5.1f%% %10.3f  %-9s %s%s%s\n", l->calls, l->seconds,
                100 * share_of(s, l), l->calls > 0 ? 1e6 * l->seconds / (double)l->calls : 0,
                brisk_route_names[l->route], l->text.routine, *l->text.shape ? " " : "", l->text.shape);
}

static void print_tables(FILE *to, const summary *s) {
    fprintf(to,
            "briskblas: %" PRId64
            " calls took %.3f s, which is %.1f%% of the run's %.3f s; counting them took %.3f s\n",
            s->total.calls, s->total.seconds, 100 * share_of(s, &s->total), s->run_seconds,
            s->counting_seconds);
    fputs("Routines that BriskBLAS does not have are unseen, so all of BLAS and LAPACK may take much more.\n",
          to);
    print_lines(to, s, s->routines, s->routine_count, "routine");
    print_lines(to, s, s->shapes, s->shape_count < SHOWN_SHAPES ? s->shape_count : SHOWN_SHAPES, "shape");
    if (s->shape_count > SHOWN_SHAPES)
        fprintf(to, "%zu more shapes are in the report of --json.\n", s->shape_count - SHOWN_SHAPES);
}

static void print_json_lines(FILE *to, const summary *s, const tally_line *lines, size_t count,
                             bool has_shapes) {
    fprintf(to, ",\n \"%s\": [", has_shapes ? "shapes" : "routines");
    for (const tally_line *l = lines; l < lines + count; l++) {
        begin_json_line(to, l, has_shapes, l == lines);
        fprintf(to, ", \"seconds\": %.9f, \"share\": %.6f}", l->seconds, share_of(s, l));
    }
    fputs("]", to);
}

static void print_json(FILE *to, const summary *s) {
    fprintf(to, ", \"seconds\": %.9f, \"run_seconds\": %.9f, \"counting_seconds\": %.9f, \"share\": %.6f",
            s->total.seconds, s->run_seconds, s->counting_seconds, share_of(s, &s->total));
    print_json_lines(to, s, s->routines, s->routine_count, false);
    print_json_lines(to, s, s->shapes, s->shape_count, true);
    fputs("}\n", to);
}

int report_profile(FILE *to, const summary *s, bool as_json) {
    if (begin_report(to, s, as_json))
        (as_json ? print_json : print_tables)(to, s);
    return EXIT_SUCCESS;
}
