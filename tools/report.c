#include "tools/report.h"

#include <inttypes.h>

static const char *reason_for_no_calls(const observation *run) {
    if (run->was_killed)
        return "It was ended by a signal.";
    return "It may not use these routines, or its BLAS may have other names or be reached through dlsym. "
           "Nothing can be preloaded if it is linked statically or is setuid, or if a launcher clears the "
           "environment.";
}

bool begin_report(FILE *to, const summary *s, bool as_json) {
    if (as_json)
        fprintf(to, "{\"version\": 1, \"calls\": %" PRId64, s->total.calls);
    if (s->total.calls == 0 && as_json)
        fprintf(to, ", \"reason\": \"%s\"", reason_for_no_calls(s->run));
    else if (s->total.calls == 0)
        fprintf(to, "briskblas: no call of %s reached BriskBLAS. %s\n", s->run->program,
                reason_for_no_calls(s->run));
    return as_json || s->total.calls > 0;
}

/* The text comes from the program's process, so it may hold any byte. */
static void print_json_member(FILE *to, const char *name, const char *text) {
    fprintf(to, "\"%s\": \"", name);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(to, *c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    fputs("\", ", to);
}

void begin_json_line(FILE *to, const tally_line *l, bool has_shape, bool is_first) {
    fputs(is_first ? "\n  {" : ",\n  {", to);
    print_json_member(to, "routine", l->text.routine);
    if (has_shape)
        print_json_member(to, "shape", l->text.shape);
    print_json_member(to, "route", brisk_route_names[l->route]);
    fprintf(to, "\"calls\": %" PRId64, l->calls);
}
