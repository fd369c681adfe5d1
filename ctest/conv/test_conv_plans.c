/* Descriptions of convolutions, the choice of an algorithm, and what a plan tells. */
#include "support/convolution.h"
#include "support/tensor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static float small[4096];

static void expect_refusal(brisk_status status, const char *words) {
    assert_int_equal(status, BRISK_BAD_ARGUMENT);
    if (!strstr(brisk_last_error(), words))
        fail_msg("\"%s\" does not say \"%s\"", brisk_last_error(), words);
}

static void expect_bad_desc(const brisk_conv2d_desc *desc, const char *words) {
    brisk_conv_plan *plan = (brisk_conv_plan *)small;
    float output = 7;
    expect_refusal(brisk_sconv2d_plan(&plan, desc, small, NULL, BRISK_ESTIMATE), words);
    assert_null(plan);
    expect_refusal(brisk_sconv2d(desc, small, NULL, small, desc && desc->algorithm ? small + 2048 : &output),
                   words);
    assert_true(output == 7 && small[2048] == 0);
}

#define EXPECT_BAD(change, words)                                                                            \
    do {                                                                                                     \
        brisk_conv2d_desc d = square_desc(BRISK_NCHW, 4, 5, 6, 3);                                           \
        (change);                                                                                            \
        expect_bad_desc(&d, words);                                                                          \
    } while (0)

static void a_bad_description_is_refused_by_name(void **state) {
    static const char *const names[] = {"batch",        "in_channels", "height",     "width",
                                        "out_channels", "kernel_h",    "kernel_w",   "stride_h",
                                        "stride_w",     "dilation_h",  "dilation_w", "pad_top",
                                        "pad_left",     "pad_bottom",  "pad_right",  "groups"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const size_t offset = offsetof(brisk_conv2d_desc, batch) + i * sizeof(int64_t);
        const int64_t values[] = {strncmp(names[i], "pad", 3) == 0 ? -1 : 0, INT64_MIN, INT64_MAX};
        for (size_t j = 0; j < COUNT_OF(values); j++)
            EXPECT_BAD(memcpy((char *)&d + offset, &values[j], sizeof(int64_t)), names[i]);
    }
    expect_bad_desc(NULL, "desc");
    EXPECT_BAD(d.size = 0, "size");
    EXPECT_BAD(d.layout = 2, "layout");
    EXPECT_BAD(d.activation = 2, "activation");
    EXPECT_BAD(d.algorithm = 7, "algorithm");
    EXPECT_BAD(d.threads = -1, "threads");
    EXPECT_BAD(d.groups = 3, "does not divide in_channels");
    EXPECT_BAD(d.groups = 4, "does not divide out_channels");
    EXPECT_BAD(d.kernel_h = 8, "empty: kernel_h");
    EXPECT_BAD(d.dilation_w = 4, "dilation_w is 4");
    EXPECT_BAD(d.kernel_w = d.dilation_w = (int64_t)1 << 40, "empty: kernel_w");
    EXPECT_BAD(d.height = d.width = (int64_t)1 << 32, "height and width overflows");
    EXPECT_BAD(d.in_channels = d.out_channels = (int64_t)1 << 32, "kernel_w overflows");
    EXPECT_BAD(d.pad_top = d.pad_left = (int64_t)1 << 32, "output's height and width overflows");
}

static void an_algorithm_that_does_not_apply_is_refused(void **state) {
    EXPECT_BAD(d.algorithm = BRISK_CONV_GEMM, "gemm, which needs a 1x1 kernel");
    EXPECT_BAD((d.algorithm = BRISK_CONV_GEMM, d.kernel_h = d.kernel_w = 1), "without padding");
    for (int algorithm = BRISK_CONV_WINOGRAD_2X2; algorithm <= BRISK_CONV_WINOGRAD_6X6; algorithm++) {
        EXPECT_BAD((d.algorithm = algorithm, d.kernel_w = 2), "3x3");
        EXPECT_BAD(
            (d.algorithm = algorithm, d.kernel_h = d.kernel_w = algorithm == BRISK_CONV_WINOGRAD_4X4 ? 4 : 5),
            "3x3");
        EXPECT_BAD((d.algorithm = algorithm, d.stride_h = 2), "strides");
        EXPECT_BAD((d.algorithm = algorithm, d.dilation_w = 2), "dilations");
    }
}

static void a_longer_description_is_taken_while_its_new_fields_are_0(void **state) {
    struct {
        brisk_conv2d_desc desc;
        int64_t newer;
    } longer = {square_desc(BRISK_NHWC, 4, 5, 6, 3), 0};
    int64_t height, width;
    longer.desc.size = sizeof longer;
    longer.desc.stride_w = 2;
    assert_int_equal(brisk_conv2d_output_shape(&longer.desc, &height, &width), BRISK_OK);
    assert_true(height == 5 && width == 3);
    longer.newer = 1;
    expect_refusal(brisk_conv2d_output_shape(&longer.desc, &height, &width), "newer");
    assert_true(height == 0 && width == 0);
}

