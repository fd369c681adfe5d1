/* gemv and the symmetric and triangular routines beyond the direct sizes: their routes, threads, memory and
   long sums. */
#include "driver/observe/number.h"
#include "libraries.h"
#include "model.h"
#include "support/harness.h"
#include "support/scarcity.h"

#include <briskblas.h>
#include <pthread.h>
#include <stdlib.h>

enum { IS_SLOW = IS_SANITIZED || IS_EMULATED };

static int allowed_threads = 2;

/* Stands in for OpenBLAS's, which the library follows. */
int openblas_get_num_threads(void) { return allowed_threads; }

/* Each is cut in its own way. The triangles of level 2 have several shares or halves, and then vectors that
   do not fit the stack. */
static trial draw_large_call(const routine_row *row, int kind) {
    static const int of_gemv[][2] = {{450, 260}, {2300, 45}, {5, 21000}, {21000, 5}, {45, 2300}, {700, 21}};
    static const int of_level_3[][2] = {{410, 24}, {290, 2}, {11, 4200}, {140, 130}, {200, 1}, {1, 17000}};
    const int more = random_between(0, 16), stack_order = 8192 / (int)bytes_of(row->type);
    if (is_of(row, "gemv"))
        return draw_shaped_call(row, of_gemv[kind][0] + more, of_gemv[kind][1] + more / 4);
    if (is_of_level_3(row))
        return draw_shaped_call(row, of_level_3[kind][0] + (kind < 5) * more,
                                of_level_3[kind][1] + (kind != 4) * more / 4);
    return draw_shaped_call(row,
                            more + (kind == 0                          ? 450
                                    : kind == 1 && row->type == TYPE_Z ? stack_order + 1
                                                                       : 129 + 40 * kind),
                            1);
}

enum { KINDS = 6 };

static void check_large_calls(const routine_row *row) {
    for (int round = 0; round < (IS_SLOW ? 1 : 2) * KINDS; round++)
        if (!IS_SLOW || round % 2 == (int)row->type % 2)
            check_exactly(draw_large_call(row, round % KINDS));
}

static void large_calls_are_exact(void **state) {
    restart_random(1);
    for_each_modelled_row(check_large_calls);
}

/* A share of a triangle leaves some sums 0, which must not meet alpha. */
static void check_infinite_alpha(const routine_row *row) {
    if (row->type >= TYPE_C || !is_of(row, "symv"))
        return;
    const exact_data how = {.has_infinity = true};
    trial t = draw_shaped_call(row, 500, 1);
    fill_exactly(&t, how);
    store_number(row->type, &t.ours.at[index_of(row, "alpha")].factor, INFINITY, 0);
    run_quietly(&t);
    expect_the_model(&t, how);
}

static void an_infinite_alpha_makes_no_nan(void **state) {
    restart_random(7);
    for_each_modelled_row(check_infinite_alpha);
}

/* Runs the call again on copies of its operands, which have been moved by an element. */
static void expect_the_same_bits(trial *t) {
    const routine_row *row = t->ours.row;
    trial moved = *t;
    char *copies[MOST_ARGUMENTS] = {0};
    for (int i = 0; i < row->count; i++) {
        if (is_array(kind_at(row, i))) {
            const size_t span = (size_t)span_of(array_at(t->ours, i));
            copies[i] = malloc(span + 128);
            moved.ours.at[i].array =
                memcpy(copies[i] + ((uintptr_t)(t->writable[i] - copies[i]) + bytes_of(row->type)) % 64,
                       t->writable[i], span);
        }
    }
    allowed_threads = 1;
    run_quietly(t);
    allowed_threads = 2;
    run_quietly(&moved);
    for (int i = 0; i < row->count; i++) {
        const bool differs = copies[i] && memcmp(moved.ours.at[i].array, t->writable[i],
                                                 (size_t)span_of(array_at(t->ours, i))) != 0;
        free(copies[i]);
        if (differs)
            fail_trial(t, "other bits");
    }
}

