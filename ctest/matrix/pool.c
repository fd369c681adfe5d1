/* When the pool takes memory, and when it gives it back. */
#include "support.h"

static void a_loop_takes_no_memory_after_its_first_step(void **state) {
    brisk_matrix x = brisk_keep(brisk_ones(context, BRISK_FLOAT64, 500, 1), BRISK_HELD);
    size_t allocations = 0;
    end_case();
    for (int step = 0; step < 8; step++) {
        const brisk_matrix fewer = brisk_take(x, brisk_nonzero(brisk_slice(x, 0, 400 - 40 * step, 0, 1)));
        const brisk_matrix next = brisk_add(x, brisk_max(brisk_sort(fewer, 0)));
        brisk_release_held(context);
        x = brisk_keep(next, BRISK_HELD);
        end_case();
        allocations = step == 0 ? pool(BRISK_ALLOCATIONS) : allocations;
    }
    assert_true(allocations > 0 && brisk_item(x, 499, 0) == 256);
    assert_int_equal(pool(BRISK_ALLOCATIONS), allocations);
}

/* The first step starts with the operation that later ones start with, at a size that they need too. */
static void setting_up_in_the_first_step_costs_no_later_block(void **state) {
    const brisk_matrix a = brisk_keep(brisk_ones(context, BRISK_FLOAT64, 30, 30), BRISK_HELD);
    for (int step = 0; step < 3; step++) {
        brisk_add(a, brisk_ones(context, BRISK_FLOAT64, 30, 1));
        end_case();
        assert_int_equal(pool(BRISK_ALLOCATIONS), 3);
    }
}

static brisk_matrix square(int side) { return brisk_zeros(context, BRISK_FLOAT64, side, side); }

/* Returns how often the step allocated. */
static size_t step_of_squares(int first_side, int second_side) {
    const size_t before = pool(BRISK_ALLOCATIONS);
    square(first_side);
    square(second_side);
    assert_int_equal(brisk_end_step(context), BRISK_OK);
    return pool(BRISK_ALLOCATIONS) - before;
}

static void a_small_matrix_leaves_a_large_block_alone(void **state) {
    for (int step = 0; step < 5; step++) {
        square(300);
        brisk_end_step(context);
        brisk_keep(square(1), BRISK_UNTIL_FREED);
        brisk_end_step(context);
    }
    assert_int_equal(pool(BRISK_BYTES_IN_USE), 5 * 64);
    assert_int_equal(pool(BRISK_ALLOCATIONS), 1 + 5);
}

static void the_same_shapes_in_another_order_take_no_memory(void **state) {
    for (int side = 1; side < 300; side += 199) {
        reopen(0, 0);
        assert_int_equal(step_of_squares(300, side), 2);
        assert_int_equal(step_of_squares(side, 300), 0);
    }
}

static void a_step_that_took_a_larger_block_repeats_without_memory(void **state) {
    step_of_squares(300, 1);
    assert_int_equal(step_of_squares(200, 200), 1);
    assert_int_equal(step_of_squares(200, 200), 0);
}

static void earlier_steps_never_exhaust_a_cap(void **state) {
    for (int side = 1; side < 300; side += 169) {
        reopen(1 << 20, 0);
        step_of_squares(300, 1);
        step_of_squares(side, 300);
        assert_in_range(pool(BRISK_PEAK_BYTES), 300 * 300 * 8, 1 << 20);
    }
}

static void keeping_before_freeing_allocates_in_the_second_step_too(void **state) {
    brisk_matrix old = {0};
    for (int step = 0; step < 5; step++) {
        const brisk_matrix next = brisk_keep(square(30), BRISK_UNTIL_FREED);
        brisk_free(old);
        old = next;
        brisk_end_step(context);
        assert_int_equal(pool(BRISK_ALLOCATIONS), step == 0 ? 1 : 2);
    }
}

static void the_pool_reports_its_size(void **state) {
    for (int64_t count = 1; count < 300000; count += 1 + count / 3) {
        const size_t bytes = (size_t)count * 4;
        brisk_zeros(context, BRISK_FLOAT32, count, 1);
        assert_in_range(pool(BRISK_BYTES_IN_USE), bytes, bytes + bytes / 8 + 64);
        assert_in_range(pool(BRISK_BYTES_RESERVED), pool(BRISK_BYTES_IN_USE), pool(BRISK_PEAK_BYTES));
        end_case();
    }
}

