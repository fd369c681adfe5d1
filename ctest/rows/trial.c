#include "trial.h"

#include "driver/observe/number.h"
#include "libraries.h"
#include "support/harness.h"

#include <briskblas.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

enum { MARKER = 0x5a }; /* in every byte: a finite number, and no good pivot or info */

const interface interfaces[INTERFACE_COUNT] = {
    [FORTRAN] = {"%s_", 0, true, false},
    [CBLAS] = {"cblas_%s", WITH_CBLAS, false, false},
    [SCIPY] = {"scipy_%s_", WITH_WHEELS, true, false},
    {"scipy_%s_64_", WITH_WHEELS, true, true},
    {"scipy_cblas_%s", WITH_WHEELS_CBLAS, false, false},
    {"scipy_cblas_%s64_", WITH_WHEELS_CBLAS, false, true},
};

/* From 1/8 to 1 in size, with a full mantissa. */
static double random_real(void) {
    return random_between(125000, 999999) * (random_between(0, 1) ? 1e-6 : -1e-6);
}

static void draw_factor(element_type type, scalar *factor) {
    const int kind = random_between(0, 7);
    store_number(type, factor, kind == 0 ? 0 : kind < 4 ? 1 : random_real(), kind < 5 ? 0 : random_real());
}

static ptrdiff_t draw_step(const row_call *c, int i) {
    if (kind_at(c->row, i) == KIND_INCREMENT)
        return (int[]){1, 1, 1, -1, 2, -3}[random_between(0, 5)];
    return least_step(*c, i) + random_between(0, 1) * random_between(1, 5);
}

void draw_steps(row_call *c) {
    for (int i = 0; i < c->row->count; i++)
        if (is_step(kind_at(c->row, i)))
            c->at[i].integer = draw_step(c, i);
}

static void draw_arguments(row_call *c, size_range sizes) {
    int long_size;
    do
        long_size = random_between(0, c->row->count - 1);
    while (kind_at(c->row, long_size) != KIND_SIZE);
    c->has_small_letters = random_between(0, 1);
    for (int i = 0; i < c->row->count; i++) {
        const argument_kind kind = kind_at(c->row, i);
        if (kind == KIND_CBLAS_LAYOUT && c->is_fortran)
            c->at[i].integer = COLUMN_MAJOR;
        else if (is_flag(kind))
            c->at[i].integer = random_between(0, (int)spelling_of(kind).count - 1);
        else if (i == long_size && sizes.longest)
            c->at[i].integer = random_between(sizes.longest * 3 / 4, sizes.longest);
        else if (kind == KIND_SIZE)
            c->at[i].integer = random_between(sizes.least, sizes.most);
        else if (is_alpha(kind) || is_beta(kind))
            draw_factor(type_of_argument(kind, c->row->type), &c->at[i].factor);
        else if (kind == KIND_GIVEN_NORM)
            store_number(real_type_of(c->row->type), &c->at[i].factor, 3 + random_real(), 0);
    }
    draw_steps(c);
}

/* Triangles and factors get a dominant diagonal, so that solving with them cannot overflow. That of a
   Cholesky factor is real. */
static void draw_elements(const routine_row *row, element_type type, operand x, bool is_first) {
    const bool is_dominant = x.part & ~PART_SPOILED || (is_first && takes_factors(row)),
               has_real_diagonal = row->names & OF_LAPACK && x.part & PART_REAL_DIAGONAL;
    const double scale = is_dominant ? 0.5 / (double)larger(x.view.rows, 1) : 1;
    FOR_EACH_ELEMENT (x, i, j) {
        if (is_dominant && i == j)
            store_number(type, address_in(x.view, i, j), 2 + random_real(),
                         has_real_diagonal ? 0 : random_real());
        else
            store_number(type, address_in(x.view, i, j), scale * random_real(), scale * random_real());
    }
}

