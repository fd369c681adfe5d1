/* What LAPACK's routines ask of their host: stack, memory and threads. With BRISK_VERBOSE, their routes. */
#include "orthogonal.h"
#include "support/scarcity.h"

#include <briskblas.h>
#include <pthread.h>
#include <stdlib.h>

static int allowed_threads = 1;

/* The library follows this limit, as it would a real OpenBLAS's. */
int openblas_get_num_threads(void);
int openblas_get_num_threads(void) { return allowed_threads; }

static trial pending;

static void expect_right(trial *t) {
    run_peer(t);
    expect_the_peers(t, 64);
}

static void draw_pending(const routine_row *row, int order, int sides) {
    pending = draw_system(row, WITHOUT_LAPACK, order, strcmp(row->name + 1, "getrf") == 0 ? order : sides);
}

static void *run_pending(void *is_right) {
    *(bool *)is_right = run_ours(&pending) == 0;
    return NULL;
}

static void check_small_stack(const routine_row *row) {
    for (int round = 0; round < (IS_SLOW ? 2 : 6); round++) {
        draw_pending(row, round < 4 ? 128 - 88 * IS_SLOW : 300, round % 2 ? 1 : 40);
        assert_true(is_right_on_a_small_stack(run_pending));
        expect_right(&pending);
    }
}

static void check_small_stack_with_reflectors(const routine_row *row) {
    for (int order = 20; order < (IS_SLOW ? 30 : 150); order += 120) {
        pending = draw_shaped(row, WITHOUT_LAPACK, "", order, order, order);
        assert_true(is_right_on_a_small_stack(run_pending));
        assert_int_equal(info_of(pending.ours), 0);
    }
}

static void calls_fit_a_small_stack(void **state) {
    restart_random(1);
    for_each_routine(ALL_ORTHOGONAL, check_small_stack_with_reflectors);
    for_each_routine(NULL, check_small_stack);
}

#if !IS_SANITIZED && !IS_EMULATED
static void *function_of_pending(void) {
    return function_in(BRISKBLAS, pending.through->pattern, pending.ours.row->name);
}

/* On a new thread, which has no scratch memory yet. */
static void *run_without_memory(void *unused) {
    void *const function = function_of_pending();
    resources.allocations_left = 0;
    invoke(function, &pending.ours);
    resources.allocations_left = -1;
    return unused;
}

static void check_without_memory(const routine_row *row) {
    for (int order = 7; order < 200; order *= 3) {
        pthread_t thread;
        draw_pending(row, order, random_between(1, 9));
        assert_int_equal(pthread_create(&thread, NULL, run_without_memory, NULL), 0);
        pthread_join(thread, NULL);
        expect_right(&pending);
    }
}

/* They are left to LAPACK, whose OpenBLAS reads beyond complex operands. */
static void check_left_without_memory(const routine_row *row) {
    for (int round = 0; round < 2 && row->type < TYPE_C; round++) {
        pthread_t thread;
        const int order = round == 0 ? 9 : 140;
        pending = draw_shaped(row, WITH_LAPACK, "N", order, order, 2);
        assert_int_equal(pthread_create(&thread, NULL, run_without_memory, NULL), 0);
        pthread_join(thread, NULL);
        expect_judged_right(&pending);
    }
}

static void calls_are_right_without_memory(void **state) {
    restart_random(2);
    for_each_routine("geqrf gels syevd gesdd", check_left_without_memory);
    for_each_routine(NULL, check_without_memory);
    assert_true(resources.refusals > 0);
}

static void check_allocations(const routine_row *row) {
    for (int round = 0; round < 6; round++) {
        draw_pending(row, round ? random_between(1, 128) : 128, round ? random_between(1, 128) : 128);
        void *const function = function_of_pending();
        const long before = resources.allocations;
        invoke(function, &pending.ours);
        if (resources.allocations != before)
            fail_trial(&pending, "memory was allocated");
    }
}

static void check_allocations_with_reflectors(const routine_row *row) {
    pending = draw_shaped(row, WITHOUT_LAPACK, "", 40, 36, 30);
    void *const function = function_of_pending();
    run_quietly(&pending);
    const long before = resources.allocations;
    invoke(function, &pending.ours);
    assert_int_equal(resources.allocations, before);
}

static void call_once(const routine_row *row) {
    draw_pending(row, 9, 1);
    run_quietly(&pending);
}

static void only_a_threads_first_small_call_allocates(void **state) {
    restart_random(3);
    for_each_routine("getrf", call_once);
    for_each_routine(NULL, check_allocations);
    for_each_routine(ALL_ORTHOGONAL, check_allocations_with_reflectors);
}
#else
static void calls_are_right_without_memory(void **state) { skip(); }
static void only_a_threads_first_small_call_allocates(void **state) { skip(); }
#endif

