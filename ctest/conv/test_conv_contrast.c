/* Images in which one input could drown its neighbours, and filters that must stay exact. With the argument
   `large`, it searches longer, and prints the largest errors that docs/convolution.md reports. */
#include "support/convolution.h"
#include "support/tensor.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { METHODS = 8 };

static int rounds = IS_SANITIZED || IS_EMULATED ? 2 : 10;

/* In epsilons times the sum of the filter's magnitudes times the window's largest. The manual's bounds are
   for the worst case. Channels that differ stay within tighter ones. */
typedef double error_table[BRISK_CONV_WINOGRAD_6X6 + 1];
static const error_table manual_bounds = {
    [BRISK_CONV_DIRECT] = 256,         [BRISK_CONV_IMPLICIT_GEMM] = 256,   [BRISK_CONV_WINOGRAD_2X2] = 256,
    [BRISK_CONV_WINOGRAD_4X4] = 10000, [BRISK_CONV_WINOGRAD_6X6] = 200000,
};
static const error_table usual_bounds = {
    [BRISK_CONV_DIRECT] = 128,        [BRISK_CONV_IMPLICIT_GEMM] = 128,  [BRISK_CONV_WINOGRAD_2X2] = 128,
    [BRISK_CONV_WINOGRAD_4X4] = 1000, [BRISK_CONV_WINOGRAD_6X6] = 20000,
};
static const double *bounds = usual_bounds;
static error_table largest_errors;

static double uniform(void) { return random_between(1, 999999) * 1.000001e-6; }
static bool one_in(int n) { return random_between(1, n) == 1; }

/* ---- Images. Each starts from values between -1 and 1. ---- */

static void fill_box(convolution *c, int64_t channel, int side, double value) {
    const brisk_conv2d_desc *d = &c->desc;
    const int image = random_between(0, (int)d->batch - 1), top = random_between(0, (int)d->height - 1),
              left = random_between(0, (int)d->width - 1);
    for (int64_t k = channel < 0 ? 0 : channel; k < (channel < 0 ? d->in_channels : channel + 1); k++)
        for (int row = top; row < top + side && row < d->height; row++)
            for (int col = left; col < left + side && col < d->width; col++)
                put(c->type, c->input, input_index(c, image, k, row, col), (number){value, 0});
}

static int any_channel(const convolution *c) { return random_between(0, (int)c->desc.in_channels - 1); }

static void large_mean(convolution *c) {
    const double mean = one_in(2) ? 288 : 1e6;
    for (size_t i = 0; i < c->inputs; i++)
        put(c->type, c->input, i, (number){mean + get(c->type, c->input, i).re, 0});
}

static void spikes(convolution *c) {
    static const double values[] = {1e20, -1e20, 1e8, 1e5, -9999, 200, INFINITY, NAN};
    if (one_in(2))
        large_mean(c);
    for (int i = random_between(1, 6); i > 0; i--)
        fill_box(c, one_in(4) ? -1 : any_channel(c), 1, values[random_between(0, COUNT_OF(values) - 1)]);
}

static void fill_regions(convolution *c) {
    fill_box(c, one_in(2) ? -1 : any_channel(c), random_between(2, 12), 9.97e36 / 1024);
    fill_box(c, -1, random_between(3, 9), 0);
}

static void sparse_counts(convolution *c) {
    const double scale = one_in(3) ? (c->type == 's' ? 1e8 : DBL_TRUE_MIN) : 1;
    const int64_t pixels = c->desc.batch * c->desc.height * c->desc.width;
    memset(c->input, 0, c->inputs * element_bytes(c->type));
    for (int64_t i = pixels / random_between(3, 60); i >= 0; i--)
        fill_box(c, any_channel(c), 1, scale * random_between(1, 9));
}

/* Windows that are as dim beside their tile as Winograd's algorithm will take. */
static void dim_patches(convolution *c) {
    const double dim = 1 / (one_in(2) ? 31.9 : 1000 * uniform());
    for (size_t i = 0; i < c->inputs; i++)
        put(c->type, c->input, i, (number){(one_in(2) ? 1 : -1) * (1 - uniform() / 8), 0});
    for (int64_t i = c->desc.height * c->desc.width / 20; i >= 0; i--)
        fill_box(c, -1, (int)c->desc.kernel_w, dim);
}

/* ---- Checks ---- */

