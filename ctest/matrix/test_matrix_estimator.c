/* The state estimator's use of the pool. */
#include "estimator.h"
#include "support.h"

#include <string.h>

/* Each iteration ends with a line of progress. */
static ssize_t check_allocations(void *after_first, const char *text, size_t length) {
    size_t *expected = after_first;
    const size_t allocations = brisk_context_pool(context, BRISK_ALLOCATIONS);
    if (*expected == 0)
        *expected = allocations;
    if (memmem(text, length, "iteration", strlen("iteration")))
        assert_int_equal(allocations, *expected);
    return (ssize_t)length;
}

static void only_the_first_iteration_allocates(void **state) {
    for (int buses = 5; buses < 200; buses *= 3) {
        const grid g = make_grid(context, buses);
        size_t after_first = 0;
        estimate result;
        FILE *progress = fopencookie(&after_first, "w", (cookie_io_functions_t){.write = check_allocations});
        setvbuf(progress, NULL, _IONBF, 0);
        brisk_keep(g.admittance, BRISK_UNTIL_FREED);
        brisk_keep(g.measurements, BRISK_UNTIL_FREED);
        assert_true(estimate_state(&result, context, g, progress));
        assert_true(after_first > 0 && result.iterations > 2);
        fclose(progress);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {MATRIX_TEST(only_the_first_iteration_allocates)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