/* Leaves a call's array i full of that byte, and returns it. */
static operand place_array(row_call *c, int i, arena *memory, int byte) {
    operand x = array_at(*c, i);
    const size_t span = (size_t)span_of(x);
    arena_reserve(memory, span);
    x.view.data = c->at[i].array = memory->writable + (random_between(0, 1) ? memory->bytes - span : 0);
    memset(x.view.data, byte, span);
    return x;
}

static bool has_zero(const row_call *c, const char *name) {
    for (int i = 0; i < c->row->count; i++)
        if (strcmp(c->row->arguments[i].name, name) == 0)
            return brisk_is_zero(c->row->type, &c->at[i].factor);
    return false;
}

static void draw_array(trial *t, int i) {
    enum { NOT_A_NUMBER = 0xff }; /* in every byte */
    static arena memory[MOST_ARGUMENTS][3];
    const argument_kind kind = kind_at(t->ours.row, i);
    const int gap = is_written(kind) ? MARKER : NOT_A_NUMBER;
    const operand before = place_array(&t->before, i, &memory[i][0], gap),
                  ours = place_array(&t->ours, i, &memory[i][1], gap);
    /* Some libraries read past an operand's ends. */
    arena_reserve(&memory[i][2], (size_t)span_of(before) + 512);
    t->theirs.at[i].array = memory[i][2].writable + 256;
    if (kind == KIND_INPUT || is_updated(kind))
        draw_elements(t->ours.row, type_of_argument(kind, t->ours.row->type), before,
                      strcmp(t->ours.row->arguments[i].name, "a") == 0);
    memcpy(t->theirs.at[i].array, before.view.data, (size_t)span_of(before));
    for (int k = 0; kind == KIND_GIVEN_PIVOTS && k < before.view.rows; k++) {
        const int pivot = ((int *)t->theirs.at[i].array)[k] = random_between(k + 1, (int)before.view.rows);
        set_integer(address_in(before.view, k, 0), pivot, t->ours.is_wide);
    }
    memcpy(ours.view.data, before.view.data, (size_t)span_of(before));
    const bool is_unread = kind == KIND_OUTPUT || (kind == KIND_INPUT && has_zero(&t->ours, "alpha")) ||
                           (kind == KIND_UPDATED && has_zero(&t->ours, "beta"));
    if (is_unread && t->hides_unread && !t->is_empty) /* an empty call may leave its output as it is */
        FOR_EACH_ELEMENT (ours, row, col)
            memset(address_in(ours.view, row, col), NOT_A_NUMBER, (size_t)ours.bytes);
    t->writable[i] = ours.view.data;
    if (!is_written(kind) && !is_work(kind))
        t->ours.at[i].array = (char *)memory[i][1].read_only + (ours.view.data - memory[i][1].writable);
}

trial draw_call(const routine_row *row, const interface *through, size_range sizes) {
    trial t = {.through = through,
               .ours = {.row = row, .is_fortran = through->is_fortran, .is_wide = through->is_wide}};
    do /* a routine need not take every value of a flag */
        draw_arguments(&t.ours, sizes);
    while (first_fault(t.ours) != ARGUMENTS_OK);
    return t;
}

void draw_arrays(trial *t) {
    const routine_row *row = t->ours.row;
    t->before = t->theirs = t->ours;
    t->theirs.is_wide = false;
    for (int i = 0; i < row->count; i++)
        t->is_empty |=
            is_array(kind_at(row, i)) && !is_work(kind_at(row, i)) && span_of(array_at(t->ours, i)) == 0;
    for (int i = 0; i < row->count; i++)
        if (is_array(kind_at(row, i)))
            draw_array(t, i);
}

trial draw_trial(const routine_row *row, const interface *through, size_range sizes, bool hides_unread) {
    trial t = draw_call(row, through, sizes);
    t.hides_unread = hides_unread;
    draw_arrays(&t);
    return t;
}

#ifdef __x86_64__
#include <cpuid.h>

/* Whether the upper halves of the vector registers are in use. The caller's SSE code would then run several
   times slower. False where the processor does not tell. */