static void check_bits(const routine_row *row) {
    for (int round = 0; round < (IS_SLOW ? 3 : 2 * KINDS); round++) {
        trial t = round % 2 ? draw_shaped_call(row, random_between(1, 70), random_between(1, 70))
                  : round == 0 && is_of_level_3(row) && !IS_SLOW ? draw_shaped_call(row, 250, 700)
                                                                 : draw_large_call(row, round / 2);
        fill_exactly(&t, (exact_data){.is_rough = true});
        expect_the_same_bits(&t);
    }
}

static void bits_depend_on_neither_threads_nor_alignment(void **state) {
    restart_random(2);
    for_each_modelled_row(check_bits);
    if (count_workers(false) == 0) /* this process may use only one processor */
        skip();
}

static trial pending;

static void *run_pending(void *is_right) {
    *(bool *)is_right = run_ours(&pending) == 0;
    return NULL;
}

static void check_small_stack(const routine_row *row) {
    for (int round = 0; round < (IS_SLOW ? 2 : 8); round++) {
        pending = round % 4 < 3 ? draw_shaped_call(row, 128,
                                                   round % 4 == 2 ? 1
                                                   : IS_SLOW      ? 30
                                                                  : 128)
                                : draw_large_call(row, 0);
        fill_exactly(&pending, (exact_data){0});
        assert_true(is_right_on_a_small_stack(run_pending));
        expect_the_model(&pending, (exact_data){0});
    }
}

static void calls_fit_a_small_stack(void **state) {
    restart_random(3);
    for_each_modelled_row(check_small_stack);
}

#if !IS_SANITIZED && !IS_EMULATED
/* On a new thread, which has no scratch memory yet. */
static void *run_without_memory(void *unused) {
    void *function = function_in(BRISKBLAS, pending.through->pattern, pending.ours.row->name);
    resources.allocations_left = 0;
    invoke(function, &pending.ours);
    resources.allocations_left = -1;
    return unused;
}

static void check_without_memory(const routine_row *row) {
    for (int round = 0; round < KINDS; round++) {
        pthread_t thread;
        const bool outgrows_stack = !is_of_level_3(row) && !is_of(row, "gemv") &&
                                    round < (row->type == TYPE_Z ? 4 : row->type == TYPE_D);
        pending = outgrows_stack ? draw_shaped_call(row, 8192 / (int)bytes_of(row->type) + 1, 1)
                                 : draw_large_call(row, round);
        fill_exactly(&pending, (exact_data){0});
        assert_int_equal(pthread_create(&thread, NULL, run_without_memory, NULL), 0);
        pthread_join(thread, NULL);
        expect_the_model(&pending, (exact_data){0});
    }
}

static void calls_are_right_without_memory(void **state) {
    restart_random(4);
    for_each_modelled_row(check_without_memory);
    assert_true(resources.refusals > 0);
}
#else
static void calls_are_right_without_memory(void **state) { skip(); }
#endif

static const routine_row *row_named(const char *name) {
    const registered_row *r = first_row();
    while (strcmp(r->row->name, name) != 0)
        r = r->next;
    return r->row;
}

/* The inputs are all about a tenth, so that one running sum would round the same way again and again. A's
   rows have the terms, or with a T its columns. The output is m x n. */
