/* The toolkit under an allocator that counts, and fails on request. */
#include "../support/scarcity.h"
#include "support.h"

/* Returns 3. */
static double use_everything(int n) {
    const brisk_matrix ones = brisk_ones(context, BRISK_FLOAT64, n, n);
    const brisk_matrix a = brisk_add(brisk_identity(context, BRISK_FLOAT32, n), brisk_sin(ones));
    const brisk_matrix definite = brisk_solve(brisk_product(a, BRISK_TRANSPOSED, a, BRISK_AS_IS), ones);
    const brisk_matrix general = brisk_solve(brisk_complex(a, definite), brisk_matrix_transpose(ones));
    const brisk_matrix sorted = brisk_sort(brisk_angle(brisk_matmul(general, general)), 0);
    const brisk_matrix mask =
        brisk_nonzero_mask(brisk_take(brisk_concatenate(a, sorted, 0), brisk_nonzero(a)));
    return brisk_item(brisk_max(brisk_multiply(mask, brisk_scalar(context, 3))), 0, 0);
}

static void a_loop_never_calls_the_allocator_after_its_first_step(void **state) {
    for (int n = 5; n < 300; n *= 7) {
        long before = 0;
        for (int step = 0; step < 4; step++) {
            assert_true(use_everything(n) == 3);
            brisk_end_step(context);
            before = step == 0 ? resources.allocations : before;
        }
        assert_int_equal(resources.allocations, before);
    }
}

static brisk_status run_with_files(const char *path) {
    brisk_status status = brisk_context_create(&context, NULL);
    if (status == BRISK_OK) {
        brisk_save_csv(brisk_scalar(context, use_everything(4)), path);
        const double loaded = brisk_item(brisk_load_csv(context, path, BRISK_FLOAT64), 0, 0);
        status = brisk_context_status(context);
        assert_true(status != BRISK_OK || loaded == 3);
    }
    brisk_context_destroy(context);
    return status;
}

static void running_out_of_memory_is_a_status_and_leaks_nothing(void **state) {
    const char *path = file_with("", 0);
    assert_int_equal(run_with_files(path), BRISK_OK);
    const long held = resources.bytes_held;
    for (long allowed = 0, refused = 1; refused; allowed++) {
        resources.refusals = 0;
        resources.allocations_left = allowed;
        const brisk_status status = run_with_files(path);
        resources.allocations_left = -1;
        refused = resources.refusals;
        assert_true(status == BRISK_OK || (refused && status == BRISK_NO_MEMORY));
        assert_int_equal(resources.bytes_held, held);
    }
}

/* The text and the numbers, and then the numbers and the matrix. Room grows by eighths, as the pool's does.
 */
static void loading_holds_two_copies_at_most(void **state) {
    enum { COUNT = (1 << 16) + 1, OTHER_BYTES = 1 << 15 };
    static const int64_t values[] = {1, 1234567, INT64_MAX};
    const char *path = file_with("", 0);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        brisk_save_csv(brisk_multiply(brisk_ones(context, BRISK_INT64, COUNT, 1), INTEGERS(1, 1, values[i])),
                       path);
        brisk_load_csv(context, path, BRISK_INT64); /* which loads the locale */
        reopen(0, 0);
        const long line = snprintf(NULL, 0, "%lld\n", (long long)values[i]), before = resources.bytes_held;
        resources.most_bytes_held = before;
        assert_int_equal(brisk_rows(brisk_load_csv(context, path, BRISK_INT64)), COUNT);
        assert_in_range(resources.most_bytes_held - before, 0,
                        2 * COUNT * (line > 9 ? line : 9) + OTHER_BYTES);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATRIX_TEST(a_loop_never_calls_the_allocator_after_its_first_step),
        MATRIX_TEST(loading_holds_two_copies_at_most),
        cmocka_unit_test(running_out_of_memory_is_a_status_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