static void bad_operands_are_refused_by_name(void **state) {
    const brisk_conv2d_desc desc = square_desc(BRISK_NCHW, 4, 5, 6, 3);
    brisk_conv_plan *plan;
    expect_refusal(brisk_sconv2d_plan(NULL, &desc, small, NULL, BRISK_ESTIMATE), "plan");
    expect_refusal(brisk_sconv2d_plan(&plan, &desc, NULL, NULL, BRISK_ESTIMATE), "weights");
    expect_refusal(brisk_sconv2d_plan(&plan, &desc, small, NULL, 3), "effort");
    expect_refusal(brisk_conv2d_output_shape(&desc, NULL, NULL), "height");
    assert_int_equal(brisk_sconv2d_plan(&plan, &desc, small, NULL, BRISK_ESTIMATE), BRISK_OK);
    expect_refusal(brisk_sconv2d_execute(NULL, small, small + 100), "plan");
    expect_refusal(brisk_sconv2d_execute(plan, NULL, small), "input");
    expect_refusal(brisk_sconv2d_execute(plan, small, NULL), "output");
    expect_refusal(brisk_sconv2d_execute(plan, small, small + 99), "overlap");
    expect_refusal(brisk_sconv2d_execute(plan, small + 149, small), "overlap");
    expect_refusal(brisk_dconv2d_execute(plan, (double *)small, (double *)small + 100), "single");
    assert_int_equal(brisk_sconv2d_execute(plan, small, small + 100), BRISK_OK);
    assert_int_equal(brisk_sconv2d_execute(plan, small + 150, small), BRISK_OK);
    brisk_conv_plan_destroy(plan);
    brisk_conv_plan_destroy(NULL);
    assert_int_equal(brisk_conv_plan_algorithm(NULL), BRISK_CONV_AUTO);
    assert_int_equal(brisk_conv_plan_print(NULL, NULL, 0), strlen("no plan\n"));
    assert_string_equal(brisk_conv_algorithm_string(7), "unknown algorithm");
}

/* Without images, which may be huge. */
static brisk_conv_plan *plan_of(brisk_conv2d_desc d) {
    brisk_conv_plan *plan;
    float *weights =
        calloc((size_t)(d.out_channels * d.in_channels * d.kernel_h * d.kernel_w), sizeof *weights);
    assert_int_equal(brisk_sconv2d_plan(&plan, &d, weights, NULL, BRISK_ESTIMATE), BRISK_OK);
    free(weights);
    return plan;
}

static brisk_conv_algorithm choice_for(brisk_conv2d_desc d) {
    brisk_conv_plan *plan = plan_of(d);
    const brisk_conv_algorithm algorithm = brisk_conv_plan_algorithm(plan);
    brisk_conv_plan_destroy(plan);
    return algorithm;
}

static void typical_layers_get_a_fitting_algorithm(void **state) {
    brisk_layout layout;
    FOR_EACH_LAYOUT (layout) {
        assert_int_equal(choice_for(square_desc(layout, 128, 56, 128, 3)), BRISK_CONV_WINOGRAD_4X4);
        assert_int_equal(choice_for(square_desc(layout, 128, 56, 64, 1)), BRISK_CONV_GEMM);
        assert_int_equal(choice_for(square_desc(layout, 64, 9, 128, 7)), BRISK_CONV_IMPLICIT_GEMM);
        assert_int_equal(choice_for(square_desc(layout, 64, 28, 128, 5)), BRISK_CONV_WINOGRAD_4X4);
        assert_int_equal(choice_for(square_desc(layout, 1, 100, 1, 3)), BRISK_CONV_DIRECT);
        assert_false(is_winograd(choice_for(square_desc(layout, 3, 224, 64, 3))));
        assert_false(is_winograd(choice_for(square_desc(layout, 64, 1, 64, 3))));
        brisk_conv2d_desc depthwise = square_desc(layout, 96, 56, 96, 3);
        depthwise.groups = 96;
        assert_int_equal(choice_for(depthwise), BRISK_CONV_DIRECT);
    }
}

