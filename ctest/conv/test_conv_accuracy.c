/* The rounding error of each algorithm in single precision, against a plain loop in double precision. It
   prints the table of docs/convolution.md; with the argument `large`, from as many outputs as that has. */
#include "support/convolution.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_large;

/* The largest error that the manual allows, as a share of the outputs' root mean square. */
static const double bounds[] = {
    [BRISK_CONV_AUTO] = 2e-5,         [BRISK_CONV_DIRECT] = 5e-6,       [BRISK_CONV_IMPLICIT_GEMM] = 5e-6,
    [BRISK_CONV_WINOGRAD_2X2] = 5e-6, [BRISK_CONV_WINOGRAD_4X4] = 2e-5, [BRISK_CONV_WINOGRAD_6X6] = 2e-4,
};

static void check_errors(int channels, int kernel, data_kind kind) {
    const int size = is_large ? 224 : IS_SANITIZED || IS_EMULATED ? 6 : 24;
    brisk_conv_algorithm algorithm;
    convolution c = make_convolution('s', square_desc(BRISK_NCHW, channels, size, is_large ? 64 : 16, kernel),
                                     kind, false);
    compute_expected(&c);
    printf("| %s | %dx%d | %d |", kind == ZERO_MEAN ? "zero-mean" : "positive", kernel, kernel, channels);
    FOR_EACH_ALGORITHM (algorithm) {
        brisk_conv_plan *plan;
        if (!applies(algorithm, &c.desc)) {
            fputs(is_winograd(algorithm) ? " |" : "", stdout);
            continue;
        }
        c.desc.algorithm = algorithm;
        assert_int_equal(plan_convolution(&plan, &c, BRISK_ESTIMATE), BRISK_OK);
        const void *output = run_guarded(plan, &c);
        const conv_error error = error_of(&c, output);
        if (algorithm != BRISK_CONV_AUTO)
            printf(" %.2f / %.1f |", 1e6 * error.typical, 1e6 * error.largest);
        expect_within(&c, plan, output, bounds[algorithm]);
        brisk_conv_plan_destroy(plan);
    }
    printf("\n");
    free_convolution(&c);
}

static void errors_stay_within_the_documented_bounds(void **state) {
    restart_random(1);
    for (data_kind kind = ZERO_MEAN; kind <= ALL_POSITIVE; kind++) {
        check_errors(3, 3, kind);
        check_errors(64, 3, kind);
        check_errors(512, 3, kind);
        check_errors(64, 5, kind);
    }
}

static void a_large_filter_keeps_the_bound(void **state) {
    brisk_conv2d_desc d = square_desc(BRISK_NCHW, 1, 261, 1, 256);
    brisk_conv_plan *plan;
    d.pad_top = d.pad_left = d.pad_bottom = d.pad_right = 0;
    restart_random(2);
    convolution c = make_convolution('s', d, ZERO_MEAN, true);
    compute_expected(&c);
    assert_int_equal(plan_convolution(&plan, &c, BRISK_ESTIMATE), BRISK_OK);
    expect_within(&c, plan, run_guarded(plan, &c), 2e-6);
    assert_null(strstr(conv_plan_text(plan), "1x1x1 pixels"));
    brisk_conv_plan_destroy(plan);
    free_convolution(&c);
}

/* Long planes are cut into strips where the input is aligned. The last round's output is far beyond L2. */
static void a_pointwise_layer_has_the_same_bits_at_every_alignment(void **state) {
    enum { ALONG_PIXELS = 1, ROUNDS = 9 };
    restart_random(7);
    for (int round = 1; round <= ROUNDS; round++) {
        const bool is_far = round == ROUNDS;
        brisk_conv2d_desc d = square_desc(BRISK_NCHW, is_far ? 2 : random_between(1, 200), 16,
                                          is_far ? 250 : random_between(1, 20), 1);
        d.width = is_far ? 280 : random_between(17, 40);
        convolution c = make_convolution("ds"[round % 2], d, ZERO_MEAN, true);
        compute_expected(&c);
        brisk_conv_plan *plan = plan_with_blocks(&c, ALONG_PIXELS, 4096, 1000, 1);
        assert_non_null(plan);
        const void *aligned = run_guarded(plan, &c);
        expect_within(&c, plan, aligned, 5e-6);
        const size_t element = element_bytes(c.type), offset = (size_t)random_between(1, 3) * element;
        char *input = malloc(c.inputs * element + offset), *output = malloc(c.outputs * element);
        memcpy(input + offset, c.input, c.inputs * element);
        assert_int_equal(execute_convolution(plan, &c, input + offset, output), BRISK_OK);
        if (memcmp(output, aligned, c.outputs * element) != 0)
            fail_msg("the bits differ, with seed %u: %s", test_seed(), conv_plan_text(plan));
        free(input), free(output);
        brisk_conv_plan_destroy(plan);
        free_convolution(&c);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pointwise_layer_has_the_same_bits_at_every_alignment),
        cmocka_unit_test(errors_stay_within_the_documented_bounds),
        cmocka_unit_test(a_large_filter_keeps_the_bound)};
    is_large = argc > 1 && strcmp(argv[1], "large") == 0;
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