/* The largest magnitude in the window of a pixel's outputs. */
static double window_peak(const convolution *c, int64_t pixel, int64_t group) {
    const brisk_conv2d_desc *d = &c->desc;
    const int64_t channels = d->in_channels / d->groups, image = pixel / c->out_width / c->out_height;
    const int64_t top = pixel / c->out_width % c->out_height - d->pad_top,
                  left = pixel % c->out_width - d->pad_left;
    double peak = 0;
    for (int64_t k = group * channels; k < (group + 1) * channels; k++)
        for (int64_t row = top; row < top + d->kernel_h; row++)
            for (int64_t col = left; col < left + d->kernel_w; col++)
                if (row >= 0 && row < d->height && col >= 0 && col < d->width)
                    peak = fmax(peak, fabs(get(c->type, c->input, input_index(c, image, k, row, col)).re));
    return peak;
}

static int64_t depth_of(const brisk_conv2d_desc *d) {
    return d->in_channels / d->groups * d->kernel_h * d->kernel_w;
}

/* For each output, the unit of the bounds. The caller frees them. */
static double *error_units(const convolution *c) {
    const brisk_conv2d_desc *d = &c->desc;
    const int64_t depth = depth_of(d), filters = d->out_channels / d->groups;
    double *units = calloc(c->outputs, sizeof *units), *sums = calloc((size_t)d->out_channels, sizeof *sums);
    for (int64_t i = 0; i < d->out_channels * depth; i++)
        sums[i / depth] += fabs(get(c->type, c->weights, (size_t)i).re);
    for (int64_t pixel = 0; pixel < d->batch * c->out_height * c->out_width; pixel++) {
        double peak = 0;
        for (int64_t f = 0; f < d->out_channels; f++) {
            peak = f % filters == 0 ? window_peak(c, pixel, f / filters) : peak;
            const double unit = (c->type == 's' ? FLT_EPSILON : DBL_EPSILON) * sums[f] * peak;
            units[output_index(c, pixel, f)] = peak == 0 ? 0 : fmax(unit, DBL_MIN); /* for underflow */
        }
    }
    free(sums);
    return units;
}

static void expect_bound(const convolution *c, const brisk_conv_plan *plan, const double *units) {
    const brisk_conv_algorithm algorithm = plan             ? brisk_conv_plan_algorithm(plan)
                                           : c->type == 's' ? BRISK_CONV_WINOGRAD_4X4
                                                            : BRISK_CONV_WINOGRAD_6X6;
    const void *output = run_guarded(plan, c);
    for (size_t i = 0; i < c->outputs; i++) {
        const double want = c->expected[i], got = get(c->type, output, i).re;
        if (got == want || (isnan(got) && isnan(want)))
            continue;
        /* Adding the bias rounds once more, unless the window is all zeros. */
        const double rounding = units[i] == 0 ? 0 : (c->type == 's' ? FLT_EPSILON : DBL_EPSILON) * fabs(want);
        const double error = (fabs(got - want) - rounding) / units[i];
        if (!(error <= bounds[algorithm]))
            fail_msg("output %zu is %.17g, not %.17g, with seed %u on %s: %s", i, got, want, test_seed(),
                     brisk_isa(), conv_plan_text(plan));
        largest_errors[algorithm] = fmax(largest_errors[algorithm], error);
    }
}

/* The automatic choice by the model, from wisdom of every method, and in one call; then every algorithm. The
   first three get `units`, and so do the forced ones if `with_forced`. */
static void check_every_way(convolution *c, const double *units, bool with_forced) {
    brisk_conv_plan *plan;
    for (int method = 0; method < METHODS; method++) {
        plan =
            plan_with_blocks(c, method, random_between(1, 140), random_between(1, 100), random_between(1, 2));
        if (plan)
            expect_bound(c, plan, units);
        brisk_conv_plan_destroy(plan);
    }
    expect_bound(c, NULL, units);
    FOR_EACH_ALGORITHM (c->desc.algorithm) {
        if (!applies(c->desc.algorithm, &c->desc) || (c->desc.algorithm != BRISK_CONV_AUTO && !with_forced))
            continue;
        assert_int_equal(plan_convolution(&plan, c, BRISK_ESTIMATE), BRISK_OK);
        expect_bound(c, plan, units);
        brisk_conv_plan_destroy(plan);
    }
    c->desc.algorithm = BRISK_CONV_AUTO;
}