static brisk_matrix of_bytes(size_t bytes) {
    return brisk_zeros(context, BRISK_FLOAT64, (int64_t)bytes / 8, 1);
}

static void a_growing_matrix_leaves_no_trail_of_blocks(void **state) {
    for (int variant = 0; variant < 4; variant++) {
        reopen(variant & 1 ? 1 << 30 : 0, 0);
        brisk_matrix all = brisk_keep(of_bytes(0), BRISK_UNTIL_FREED);
        const brisk_matrix more = brisk_keep(of_bytes(8000), BRISK_UNTIL_FREED);
        for (size_t step = 1; step <= 100; step++) {
            const brisk_matrix longer = brisk_keep(brisk_concatenate(all, more, 0), BRISK_UNTIL_FREED);
            brisk_free(all);
            all = longer;
            if (variant & 2)
                end_case();
            assert_in_range(pool(BRISK_PEAK_BYTES), 0, 3 * (2 * step * 8000 + 128));
        }
        assert_int_equal(brisk_rows(all), 100000);
    }
}

static void steps_of_any_sizes_stay_within_three_peaks(void **state) {
    size_t peak = 0;
    for (int step = 0; step < 300; step++) {
        size_t living = 0;
        for (int count = random_between(1, 6); count > 0; count--) {
            const size_t bytes = (size_t)random_between(8, 15) << random_between(6, 13);
            const brisk_matrix a = of_bytes(bytes);
            peak = living + bytes > peak ? living + bytes : peak;
            if (random_between(0, 1))
                brisk_free(a);
            else
                living += bytes;
        }
        end_case();
        assert_in_range(pool(BRISK_PEAK_BYTES), 0, 3 * peak);
    }
}

static void an_old_peak_is_forgotten(void **state) {
    for (size_t later = 64; later < 1 << 20; later *= 16) {
        reopen(0, 0);
        for (int step = 0; step <= 66; step++, end_case())
            of_bytes(step == 0 ? 1 << 20 : later);
        assert_in_range(pool(BRISK_BYTES_RESERVED), later, 3 * later);
    }
}

/* A block for each size would take over ten times the peak. */
static void a_loop_over_many_sizes_shares_its_blocks(void **state) {
    for (int order = 0; order < 2; order++) {
        size_t allocations = 0;
        reopen(0, 0);
        for (int step = 0; step < 70; step++) {
            for (size_t i = 1; i <= 64; i++)
                brisk_free(of_bytes(1024 * (order ? i : 65 - i)));
            end_case();
            allocations = step == 0 ? pool(BRISK_ALLOCATIONS) : allocations;
        }
        assert_int_equal(pool(BRISK_ALLOCATIONS), allocations);
        assert_in_range(pool(BRISK_PEAK_BYTES), 0, 3 * 64 * 1024);
    }
}

static void a_long_step_keeps_the_bound_too(void **state) {
    size_t allocations = 0;
    for (size_t step = 0; step < 4; step++) {
        allocations = pool(BRISK_ALLOCATIONS);
        for (size_t i = 0; i < 5000; i++)
            brisk_free(of_bytes(step == 0 || i < 4900 ? 64 : 1024 * (5000 - i)));
        end_case();
        assert_in_range(pool(BRISK_PEAK_BYTES), 0, 3 * 100 * 1024);
        assert_true(step < 2 || pool(BRISK_ALLOCATIONS) == allocations);
    }
}

/* Blocks are never split, so these need more than three peaks. */
static void a_loop_that_needs_more_than_the_bound_settles(void **state) {
    size_t allocations = 0;
    for (int step = 0; step < 70; step++) {
        for (int count = 1; count <= 128; count *= 2) {
            for (int i = 0; i < count; i++)
                brisk_keep(of_bytes((size_t)(65536 / count)), BRISK_HELD);
            brisk_release_held(context);
        }
        end_case();
        allocations = step <= 1 ? pool(BRISK_ALLOCATIONS) : allocations;
    }
    assert_int_equal(pool(BRISK_ALLOCATIONS), allocations);
}