static bool are_upper_halves_in_use(void) {
    enum { XSAVE_LEAF = 13, TELLS_USE = 4, UPPER_HALVES = 1 << 2 | 1 << 6 };
    static int tells = -1;
    unsigned a = 0, b, c, d;
    if (tells < 0)
        tells = !IS_EMULATED && __get_cpuid_count(XSAVE_LEAF, 1, &a, &b, &c, &d) && a & TELLS_USE;
    if (tells)
        __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(1));
    return tells && a & UPPER_HALVES;
}
#else
static bool are_upper_halves_in_use(void) { return false; }
#endif

int run_ours(trial *t) {
    void *function = function_in(BRISKBLAS, t->through->pattern, t->ours.row->name);
    if (!function)
        fail_trial(t, "not exported");
    feclearexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    const bool were_in_use = are_upper_halves_in_use();
    invoke(function, &t->ours);
    if (!were_in_use && are_upper_halves_in_use())
        fail_trial(t, "the upper halves of the vector registers were left in use");
    return fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
}

void run_quietly(trial *t) {
    if (run_ours(t))
        fail_trial(t, "a floating-point flag was raised");
}

void invoke(void *function, row_call *c) {
    (c->is_fortran ? c->row->invoke_fortran : c->row->invoke_cblas)(function, arrival_of(c).given);
}

verdict judge_trial(trial *t) {
    const routine_row *row = t->ours.row;
    const arrival arrivals[] = {arrival_of(&t->before), arrival_of(&t->ours), arrival_of(&t->theirs)};
    operand x[3][MOST_ARGUMENTS] = {0};
    evidence all[MOST_ARGUMENTS];
    for (int side = 0; side < 3; side++)
        row->describe(&arrivals[side], x[side]);
    for (int i = 0; i < row->count; i++) {
        const bool differs = is_written(kind_at(row, i));
        all[i] = (evidence){type_of_argument(kind_at(row, i), row->type), x[0][i].part, x[0][i].view,
                            x[differs ? 1 : 0][i].view, x[differs ? 2 : 0][i].view};
    }
    return row->judge(&arrivals[1], all);
}

static bool is_untouched(const trial *t, bool only_in_gaps) {
    bool is_same = true;
    for (int k = 0; k < t->ours.row->count && is_same; k++) {
        if (!is_written(kind_at(t->ours.row, k)))
            continue;
        const operand before = array_at(t->before, k);
        const size_t span = (size_t)span_of(before);
        matrix_view copy = before.view;
        copy.data = memcpy(malloc(span + 1), t->ours.at[k].array, span);
        if (only_in_gaps)
            FOR_EACH_ELEMENT (before, i, j)
                memcpy(address_in(copy, i, j), address_in(before.view, i, j), (size_t)before.bytes);
        is_same = memcmp(copy.data, before.view.data, span) == 0;
        free(copy.data);
    }
    return is_same;
}

bool are_outputs_untouched(const trial *t) { return is_untouched(t, false); }
bool are_gaps_untouched(const trial *t) { return is_untouched(t, true); }

void fail_trial(const trial *t, const char *what) {
    const row_call *c = &t->ours;
    char line[500];
    text_builder text = {line, sizeof line, 0};
    append(&text, t->through->pattern, c->row->name);
    for (int i = 0; i < c->row->count; i++) {
        const argument_kind kind = kind_at(c->row, i);
        const char *name = c->row->arguments[i].name;
        const number factor = number_at(c->row->type, &c->at[i].factor);
        if (is_flag(kind))
            append(&text, " %s=%c", name, letter_of_flag(kind, c->at[i].integer));
        else if (kind == KIND_SIZE || is_step(kind))
            append(&text, " %s=%td", name, c->at[i].integer);
        else if (!is_array(kind))
            append(&text, " %s=%g%+gi", name, factor.re, factor.im);
    }
    fail_msg("%s: %s, seed %u on %s", what, line, test_seed(), brisk_isa());
}