static brisk_conv2d_desc random_desc(int kernel) {
    const int most = IS_SANITIZED || IS_EMULATED ? 20 : 40;
    brisk_conv2d_desc d = square_desc(random_between(0, 1), one_in(3) ? 1 : random_between(2, most),
                                      random_between(kernel, most / 2), random_between(1, most), kernel);
    d.width = random_between(kernel, one_in(3) ? 4 * most : most);
    d.batch = 1 + one_in(4), d.groups = 1 + one_in(4);
    d.in_channels *= d.groups, d.out_channels *= d.groups;
    d.activation = one_in(4) ? BRISK_RELU : BRISK_NO_ACTIVATION;
    if (one_in(3)) {
        d.pad_top = random_between(0, 5), d.pad_left = random_between(0, 5);
        d.pad_bottom = random_between(0, 5), d.pad_right = random_between(0, 5);
    }
    return d;
}

static void check_image(convolution *c) {
    compute_expected(c);
    double *units = error_units(c);
    check_every_way(c, units, true);
    free(units);
    free_convolution(c);
}

static void an_error_follows_the_outputs_own_window(void **state) {
    static void (*const images[])(convolution *) = {spikes, fill_regions, large_mean, sparse_counts,
                                                    dim_patches};
    char type;
    restart_random(1);
    for (size_t i = 0; i < (rounds + (rounds + 2) / 3) * COUNT_OF(images); i++) {
        const int kernel = i < rounds * COUNT_OF(images) ? 3 : 5;
        FOR_EACH_REAL_TYPE (type) {
            convolution c =
                make_convolution(type, random_desc(kernel), one_in(3) ? ALL_POSITIVE : ZERO_MEAN, one_in(2));
            const brisk_conv2d_desc *d = &c.desc;
            if (one_in(3)) /* a filter with few weights has the largest error for their sum */
                for (int64_t w = 0; w < d->out_channels * depth_of(d); w++)
                    put(type, c.weights, (size_t)w, (number){one_in(9) ? uniform() : 0, 0});
            images[i % COUNT_OF(images)](&c);
            check_image(&c);
        }
    }
}

/* The worst case. A filter has one tap, the contrast is just under the limit, and the channels are copies, so
   that their rounding errors add up. */
static void equal_channels_keep_the_manuals_bounds(void **state) {
    char type;
    restart_random(8);
    bounds = manual_bounds;
    for (int i = 0; i < (rounds + 4) / 5 * 3 / 2; i++) {
        FOR_EACH_REAL_TYPE (type) {
            const int kernel = i % 3 == 2 ? 5 : 3, taps = kernel * kernel, filters = taps;
            const int channels = 64 << i % 2, side = IS_SANITIZED || IS_EMULATED ? 8 : 24;
            convolution c =
                make_convolution(type, square_desc(i % 2, channels, side, filters, kernel), ZERO_MEAN, false);
            const double scale = 1 + uniform();
            for (int pixel = 0; pixel < side * side; pixel++) {
                const double value = scale * (one_in(2 * taps / 3) ? 31.9 : 1) * (1 - uniform() / 500);
                for (int k = 0; k < channels; k++)
                    put(type, c.input, input_index(&c, 0, k, pixel / side, pixel % side), (number){value, 0});
            }
            for (int f = 0; f < filters; f++) {
                const double weight = uniform();
                for (int w = 0; w < channels * taps; w++)
                    put(type, c.weights, (size_t)f * channels * taps + w,
                        (number){w % taps == f ? weight : 0, 0});
            }
            check_image(&c);
        }
    }
    bounds = usual_bounds;
}

static void check_spiky_image(brisk_conv2d_desc d) {
    convolution c = make_convolution('d', d, ZERO_MEAN, true);
    for (int i = 0; i < d.width / 2; i++)
        fill_box(&c, any_channel(&c), 1, pow(100, random_between(1, 9)));
    check_image(&c);
}

/* Many of each, so that the tiles that are computed plainly need several windows, and several passes. */
static void plain_tiles_of_a_wide_layer_add_up(void **state) {
    restart_random(2);
    for (brisk_layout layout = BRISK_NCHW; layout <= (IS_SANITIZED || IS_EMULATED ? BRISK_NCHW : BRISK_NHWC);
         layout++) {
        brisk_conv2d_desc d = square_desc(layout, 90, 5, 70, 3);
        d.width = IS_SANITIZED || IS_EMULATED ? 50 : 130;
        check_spiky_image(d);
        d.kernel_h = d.kernel_w = 5, d.out_channels = 7;
        check_spiky_image(d);
    }
}