static void trimming_gives_back_all_that_is_idle(void **state) {
    const brisk_matrix kept = brisk_keep(REALS(1, 2, 1, 2), BRISK_HELD), ended = square(50);
    end_case();
    brisk_context_trim(context);
    brisk_context_trim(NULL);
    assert_int_equal(pool(BRISK_BYTES_RESERVED), 64);
    expect_same(kept, REALS(1, 2, 1, 2));
    expect_expired(ended);
}

static void the_pool_keeps_to_its_cap(void **state) {
    reopen(8192, 0);
    const brisk_matrix stale = brisk_ones(context, BRISK_FLOAT64, 32, 16);
    brisk_sin(brisk_cos(stale));
    expect_failure(BRISK_POOL_EXHAUSTED,
                   "brisk_sin(32x16 float64): the pool is exhausted: 8192 of its 8192 bytes");
    end_case();
    assert_true(brisk_item(brisk_ones(context, BRISK_FLOAT64, 32, 32), 31, 31) ==
                1); /* in place of idle blocks */
    end_case();
    expect_expired(stale);
    assert_int_equal(pool(BRISK_PEAK_BYTES), 8192);
}

/* Each cap stops the chain at another request, temporaries included. */
static void exhaustion_anywhere_is_clean(void **state) {
    bool has_finished = false;
    for (size_t cap = 64; !has_finished; cap += test_desc().backend == BRISK_CUDA ? 64 + cap / 4 : 64) {
        reopen(cap, 0);
        const brisk_matrix a =
            brisk_diag_power(brisk_complex(INTEGERS(1, 3, 1, 2, 3), brisk_scalar(context, 0)), -2);
        const brisk_matrix x = brisk_solve(
            brisk_product(a, BRISK_CONJUGATED, brisk_identity(context, BRISK_FLOAT32, 3), BRISK_AS_IS),
            brisk_ones(context, BRISK_INT64, 3, 2));
        const brisk_matrix sorted =
            brisk_sort(brisk_astype(brisk_abs(brisk_concatenate(x, x, 0)), BRISK_FLOAT32), 0);
        const double largest = brisk_item(brisk_max_abs(brisk_take(sorted, brisk_nonzero(sorted))), 0, 0);
        has_finished = brisk_end_step(context) == BRISK_OK;
        assert_true(has_finished ? largest == 9 : brisk_context_status(context) == BRISK_POOL_EXHAUSTED);
        assert_true(pool(BRISK_BYTES_IN_USE) == 0 && pool(BRISK_PEAK_BYTES) <= cap);
    }
}

int run_pool_tests(void) {
    const struct CMUnitTest tests[] = {
        MATRIX_TEST(a_loop_takes_no_memory_after_its_first_step),
        MATRIX_TEST(setting_up_in_the_first_step_costs_no_later_block),
        MATRIX_TEST(a_small_matrix_leaves_a_large_block_alone),
        MATRIX_TEST(the_same_shapes_in_another_order_take_no_memory),
        MATRIX_TEST(a_step_that_took_a_larger_block_repeats_without_memory),
        MATRIX_TEST(earlier_steps_never_exhaust_a_cap),
        MATRIX_TEST(keeping_before_freeing_allocates_in_the_second_step_too),
        MATRIX_TEST(the_pool_reports_its_size),
        MATRIX_TEST(a_growing_matrix_leaves_no_trail_of_blocks),
        MATRIX_TEST(steps_of_any_sizes_stay_within_three_peaks),
        MATRIX_TEST(an_old_peak_is_forgotten),
        MATRIX_TEST(a_loop_over_many_sizes_shares_its_blocks),
        MATRIX_TEST(a_long_step_keeps_the_bound_too),
        MATRIX_TEST(a_loop_that_needs_more_than_the_bound_settles),
        MATRIX_TEST(trimming_gives_back_all_that_is_idle),
        MATRIX_TEST(the_pool_keeps_to_its_cap),
        MATRIX_TEST(exhaustion_anywhere_is_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
