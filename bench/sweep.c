#include "sweep.h"

#include "table.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_SIZE = 100000,
    /* A call that exceeds these is drawn again, so that a thousand take well under a minute. */
    MOST_WORK = 400000000,
    MOST_BYTES = 48 << 20,
    /* A neighbour can slow either side for a while. So a slow call is timed again, later and for longer. */
    RETRIES = 4,
    RETRY_FACTOR = 8,
    MOST_ROUTINES = 1024,
};

typedef struct {
    const bench_kind *kind;
    char type;
} routine;

typedef struct {
    char text[CASE_BYTES];
    timings best;
} drawn_call;

static int draw_below(size_t count) { return (int)(drand48() * (double)count); }

/* Log-uniform, from `least` to `most`. */
static int draw_size(int least, int most) { return (int)(least * pow((most + 1.0) / least, drand48())); }

static void write_call(FILE *text, routine r) {
    const bench_signature *s = &r.kind->signature;
    fprintf(text, "%c%s:", r.type, r.kind->name);
    for (int i = 0; i < MAX_FLAGS && s->flags[i]; i++)
        fputc(s->flags[i][draw_below(strlen(s->flags[i]))], text);
    for (int i = 0; i < s->size_count; i++)
        fprintf(text, "%c%d", i ? 'x' : ':', draw_size(1, s->largest_size ? s->largest_size : LARGEST_SIZE));
    const int spacing = draw_below(4); /* half of the operands are dense */
    if (spacing == 0)
        fprintf(text, ":pad=%d", draw_size(1, 16) | 1);
    else if (spacing == 1)
        fprintf(text, ":ld=%d", 1 << (2 + draw_below(11)));
    if (s->has_alpha && draw_below(3) == 0)
        fputs(":alpha=-1", text);
    if (s->has_beta && draw_below(2) == 0)
        fprintf(text, ":beta=%d", draw_below(4) ? 1 : -1);
    if (s->has_increments && draw_below(4) == 0)
        fprintf(text, ":inc=%d", draw_size(2, 64));
    if (s->has_diagonal && draw_below(2) == 0)
        fputs(":unit=1", text);
    fprintf(text, ":offset=%d", 16 * draw_below(4));
}

static bench_case draw_call(drawn_call *call, routine r) {
    for (bench_case c;;) {
        FILE *text = fmemopen(call->text, sizeof call->text, "w");
        if (!text)
            stop("cannot draw a call", strerror(errno));
        write_call(text, r);
        fclose(text);
        if (read_case(&c, call->text) && c.work <= MOST_WORK &&
            (c.lengths[0] + c.lengths[1] + c.lengths[2]) * element_bytes(c.type) <= MOST_BYTES)
            return c;
    }
}

/* Appends those that `name` stands for; all of them if it is NULL. */
static int find_routines(routine *found, int count, const char *name) {
    const int before = count;
    for (const bench_kind *kind = all_kinds(); kind->name; kind++) {
        for (const char *type = kind->signature.types; type && *type && count < MOST_ROUTINES; type++)
            if (!name
                    ? !kind->signature.is_only_by_name
                    : strcmp(name, kind->name) == 0 || (*name == *type && strcmp(name + 1, kind->name) == 0))
                found[count++] = (routine){kind, *type};
    }
    if (count == before)
        stop("not a routine that can be swept", name);
    return count;
}

static void time_again(drawn_call *call, double seconds) {
    bench_case c;
    read_case(&c, call->text);
    const timings again = time_case(c, seconds);
    for (int i = 0; i < library_count; i++)
        call->best.seconds[i] = fmin(call->best.seconds[i], again.seconds[i]);
}

static int slowest_first(const void *first, const void *second) {
    const double x = speed_ratio(&((const drawn_call *)first)->best),
                 y = speed_ratio(&((const drawn_call *)second)->best);
    return (x > y) - (x < y);
}

void sweep(const sweep_options *o) {
    routine routines[MOST_ROUTINES];
    int routine_count = o->routine_count > 0 ? 0 : find_routines(routines, 0, NULL);
    for (int i = 0; i < o->routine_count; i++)
        routine_count = find_routines(routines, routine_count, o->routines[i]);
    drawn_call *const calls = calloc((size_t)o->count, sizeof *calls), *const end = calls + o->count;
    if (!calls)
        stop("cannot keep so many calls", strerror(errno));
    /* Fresh pages for every call's operands would take longer than the calls. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    srand48(o->seed);
    int unmatched = 0, turn = 0;
    for (drawn_call *call = calls; call < end; call++) {
        call->best = time_case(draw_call(call, routines[turn]), o->seconds);
        turn = turn + 1 < routine_count ? turn + 1 : 0;
        unmatched += !isfinite(speed_ratio(&call->best));
    }
    if (unmatched == o->count)
        stop("nothing to compare with", "no other library has these routines");
    if (unmatched > 0)
        fprintf(stderr, "%d calls are left out, since no other library has their routines\n", unmatched);
    for (int retry = 0; retry < RETRIES; retry++)
        for (drawn_call *call = calls; call < end; call++)
            if (speed_ratio(&call->best) < fmin(o->under, 1))
                time_again(call, retry ? RETRY_FACTOR * fmax(o->seconds, call->best.seconds[0]) : o->seconds);
    qsort(calls, (size_t)o->count, sizeof *calls, slowest_first);
    for (const drawn_call *call = calls; call < end; call++) {
        bench_case c;
        count_ratio(speed_ratio(&call->best));
        if (speed_ratio(&call->best) < o->under && read_case(&c, call->text))
            print_row(&c, &call->best);
    }
    free(calls);
}
