/* Lifetimes, failures and times. */
#include "support.h"

#include <pthread.h>
#include <string.h>

static void matrices_move_between_lifetimes(void **state) {
    for (brisk_lifetime first = BRISK_STEP; first <= BRISK_UNTIL_FREED; first++)
        for (brisk_lifetime last = BRISK_STEP; last <= BRISK_UNTIL_FREED; last++) {
            const brisk_matrix a = brisk_keep(brisk_keep(REALS(1, 1, 5), first), last);
            if (last != BRISK_STEP)
                brisk_end_step(context);
            if (last != BRISK_HELD)
                brisk_release_held(context);
            expect_same(brisk_update(a, BRISK_ADD, REALS(1, 1, 1)), REALS(1, 1, 6));
            if (last == BRISK_UNTIL_FREED)
                brisk_free(a);
            brisk_release_held(context);
            brisk_end_step(context);
            assert_int_equal(pool(BRISK_BYTES_IN_USE), 0);
            expect_expired(a);
        }
}

static void every_use_after_a_lifetime_is_reported(void **state) {
    const brisk_matrix a = REALS(1, 1, 5);
    brisk_free(a);
    expect_expired(a);
    brisk_free(a);
    expect_failure(BRISK_EXPIRED, "brisk_free");
    brisk_keep(a, BRISK_HELD);
    expect_failure(BRISK_EXPIRED, "brisk_keep");
    assert_int_equal(brisk_rows(a), 0);
    expect_failure(BRISK_EXPIRED, "brisk_rows");
    assert_null(brisk_data(a));
    expect_failure(BRISK_EXPIRED, "brisk_data");
}

static void an_expired_operand_has_its_shape_until_its_memory_is_reused(void **state) {
    const brisk_matrix a = REALS(1, 2, 1, 2), b = INTEGERS(1, 1, 3);
    brisk_free(a);
    brisk_add(a, b);
    expect_failure(BRISK_EXPIRED, "brisk_add(1x2 float64, 1x1 int64): the first operand is past");
    REALS(2, 1, 1, 2);
    brisk_add(a, b);
    expect_failure(BRISK_EXPIRED, "brisk_add(?, 1x1 int64): the first operand is past");
}

static void a_handle_leads_to_its_context_and_stream(void **state) {
    const brisk_matrix a = REALS(1, 1, 5);
    assert_ptr_equal(brisk_context_of(a), context);
    brisk_free(a);
    assert_ptr_equal(brisk_context_of(a), context);
    assert_null(brisk_context_of((brisk_matrix){0}));
    assert_int_equal(brisk_context_stream(context) != NULL, test_desc().backend == BRISK_CUDA);
    assert_null(brisk_context_stream(NULL));
}

static void a_chain_stops_at_its_first_failure(void **state) {
    const brisk_matrix a = brisk_keep(REALS(1, 2, 1, 2), BRISK_HELD), bad = brisk_matmul(a, a);
    const size_t in_use = pool(BRISK_BYTES_IN_USE);
    double value = 7;
    brisk_update(a, BRISK_ADD, a);
    brisk_max(brisk_sort(
        brisk_nonzero(brisk_solve(brisk_diag_power(brisk_sin(bad), 2), brisk_identity(context, 0, 2))), 0));
    assert_int_equal(brisk_to_host(brisk_max(a), BRISK_FLOAT64, &value, 1), BRISK_BAD_SHAPE);
    assert_true(value == 7 && isnan(brisk_item(a, 0, 0)));
    assert_int_equal(pool(BRISK_BYTES_IN_USE), in_use);
    assert_int_equal(brisk_end_step(context), BRISK_BAD_SHAPE);
    expect_failure(BRISK_BAD_SHAPE, "brisk_matmul(1x2 float64, 1x2 float64)");
    expect_same(a, REALS(1, 2, 1, 2));
    brisk_abs(bad);
    expect_failure(BRISK_EXPIRED, "an operation that failed");
    brisk_free(bad);
}