static void a_no_data_value_spoils_no_other_output_at_any_effort(void **state) {
    char type;
    restart_random(3);
    FOR_EACH_REAL_TYPE (type) {
        convolution c = make_convolution(type, square_desc(type == 's', 16, 16, 16, 3), ZERO_MEAN, true);
        fill(type, c.input, c.inputs, (number){288, 0});
        put(type, c.input, input_index(&c, 0, 3, 9, 6), (number){1e20, 0});
        put(type, c.input, input_index(&c, 0, 7, 1, 13), (number){9.97e36, 0});
        compute_expected(&c);
        double *units = error_units(&c);
        for (brisk_effort effort = BRISK_ESTIMATE; effort <= BRISK_PATIENT; effort++) {
            brisk_conv_plan *plan;
            assert_int_equal(plan_convolution(&plan, &c, effort), BRISK_OK);
            expect_bound(&c, plan, units);
            brisk_conv_plan_destroy(plan);
        }
        brisk_wisdom_forget();
        free(units);
        free_convolution(&c);
    }
}

static void an_input_that_a_stride_leaves_over_spoils_nothing(void **state) {
    char type;
    restart_random(10);
    for (int i = 0; i < 8; i++) {
        FOR_EACH_REAL_TYPE (type) {
            const int kernel = i & 1 ? 5 : 3;
            brisk_conv2d_desc d = square_desc(one_in(2), 16, 14, 16, kernel);
            d.pad_top = d.pad_left = d.pad_bottom = d.pad_right = 0;
            *(i & 2 ? &d.height : &d.width) = kernel + 1;
            *(i & 2 ? &d.stride_h : &d.stride_w) = 2;
            convolution c = make_convolution(type, d, ZERO_MEAN, false);
            put(type, c.input, c.inputs - 1, (number){i & 4 ? NAN : 1e20, 0});
            check_image(&c);
        }
    }
}

/* The two algorithms round differently, so equal bits show which one ran. */
static double share_computed_plainly(convolution *c) {
    const size_t bytes = c->outputs * sizeof(float);
    c->desc.algorithm = BRISK_CONV_IMPLICIT_GEMM;
    brisk_conv_plan *plan = plan_with_blocks(c, 0, 100, 100, 1);
    float *plain = memcpy(malloc(bytes), run_guarded(plan, c), bytes);
    brisk_conv_plan_destroy(plan);
    c->desc.algorithm = BRISK_CONV_WINOGRAD_4X4;
    const float *output = run_guarded(NULL, c);
    double same = 0;
    for (size_t i = 0; i < c->outputs; i++)
        same += output[i] == plain[i];
    free(plain);
    return same / (double)c->outputs;
}

static void only_tiles_of_high_contrast_leave_winograds_algorithm(void **state) {
    brisk_layout layout;
    restart_random(4);
    FOR_EACH_LAYOUT (layout) {
        convolution c = make_convolution('s', square_desc(layout, 19, 13, 16, 3), ZERO_MEAN, false);
        for (int pass = 0; pass < 2; pass++) {
            for (int64_t i = 0; i < 13 * 13; i++)
                if (i / 13 % 4 == 0 && i % 13 % 4 == 0 && i / 13 < 12 && i % 13 < 12)
                    put('s', c.input, input_index(&c, 0, any_channel(&c), i / 13, i % 13),
                        (number){pass ? 40 : 20, 0});
            const double share = share_computed_plainly(&c);
            assert_true(pass ? share >= 12.0 * 12 / (13 * 13) : share < 0.3);
        }
        free_convolution(&c);
    }
}

/* ---- Whole filters ---- */

static void set_whole_filters(convolution *c, double unit) {
    static const double filters[][9] = {{-1, 0, 1, -2, 0, 2, -1, 0, 1},
                                        {0, 1, 0, 1, -4, 1, 0, 1, 0},
                                        {1, 1, 1, 1, 1, 1, 1, 1, 1},
                                        {3, 10, 3, 0, 0, 0, -3, -10, -3}};
    const brisk_conv2d_desc *d = &c->desc;
    for (int64_t i = 0; i < d->out_channels * d->in_channels / d->groups; i++) {
        const double *filter = filters[random_between(0, 3)];
        for (int tap = 0; tap < 9; tap++)
            put(c->type, c->weights, (size_t)(9 * i + tap), (number){unit * filter[tap], 0});
    }
}

static void whole_filters_are_exact_on_integer_images(void **state) {
    char type;
    restart_random(5);
    for (int round = 0; round < 2 * rounds; round++) {
        FOR_EACH_REAL_TYPE (type) {
            convolution c = make_convolution(type, random_desc(3), SMALL_INTEGERS, false);
            /* One-hot counts, 8 bits, and as many as a plain sum has room for. */
            const double room = (type == 's' ? 0x1p24 : 0x1p53) / (double)(32 * c.desc.in_channels);
            const double most = (double[]){1, 255, room / 40, room}[round % 4];
            set_whole_filters(&c, one_in(3) ? 1.0 / 32 : 1);
            for (size_t i = 0; i < c.inputs; i++)
                put(type, c.input, i, (number){most == 1 ? one_in(30) : floor(most * uniform()), 0});
            compute_expected(&c);
            double *none = calloc(c.outputs, sizeof *none);
            check_every_way(&c, none, false);
            free(none);
            free_convolution(&c);
        }
    }
}