/* The peer's arrays, which lie at another alignment than ours, take the call on one thread. */
static void expect_serial_bits(trial *t, const char *pattern) {
    allowed_threads = 1;
    invoke(function_in(BRISKBLAS, pattern, t->ours.row->name), &t->theirs);
    allowed_threads = 3;
    run_quietly(t);
    expect_the_peers(t, 0);
    allowed_threads = 1;
}

static void check_bits(const routine_row *row) {
    for (int round = 0; round < (IS_SLOW ? 2 : 4); round++) {
        trial t = draw_system(row, WITH_LAPACK, (int[]){random_between(5, 60), 200, 40, 420}[round],
                              (int[]){random_between(1, 60), 150, 3000, 420}[round]);
        expect_serial_bits(&t, "%s_");
    }
}

static void check_bits_of_reflectors(const routine_row *row) {
    const int shapes[][3] = {{25, 20, 9}, {300, 260, 200}, {tall_rows(row, 12), 12, 9}};
    const bool is_blocked = strstr("geqrf gels orgqr ungqr", row->name + 1);
    for (int i = 0; i < (is_blocked && !IS_SLOW ? 3 : 1); i++) {
        trial t =
            draw_shaped(row, WITHOUT_LAPACK, is_blocked ? "N" : "", shapes[i][0], shapes[i][1], shapes[i][2]);
        expect_serial_bits(&t, "scipy_%s_");
    }
}

static void bits_depend_on_neither_threads_nor_alignment(void **state) {
    restart_random(4);
    for_each_routine(NULL, check_bits);
    for_each_routine(ALL_ORTHOGONAL, check_bits_of_reflectors);
    if (count_workers(false) == 0) /* this process may use only one processor */
        skip();
}

static void expect_route(const routine_row *row, int order, const char *route) {
    trial t = draw_system(row, WITH_LAPACK, order, order);
    begin_trace();
    run_ours(&t);
    const char *const trace = end_trace();
    if (!strstr(trace, route))
        fail_trial(&t, trace);
}

/* OpenBLAS reads beyond the operands of some other types. */
static void check_routes(const routine_row *row) {
    expect_route(row, 3, "route=direct");
    expect_route(row, 128, "route=direct");
    if (row->type == TYPE_D)
        expect_route(row, 200, strncmp(brisk_isa(), "avx", 3) == 0 ? "route=blocked" : "route=fallback");
}

static void expect_shaped_route(const routine_row *row, const char *flags, int m, int n, const char *route) {
    trial t = draw_shaped(row, WITH_LAPACK, flags, m, n, n);
    begin_trace();
    run_ours(&t);
    const char *const trace = end_trace();
    if (!strstr(strstr(trace, row->name), route))
        fail_trial(&t, trace);
}

static void check_routes_of_reflectors(const routine_row *row) {
    const bool is_timed = strncmp(brisk_isa(), "avx", 3) == 0;
    const bool divides = strstr("syevd gesdd", row->name + 1) && strcmp(row->name + 1, "syev") != 0;
    const char *const vectors = strstr(row->name, "syev") ? "V" : divides ? "S" : "";
    if (row->type != TYPE_D)
        return;
    expect_shaped_route(row, vectors, 25, 25, "route=direct");
    expect_shaped_route(row, vectors, 26, 26, divides ? "route=fallback" : "route=direct");
    if (strstr("geqrf orgqr", row->name + 1))
        expect_shaped_route(row, "", 200, 200, is_timed ? "route=blocked" : "route=fallback");
}

static void large_calls_are_ours_where_that_has_been_timed(void **state) {
    restart_random(5);
    if (!function_in(OPENBLAS, "%s_", "dgetrf"))
        skip();
    for_each_routine(NULL, check_routes);
    for_each_routine(ALL_ORTHOGONAL, check_routes_of_reflectors);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_threads_first_small_call_allocates),
        cmocka_unit_test(calls_fit_a_small_stack),
        cmocka_unit_test(calls_are_right_without_memory),
        cmocka_unit_test(bits_depend_on_neither_threads_nor_alignment),
    };
    const struct CMUnitTest traced[] = {cmocka_unit_test(large_calls_are_ours_where_that_has_been_timed)};
    open_briskblas();
    require_requested_isa();
    pin_openblas_kernels();
    open_peers();
    return is_tracing() ? cmocka_run_group_tests(traced, NULL, NULL)
                        : cmocka_run_group_tests(tests, NULL, NULL);
}
