/* Reads a case from its text. */
#include "bench.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const bench_kind *all_kinds(void) {
    static const bench_kind *const others[] = {&gemm_batch_kind, &tensor_kind, &plan_kind, &conv_kind};
    static bench_kind *kinds;
    if (kinds)
        return kinds;
    size_t count = COUNT_OF(others);
    for (const registered_row *r = first_row(); r; r = r->next)
        count++;
    bench_kind *next = kinds = calloc(count + 1, sizeof *kinds);
    if (!kinds)
        stop("out of memory", "for the list of routines");
    for (const registered_row *r = first_row(); r; r = r->next)
        *next++ = kind_of_row(r);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        *next++ = *others[i];
    return kinds;
}

_Noreturn void stop(const char *problem, const char *subject) {
    fprintf(stderr, "briskblas-bench: %s: %s\n", problem, subject);
    exit(2);
}

int whole_number(const char *text, int least) {
    char *end;
    const long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > INT_MAX / 2)
        stop("not a suitable number", text);
    return (int)value;
}

static void read_option(bench_case *c, char *option) {
    const struct {
        const char *name;
        int *value, least;
    } options[] = {{"alpha", &c->alpha, -9},  {"unit", &c->unit, 0},     {"inc", &c->inc, 1},
                   {"beta", &c->beta, -9},    {"pad", &c->pad, 0},       {"ld", &c->ld, 0},
                   {"offset", &c->offset, 0}, {"count", &c->count, 1},   {"effort", &c->effort, 0},
                   {"stride", &c->stride, 1}, {"groups", &c->groups, 1}, {"algorithm", &c->algorithm, 0},
                   {"whole", &c->whole, 0},   {"spikes", &c->spikes, 0}};
    const char *name = strsep(&option, "=");
    for (size_t i = 0; option && i < sizeof options / sizeof *options; i++) {
        if (strcmp(name, options[i].name) == 0) {
            *options[i].value = whole_number(option, options[i].least);
            return;
        }
    }
    stop("unknown option in a case", name);
}

/* Whether the case has a letter for each flag, and all the sizes. One size serves for all. */
static bool fits_signature(bench_case *c) {
    const bench_signature *s = &c->kind->signature;
    if (!s->types)
        return true;
    size_t flags = 0;
    for (; flags < MAX_FLAGS && s->flags[flags]; flags++)
        if (!c->form[flags] || !strchr(s->flags[flags], c->form[flags]))
            return false;
    for (const bool is_one = c->size_count == 1; is_one && c->size_count < s->size_count;)
        c->sizes[c->size_count++] = c->sizes[0];
    return !c->form[flags] && c->size_count == s->size_count;
}

bool read_case(bench_case *c, const char *text) {
    char copy[CASE_BYTES], *rest = copy;
    snprintf(copy, sizeof copy, "%s", text);
    const char *routine = strsep(&rest, ":"), *form = strsep(&rest, ":");
    char *sizes = strsep(&rest, ":");
    if (!sizes || !*routine || !strchr("sdcz", *routine))
        return false;
    *c = (bench_case){
        .text = text, .type = *routine, .alpha = 1, .inc = 1, .count = 1, .stride = 1, .groups = 1};
    snprintf(c->form, sizeof c->form, "%s", form);
    while (sizes && c->size_count < MAX_SIZES)
        c->sizes[c->size_count++] = whole_number(strsep(&sizes, "x"), 1);
    while (rest)
        read_option(c, strsep(&rest, ":"));
    for (const bench_kind *kind = all_kinds(); kind->name; kind++)
        if (strcmp(routine + 1, kind->name) == 0 &&
            (!kind->signature.types || strchr(kind->signature.types, c->type)))
            c->kind = kind;
    return c->kind && fits_signature(c) && c->kind->prepare(c);
}