static brisk_conv_algorithm choice_for(const convolution *c, brisk_effort effort, const char *origin) {
    brisk_conv_plan *plan;
    assert_int_equal(plan_convolution(&plan, c, effort), BRISK_OK);
    assert_non_null(strstr(conv_plan_text(plan), origin));
    const brisk_conv_algorithm algorithm = brisk_conv_plan_algorithm(plan);
    brisk_conv_plan_destroy(plan);
    return algorithm;
}

static void one_whole_filter_narrows_the_choice(void **state) {
    restart_random(6);
    convolution c = make_convolution('s', square_desc(BRISK_NHWC, 64, 28, 64, 3), ZERO_MEAN, false);
    assert_int_equal(choice_for(&c, BRISK_ESTIMATE, "estimated"), BRISK_CONV_WINOGRAD_4X4);
    float *last = (float *)c.weights + 63 * 64 * 9;
    fill('s', last, 64 * 9, (number){1, 0});
    assert_int_equal(choice_for(&c, BRISK_ESTIMATE, "estimated"), BRISK_CONV_WINOGRAD_2X2);
    last[0] = 1000;
    assert_false(is_winograd(choice_for(&c, BRISK_ESTIMATE, "estimated")));
    free_convolution(&c);
}

static void a_whole_5x5_filter_rules_winograd_out(void **state) {
    restart_random(9);
    convolution c = make_convolution('s', square_desc(BRISK_NHWC, 64, 28, 64, 5), ZERO_MEAN, false);
    assert_int_equal(choice_for(&c, BRISK_ESTIMATE, "estimated"), BRISK_CONV_WINOGRAD_4X4);
    fill('s', c.weights, 64 * 25, (number){1, 0});
    assert_false(is_winograd(choice_for(&c, BRISK_ESTIMATE, "estimated")));
    static const double binomial[] = {1, 4, 6, 4, 1};
    for (size_t i = 0; i < 64 * 25; i++)
        put('s', c.weights, i, (number){binomial[i / 5 % 5] * binomial[i % 5] / 256, 0});
    assert_false(is_winograd(choice_for(&c, BRISK_ESTIMATE, "estimated")));
    free_convolution(&c);
}

static void what_whole_filters_measure_serves_no_others(void **state) {
    restart_random(7);
    const brisk_conv2d_desc d = square_desc(BRISK_NCHW, 8, 9, 8, 3);
    convolution whole = make_convolution('s', d, SMALL_INTEGERS, false),
                other = make_convolution('s', d, ZERO_MEAN, false);
    const brisk_conv_algorithm fastest = choice_for(&whole, BRISK_MEASURE, "measured");
    assert_in_range(fastest, BRISK_CONV_DIRECT, BRISK_CONV_WINOGRAD_2X2);
    choice_for(&other, BRISK_MEASURE, "measured");
    assert_int_equal(choice_for(&whole, BRISK_MEASURE, "from wisdom"), fastest);
    brisk_wisdom_forget();
    free_convolution(&whole), free_convolution(&other);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_follows_the_outputs_own_window),
        cmocka_unit_test(equal_channels_keep_the_manuals_bounds),
        cmocka_unit_test(plain_tiles_of_a_wide_layer_add_up),
        cmocka_unit_test(a_no_data_value_spoils_no_other_output_at_any_effort),
        cmocka_unit_test(an_input_that_a_stride_leaves_over_spoils_nothing),
        cmocka_unit_test(only_tiles_of_high_contrast_leave_winograds_algorithm),
        cmocka_unit_test(whole_filters_are_exact_on_integer_images),
        cmocka_unit_test(one_whole_filter_narrows_the_choice),
        cmocka_unit_test(a_whole_5x5_filter_rules_winograd_out),
        cmocka_unit_test(what_whole_filters_measure_serves_no_others),
    };
    const bool is_large = argc > 1 && strcmp(argv[1], "large") == 0;
    rounds = is_large ? 1000 : rounds;
    require_requested_isa();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (size_t i = 0; is_large && i < COUNT_OF(largest_errors); i++)
        if (bounds[i] > 0)
            printf("%s: %.1f\n", brisk_conv_algorithm_string((brisk_conv_algorithm)i), largest_errors[i]);
    return failures;
}