static void check_long_sum(const char *routine, const char *flags, int m, int n, int terms) {
    const routine_row *row = row_named(routine);
    const bool is_gemv = is_of(row, "gemv"), turns = strchr(flags, 'T');
    const int sizes[] = {is_gemv && turns ? terms : m,
                         is_gemv && turns   ? m
                         : is_of(row, NULL) ? terms
                                            : n,
                         terms},
              *size = sizes;
    const size_t parts = row->type == TYPE_C ? 2 : 1, count = (size_t)larger(m, n) * terms * parts;
    float *const inputs = malloc(count * sizeof(float)), *const output =
                                                             calloc((size_t)m * n * parts, sizeof(float));
    for (size_t i = 0; i < count; i++)
        inputs[i] = i % parts ? 0 : (float)random_between(900, 1100) / 10000;
    row_call c = {.row = row, .is_fortran = true, .at[0].integer = COLUMN_MAJOR};
    for (int i = 1; i < row->count; i++) {
        const argument_kind kind = kind_at(row, i);
        if (is_flag(kind))
            c.at[i].integer = flag_of_letter(kind, *flags++);
        else if (kind == KIND_SIZE)
            c.at[i].integer = *size++;
        else if (is_array(kind))
            c.at[i].array = (char *)(is_written(kind) ? output : inputs);
        else if (is_alpha(kind))
            c.at[i].factor = one_of(row->type);
    }
    for (int i = 1; i < row->count; i++)
        if (is_step(kind_at(row, i)))
            c.at[i].integer = least_step(c, i);
    invoke(function_in(BRISKBLAS, "%s_", routine), &c);
    const size_t a_step = (turns ? 1 : m) * parts, b_step = is_of(row, NULL) && !is_gemv ? a_step : parts;
    double sum = 0;
    for (size_t l = 0; l < (size_t)terms; l++)
        sum += (double)inputs[l * a_step] * inputs[l * b_step];
    const double error = fabs(output[0] / (is_of(row, "syr2k") ? 2 * sum : sum) - 1);
    free(inputs), free(output);
    if (error > 2e-6)
        fail_msg("%s of %d x %d with %d terms is off by %.1e on %s", routine, m, n, terms, error,
                 brisk_isa());
}

static void long_float_sums_round_little(void **state) {
    enum { TERMS = IS_SLOW ? 200000 : 4000000 };
    restart_random(6);
    for (int turns = 0; turns < 2; turns++) {
        check_long_sum("cgemv", turns ? "T" : "N", 2, 1, TERMS);
        check_long_sum("sgemv", turns ? "T" : "N", 100, 1, TERMS / 40);
        check_long_sum("ssyrk", turns ? "LT" : "LN", 3, 3, TERMS);
        check_long_sum("csyr2k", turns ? "UT" : "UN", 18, 18, TERMS / 20);
        check_long_sum("sgemm", turns ? "TN" : "NN", IS_SLOW ? 50 : 200, 2, IS_SLOW ? 66000 : 100000);
    }
}

static void expect_route(const routine_row *row, trial t, const char *route) {
    fill_exactly(&t, (exact_data){.is_rough = true});
    const int alpha = index_of(row, "alpha");
    if (alpha >= 0)
        t.ours.at[alpha].factor = one_of(row->type);
    begin_trace();
    run_ours(&t);
    const char *const trace = strstr(end_trace(), "route=");
    if (!trace || strncmp(trace + strlen("route="), route, strlen(route)) != 0)
        fail_trial(&t, trace ? trace : "no trace");
}

/* The system's OpenBLAS has only the standard names. */
static trial of_order(const routine_row *row, int order) {
    trial t;
    do
        t = draw_shaped_call(row, order, is_of_level_3(row) ? 128 : order);
    while (t.through != &interfaces[FORTRAN] ||
           (index_of(row, "trans") >= 0 && t.ours.at[index_of(row, "trans")].integer != OP_NONE));
    return t;
}

static void check_routes(const routine_row *row) {
    const bool is_timed = strncmp(brisk_isa(), "avx", 3) == 0 && strcmp(row->name + 1, "syr") != 0;
    allowed_threads = 1;
    expect_route(row, of_order(row, 128), "direct");
    expect_route(row, of_order(row, 200), is_timed ? "blocked" : "fallback");
}

static void large_calls_are_ours_where_that_has_been_timed(void **state) {
    restart_random(5);
    for_each_modelled_row(check_routes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_calls_are_exact),
        cmocka_unit_test(an_infinite_alpha_makes_no_nan),
        cmocka_unit_test(bits_depend_on_neither_threads_nor_alignment),
        cmocka_unit_test(calls_fit_a_small_stack),
        cmocka_unit_test(calls_are_right_without_memory),
        cmocka_unit_test(long_float_sums_round_little),
    };
    const struct CMUnitTest traced[] = {cmocka_unit_test(large_calls_are_ours_where_that_has_been_timed)};
    open_briskblas();
    require_requested_isa();
    pin_openblas_kernels();
    return is_tracing() ? cmocka_run_group_tests(traced, NULL, NULL)
                        : cmocka_run_group_tests(tests, NULL, NULL);
}