static void strangers_are_refused(void **state) {
    const brisk_matrix none = {0}, a = REALS(1, 1, 1);
    brisk_context *other;
    assert_int_equal(brisk_context_create(&other, NULL), BRISK_OK);
    brisk_add(a, brisk_scalar(other, 1));
    expect_failure(BRISK_BAD_ARGUMENT, "another context");
    brisk_context_destroy(other);
    brisk_add(brisk_sin(brisk_zeros(NULL, BRISK_FLOAT64, 1, 1)), a);
    expect_failure(BRISK_BAD_ARGUMENT, "the first operand is not a matrix");
    brisk_keep(a, 3);
    expect_failure(BRISK_BAD_ARGUMENT, "brisk_lifetime");
    brisk_free(none);
    assert_int_equal(brisk_print(none, stdout), BRISK_BAD_ARGUMENT);
}

static void times_are_kept_on_request(void **state) {
    int64_t calls;
    double seconds;
    brisk_scalar(context, 1);
    assert_null(brisk_context_times(context, 0, NULL, NULL));
    reopen(0, 1);
    brisk_sin(brisk_sin(brisk_ones(context, BRISK_FLOAT64, 100, 100)));
    assert_string_equal(brisk_context_times(context, 0, NULL, NULL), "brisk_ones");
    assert_string_equal(brisk_context_times(context, 1, &calls, &seconds), "brisk_sin");
    assert_true(calls == 2 && seconds > 0);
    assert_null(brisk_context_times(context, 2, NULL, NULL));
}

static void a_description_is_checked(void **state) {
    struct {
        brisk_context_desc desc;
        int64_t later_field;
    } newer = {test_desc(), 0};
    brisk_context *other = context;
    newer.desc.size = 8;
    assert_int_equal(brisk_context_create(&other, &newer.desc), BRISK_BAD_ARGUMENT);
    assert_true(!other && strstr(brisk_context_message(NULL), "desc.size"));
    newer.desc.size = SIZE_MAX; /* as if never set: nothing beyond the struct may be read */
    assert_int_equal(brisk_context_create(&other, &newer.desc), BRISK_BAD_ARGUMENT);
    assert_non_null(strstr(brisk_context_message(NULL), "desc.size"));
    newer.desc.size = sizeof newer;
    assert_int_equal(brisk_context_create(&other, &newer.desc), BRISK_OK);
    brisk_context_destroy(other);
    newer.later_field = 1;
    assert_int_equal(brisk_context_create(&other, &newer.desc), BRISK_BAD_ARGUMENT);
    assert_int_equal(brisk_context_create(NULL, NULL), BRISK_BAD_ARGUMENT);
}

static void *count_up(void *total) {
    const brisk_context_desc desc = test_desc();
    brisk_context *own;
    brisk_context_create(&own, &desc);
    const brisk_matrix sum = brisk_keep(brisk_zeros(own, BRISK_FLOAT64, 4, 4), BRISK_HELD);
    for (int step = 0; step < 200; step++, brisk_end_step(own)) {
        const brisk_matrix ones = brisk_ones(own, BRISK_FLOAT64, 4, 4);
        brisk_update(sum, BRISK_ADD, brisk_matmul(ones, ones));
    }
    *(double *)total = brisk_item(sum, 3, 3);
    brisk_context_destroy(own);
    return NULL;
}

static void contexts_on_threads_are_independent(void **state) {
    pthread_t threads[4];
    double totals[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_up, &totals[i]), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    assert_memory_equal(totals, ((double[]){800, 800, 800, 800}), sizeof totals);
}

static void files_reach_the_back_end(void **state) {
    const char *path = file_with("", 0);
    const brisk_matrix a = random_sample(BRISK_COMPLEX64, 3, 2).matrix;
    assert_int_equal(brisk_save_csv(a, path), BRISK_OK);
    expect_same(brisk_load_csv(context, path, BRISK_COMPLEX64), a);
}

int run_context_tests(void) {
    const struct CMUnitTest tests[] = {
        MATRIX_TEST(matrices_move_between_lifetimes),
        MATRIX_TEST(every_use_after_a_lifetime_is_reported),
        MATRIX_TEST(an_expired_operand_has_its_shape_until_its_memory_is_reused),
        MATRIX_TEST(a_handle_leads_to_its_context_and_stream),
        MATRIX_TEST(a_chain_stops_at_its_first_failure),
        MATRIX_TEST(strangers_are_refused),
        MATRIX_TEST(times_are_kept_on_request),
        MATRIX_TEST(a_description_is_checked),
        MATRIX_TEST(contexts_on_threads_are_independent),
        MATRIX_TEST(files_reach_the_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