static void scratch_does_not_grow_with_the_image(void **state) {
    brisk_conv_algorithm algorithm;
    FOR_EACH_ALGORITHM (algorithm) {
        const bool is_gemm = algorithm == BRISK_CONV_GEMM;
        /* Many 3x3 filters are slow to transform. Few 1x1 filters would need no scratch at all. */
        const int filters = (IS_SANITIZED || IS_EMULATED) && !is_gemm ? 16 : 256;
        brisk_conv2d_desc d = square_desc(algorithm % 2, 256, 640, filters, is_gemm ? 1 : 3);
        d.algorithm = algorithm;
        brisk_conv_plan *plan = plan_of(d);
        assert_in_range(brisk_conv_plan_scratch_size(plan), 1, 7 << 20);
        brisk_conv_plan_destroy(plan);
    }
}

static bool plan_says(const convolution *c, brisk_effort effort, const char *words) {
    brisk_conv_plan *plan;
    assert_int_equal(plan_convolution(&plan, c, effort), BRISK_OK);
    expect_within(c, plan, run_guarded(plan, c), 2e-5);
    const bool says = strstr(conv_plan_text(plan), words);
    brisk_conv_plan_destroy(plan);
    return says;
}

static void what_was_measured_is_saved_and_used(void **state) {
    char path[] = "/tmp/briskblas-wisdom-XXXXXX";
    convolution c = make_convolution('s', square_desc(BRISK_NCHW, 8, 9, 8, 3), ZERO_MEAN, true);
    compute_expected(&c);
    close(mkstemp(path));
    assert_true(plan_says(&c, BRISK_ESTIMATE, "estimated"));
    assert_true(plan_says(&c, BRISK_MEASURE, "measured"));
    assert_true(plan_says(&c, BRISK_MEASURE, "from wisdom"));
    assert_true(plan_says(&c, BRISK_PATIENT, "measured"));
    assert_int_equal(brisk_wisdom_save(path), BRISK_OK);
    brisk_wisdom_forget();
    assert_true(plan_says(&c, BRISK_ESTIMATE, "estimated"));
    assert_int_equal(brisk_wisdom_load(path), BRISK_OK);
    assert_true(plan_says(&c, BRISK_PATIENT, "from wisdom"));
    c.desc.algorithm = BRISK_CONV_WINOGRAD_2X2;
    assert_true(plan_says(&c, BRISK_MEASURE, "winograd-2x2, measured"));
    brisk_wisdom_forget();
    unlink(path);
    free_convolution(&c);
}

static void wisdom_cannot_choose_a_method_that_is_unfit(void **state) {
    static const char *const unfit[] = {"method=2", "method=5",         "method=6",
                                        "method=8", "method=999999999", "pixels=3"};
    /* Vectors can run along a group's channels only if those divide a vector. */
    convolution c = make_convolution('s', square_desc(BRISK_NHWC, 7, 9, 8, 3), ZERO_MEAN, true);
    compute_expected(&c);
    for (size_t i = 0; i <= COUNT_OF(unfit); i++) {
        const char *text =
            conv_wisdom(&c, i < COUNT_OF(unfit) ? unfit[i] : "method=4 pixels=0 filters=0 shares=0");
        assert_int_equal(load_wisdom_text(text, strlen(text)), BRISK_OK);
        assert_true(
            plan_says(&c, BRISK_ESTIMATE, i < COUNT_OF(unfit) ? "estimated" : "winograd-4x4, from wisdom"));
        brisk_wisdom_forget();
    }
    free_convolution(&c);
}

static void a_plan_outlives_the_callers_weights(void **state) {
    brisk_conv_plan *plan;
    convolution c = make_convolution('d', square_desc(BRISK_NCHW, 8, 9, 8, 3), ZERO_MEAN, true);
    c.desc.algorithm = BRISK_CONV_WINOGRAD_4X4;
    put('d', c.input, 40, (number){1.0 / 0.0, 0}); /* so that a tile needs the plain weights again */
    compute_expected(&c);
    assert_int_equal(plan_convolution(&plan, &c, BRISK_ESTIMATE), BRISK_OK);
    memset(c.weights, 0xff, sizeof(double) * 8 * 8 * 9);
    memset(c.bias, 0xff, sizeof(double) * 8);
    expect_within(&c, plan, run_guarded(plan, &c), 1e-13);
    brisk_conv_plan_destroy(plan);
    free_convolution(&c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_description_is_refused_by_name),
        cmocka_unit_test(an_algorithm_that_does_not_apply_is_refused),
        cmocka_unit_test(a_longer_description_is_taken_while_its_new_fields_are_0),
        cmocka_unit_test(bad_operands_are_refused_by_name),
        cmocka_unit_test(typical_layers_get_a_fitting_algorithm),
        cmocka_unit_test(scratch_does_not_grow_with_the_image),
        cmocka_unit_test(what_was_measured_is_saved_and_used),
        cmocka_unit_test(wisdom_cannot_choose_a_method_that_is_unfit),
        cmocka_unit_test(a_plan_outlives_the_callers_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
