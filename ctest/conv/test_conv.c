/* Convolution against a plain loop, through every algorithm. */
#include "support/convolution.h"
#include "support/tensor.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = IS_SANITIZED || IS_EMULATED ? 60 : 400 };

/* As wisdom numbers them. */
enum { FILTERS, PIXELS, CHANNELS, PLANES = 6, REGIONS, METHODS };

/* A wrong or missing term is an error of 1 or more among small integers. */
static double bound_for(const convolution *c, const brisk_conv_plan *plan) {
    return brisk_conv_plan_algorithm(plan) <= BRISK_CONV_WINOGRAD_2X2 ? 0 : c->type == 's' ? 5e-4 : 1e-12;
}

static void check_algorithm(convolution *c, brisk_conv_algorithm algorithm) {
    brisk_conv_plan *plan;
    c->desc.algorithm = algorithm;
    assert_int_equal(plan_convolution(&plan, c, BRISK_ESTIMATE), BRISK_OK);
    if (algorithm != BRISK_CONV_AUTO)
        assert_int_equal(brisk_conv_plan_algorithm(plan), algorithm);
    expect_within(c, plan, run_guarded(plan, c), bound_for(c, plan));
    brisk_conv_plan_destroy(plan);
}

static void check_every_algorithm(convolution *c) {
    brisk_conv_algorithm algorithm;
    compute_expected(c);
    FOR_EACH_ALGORITHM (algorithm) {
        if (applies(algorithm, &c->desc))
            check_algorithm(c, algorithm);
    }
    c->desc.algorithm = BRISK_CONV_AUTO;
    expect_within(c, NULL, run_guarded(NULL, c), bound_for(c, NULL));
}

static void check_desc(brisk_conv2d_desc desc) {
    char type;
    FOR_EACH_REAL_TYPE (type) {
        FOR_EACH_LAYOUT (desc.layout) {
            convolution c = make_convolution(type, desc, SMALL_INTEGERS, true);
            check_every_algorithm(&c);
            free_convolution(&c);
        }
    }
}

static int one_in(int n) { return random_between(1, n) == 1; }
static int usually(int value, int least, int most) { return one_in(3) ? random_between(least, most) : value; }

static int random_channels(void) {
    const int lanes = vector_bytes() / 4;
    return one_in(3)   ? random_between(1, 5)
           : one_in(2) ? lanes * random_between(1, 5)
                       : random_between(1, 90);
}

static brisk_conv2d_desc random_shape(void) {
    brisk_conv2d_desc d = square_desc(random_between(0, 1), random_channels(), 1, random_channels(), 3);
    d.activation = one_in(3) ? BRISK_RELU : BRISK_NO_ACTIVATION;
    d.batch = usually(1, 1, 5);
    d.height = random_between(1, 20), d.width = random_between(1, one_in(4) ? 150 : 20);
    d.pad_top = usually(1, 0, 4), d.pad_left = usually(1, 0, 4);
    d.pad_bottom = usually(1, 0, 4), d.pad_right = usually(1, 0, 4);
    d.groups = usually(1, 2, 9);
    if (one_in(5))
        d.groups = random_channels(), d.in_channels = 1, d.out_channels = usually(1, 1, 3);
    d.in_channels *= d.groups, d.out_channels *= d.groups;
    if (one_in(3)) {
        d.kernel_h = d.kernel_w = one_in(4) ? 5 : 3;
        return d;
    }
    d.stride_h = usually(1, 1, 4), d.stride_w = usually(1, 1, 4);
    d.dilation_h = usually(1, 1, 6), d.dilation_w = usually(1, 1, 6);
    d.kernel_h = random_between(1, 5), d.kernel_w = random_between(1, 7);
    if (one_in(4))
        d.kernel_h = d.kernel_w = 1, d.pad_top = d.pad_left = d.pad_bottom = d.pad_right = 0;
    return d;
}

static convolution random_convolution(data_kind kind) {
    for (;;) {
        const brisk_conv2d_desc d = random_shape();
        int64_t height, width;
        if (brisk_conv2d_output_shape(&d, &height, &width) != BRISK_OK ||
            d.batch * height * width * d.out_channels * d.in_channels / d.groups * d.kernel_h * d.kernel_w >
                (IS_SANITIZED || IS_EMULATED ? 300000 : 3000000))
            continue;
        const convolution c = make_convolution(one_in(2) ? 's' : 'd', d, kind, one_in(2));
        assert_true(height == c.out_height && width == c.out_width);
        return c;
    }
}

static void random_descriptors_equal_a_plain_loop(void **state) {
    restart_random(1);
    for (int round = 0; round < ROUNDS; round++) {
        convolution c = random_convolution(SMALL_INTEGERS);
        check_every_algorithm(&c);
        free_convolution(&c);
    }
}

static int random_wish(void) { return one_in(8) ? 999999999 : random_between(1, 1 << random_between(0, 8)); }

/* Wisdom can ask for any blocks. Returns whether the method applies. */
static bool check_blocks(const convolution *c, int method, int pixels, int filters) {
    const size_t bytes = c->outputs * element_bytes(c->type);
    brisk_conv_plan *plan = plan_with_blocks(c, method, pixels, filters, random_between(1, 3));
    if (!plan)
        return false;
    void *first = memcpy(malloc(bytes), run_guarded(plan, c), bytes);
    expect_within(c, plan, first, c->type == 's' ? 5e-4 : 1e-12);
    brisk_conv_plan_destroy(plan);
    plan = plan_with_blocks(c, method, random_wish(), random_wish(), random_wish());
    if (memcmp(first, run_guarded(plan, c), bytes) != 0)
        fail_msg("other blocks give other bits, with seed %u: %s", test_seed(), conv_plan_text(plan));
    assert_in_range(brisk_conv_plan_scratch_size(plan), 0, 8 << 20);
    brisk_conv_plan_destroy(plan);
    free(first);
    return true;
}

static void all_blocks_of_a_method_give_the_same_bits(void **state) {
    int uses[METHODS] = {0};
    restart_random(2);
    for (int round = 0; round < ROUNDS / 2; round++) {
        convolution c = random_convolution(ZERO_MEAN);
        if (one_in(3))
            put(c.type, c.input, (size_t)random_between(0, (int)c.inputs - 1), (number){INFINITY, 0});
        compute_expected(&c);
        for (int method = 0; method < METHODS; method++)
            uses[method] += check_blocks(&c, method, random_wish(), random_wish());
        free_convolution(&c);
    }
    for (int method = 0; method < METHODS; method++)
        assert_true(uses[method] > 0);
}

static void channels_beyond_one_block_add_up(void **state) {
    brisk_layout layout;
    restart_random(3);
    FOR_EACH_LAYOUT (layout) {
        brisk_conv2d_desc d = square_desc(layout, 403, 14, layout == BRISK_NHWC ? 16 : 3, 3);
        d.width = IS_SANITIZED || IS_EMULATED ? 14 : 60;
        d.activation = BRISK_RELU;
        convolution c = make_convolution('d', d, ZERO_MEAN, true);
        compute_expected(&c);
        for (int method = 0; method < METHODS; method++)
            assert_int_equal(check_blocks(&c, method, 1000, 1), method != CHANNELS && method != PLANES);
        free_convolution(&c);
    }
}

static void fill_scratch_memory(double value) {
    convolution c = make_convolution('d', square_desc(BRISK_NHWC, 64, 12, 4, 3), ZERO_MEAN, false);
    fill('d', c.input, c.inputs, (number){value, 0});
    c.desc.algorithm = BRISK_CONV_WINOGRAD_6X6;
    c.desc.threads = 1;
    run_guarded(NULL, &c);
    free_convolution(&c);
}

static void what_an_earlier_call_left_changes_no_bit(void **state) {
    restart_random(12);
    for (int round = 0; round < 10; round++) {
        convolution c =
            make_convolution('d', square_desc(round % 2, 1 + round / 2, 9, 3, 3), ZERO_MEAN, true);
        double first[9 * 9 * 3];
        c.desc.algorithm = BRISK_CONV_WINOGRAD_4X4;
        fill_scratch_memory(0);
        assert_int_equal(execute_convolution(NULL, &c, c.input, first), BRISK_OK);
        fill_scratch_memory(NAN);
        assert_memory_equal(first, run_guarded(NULL, &c), sizeof first);
        free_convolution(&c);
    }
}

static void odd_shapes_find_a_route(void **state) {
    restart_random(4);
    check_desc(square_desc(BRISK_NCHW, 5, 1, 7, 3));
    check_desc(square_desc(BRISK_NCHW, 1, 1, 1, 1));
    check_desc(square_desc(BRISK_NCHW, 3, 17, 16, 3));
    brisk_conv2d_desc d = square_desc(BRISK_NCHW, 3, 2, 4, 3);
    d.pad_top = 9, d.pad_left = 70, d.pad_bottom = 11, d.pad_right = 8;
    check_desc(d);
    d = square_desc(BRISK_NCHW, 2, 9, 3, 3);
    d.dilation_h = d.pad_top = d.pad_bottom = d.dilation_w = d.pad_left = d.pad_right = (int64_t)1 << 40;
    check_desc(d);
    d = square_desc(BRISK_NCHW, 17, 5, 17, 2);
    d.stride_h = d.pad_top = d.pad_bottom = d.stride_w = d.pad_left = d.pad_right = (int64_t)1 << 40;
    check_desc(d);
    d.groups = 17;
    check_desc(d);
    d = square_desc(BRISK_NCHW, 2, 4, 2, 19);
    d.activation = BRISK_RELU;
    check_desc(d);
    d.groups = 2;
    check_desc(d);
}

/* In both types, with two choices of blocks, and with a plan that says `words`. Some images have a NaN. */
static void check_method(brisk_conv2d_desc d, int method, const char *words) {
    char type;
    d.activation = one_in(2) ? BRISK_RELU : BRISK_NO_ACTIVATION;
    FOR_EACH_REAL_TYPE (type) {
        convolution c = make_convolution(type, d, SMALL_INTEGERS, true);
        if (one_in(4))
            put(type, c.input, (size_t)random_between(0, (int)c.inputs - 1), (number){NAN, 0});
        compute_expected(&c);
        brisk_conv_plan *plan = plan_with_blocks(&c, method, 1000, 1000, 1);
        if (!plan || !strstr(conv_plan_text(plan), words))
            fail_msg("method %d is not \"%s\", with seed %u: %s", method, words, test_seed(),
                     conv_plan_text(plan));
        brisk_conv_plan_destroy(plan);
        assert_true(check_blocks(&c, method, 1000, 1000));
        free_convolution(&c);
    }
}

static void dilate(brisk_conv2d_desc *d, int down, int across) {
    d->dilation_h = down, d->pad_top = d->pad_bottom = d->kernel_h / 2 * down;
    d->dilation_w = across, d->pad_left = d->pad_right = d->kernel_w / 2 * across;
}

static void depthwise_rows_of_every_length_are_right(void **state) {
    restart_random(11);
    for (int shape = 0; shape < 6 * 25; shape++) {
        const int channels = usually(32, 16, 40);
        brisk_conv2d_desc d = square_desc(BRISK_NHWC, channels, 5, channels, 3 + shape % 3 * 2);
        d.groups = channels;
        d.stride_w = 1 + shape / 3 % 2, d.width = (1 + shape / 6) * d.stride_w;
        d.pad_top = usually((int)d.pad_top, (int)d.pad_top, 9), d.pad_bottom += usually(0, 0, 9);
        d.kernel_h = usually((int)d.kernel_h, 1, 7);
        check_method(d, CHANNELS, "in place");
        if (d.stride_w == 1) {
            dilate(&d, random_between(1, 6), random_between(2, 9));
            d.pad_left += random_between(0, 3);
            check_method(d, CHANNELS, "in place");
        }
    }
}

static void groups_within_a_vector_keep_to_their_own_channels(void **state) {
    restart_random(13);
    for (int group = 2; group <= vector_bytes() / 8; group *= 2) {
        for (int shape = 0; shape < 2 * 10; shape++) {
            const int groups = 16 / group + random_between(0, 5);
            brisk_conv2d_desc d = square_desc(BRISK_NHWC, groups * group, 4, groups * group, 3);
            d.groups = groups;
            d.stride_w = 1 + shape % 2, d.width = (1 + shape / 2 * 2) * d.stride_w;
            d.kernel_h = random_between(1, 4);
            check_method(d, CHANNELS, "in place");
        }
    }
}

static void planes_of_every_width_are_right(void **state) {
    restart_random(14);
    for (int shape = 0; shape < 8 * 20; shape++) {
        const int groups = random_between(1, 4);
        brisk_conv2d_desc d = square_desc(BRISK_NCHW, groups * usually(1, 1, 3), random_between(1, 30),
                                          groups * usually(1, 1, 3), shape % 4 ? 1 + shape % 4 * 2 : 2);
        d.groups = groups, d.batch = usually(1, 1, 2);
        d.stride_h = d.stride_w = 1 + shape / 4 % 2;
        d.width = (shape < 8 * 18 ? 1 + shape / 8 : random_between(19, 70)) * d.stride_w -
                  random_between(0, (int)d.stride_w - 1);
        if (one_in(3))
            dilate(&d, random_between(1, 3), random_between(1, 20));
        d.pad_top += usually(0, 0, 9), d.pad_left += usually(0, 0, 20);
        check_method(d, PLANES, "in place");
    }
}

static void pointwise_planes_of_every_size_are_right(void **state) {
    restart_random(15);
    for (int pixels = 16; pixels <= 150; pixels += pixels < 82 ? 1 : 7) {
        brisk_conv2d_desc d = square_desc(BRISK_NCHW, usually(3, 257, 300), 1, random_between(1, 8), 1);
        d.batch = usually(1, 1, 2), d.height = pixels % 3 ? 1 : 3, d.width = pixels / d.height;
        check_method(d, PIXELS, "in place");
    }
}

static void regions_leave_out_only_the_padding(void **state) {
    static const int channels[] = {3, 40, 100, 270}; /* a pass is all taps, rows, taps or a part of one */
    restart_random(16);
    for (int round = 0; round < ROUNDS / 8; round++) {
        brisk_conv2d_desc d = square_desc(round % 2, channels[round / 2 % 4], random_between(1, 9),
                                          random_between(1, round % 8 < 2 ? 70 : 10), one_in(3) ? 5 : 3);
        d.batch = usually(1, 1, 2), d.width = random_between(1, 12);
        d.stride_h = usually(1, 1, 3), d.stride_w = usually(1, 1, 3);
        dilate(&d, usually(1, 1, 7), usually(1, 1, 7));
        check_method(d, REGIONS, "in place");
    }
}

static void an_infinite_weight_meets_the_padding_in_every_method(void **state) {
    restart_random(17);
    for (int round = 0; round < 8; round++) {
        brisk_conv2d_desc d = square_desc(round % 2, 128, 6, 128, 3);
        d.groups = round % 4 < 2 ? 128 : 64;
        convolution c = make_convolution(round < 4 ? 's' : 'd', d, ALL_POSITIVE, true);
        put(c.type, c.weights, 9 * (size_t)random_between(0, 99), (number){INFINITY, 0});
        compute_expected(&c);
        for (int method = 0; method < METHODS; method++)
            check_blocks(&c, method, random_wish(), random_wish());
        free_convolution(&c);
    }
}

static void a_filter_larger_than_the_scratch_memory_is_right(void **state) {
    brisk_conv2d_desc d = square_desc(BRISK_NCHW, 1, 1, 1, 1);
    d.kernel_w = 1100000, d.width = d.kernel_w + 1;
    d.algorithm = BRISK_CONV_DIRECT;
    restart_random(5);
    convolution c = make_convolution('d', d, SMALL_INTEGERS, false);
    compute_expected(&c);
    check_algorithm(&c, BRISK_CONV_DIRECT);
    free_convolution(&c);
}

static void a_nan_or_infinity_reaches_only_the_outputs_that_see_it(void **state) {
    const double specials[] = {NAN, INFINITY, -INFINITY};
    restart_random(6);
    for (int round = 0; round < 24; round++) {
        brisk_conv2d_desc d = square_desc(round % 2, round % 4 < 2 ? 3 : 16, 13, round % 8 < 4 ? 16 : 70, 3);
        d.activation = round < 12 ? BRISK_NO_ACTIVATION : BRISK_RELU;
        convolution c = make_convolution(one_in(2) ? 's' : 'd', d, SMALL_INTEGERS, true);
        put(c.type, c.input,
            input_index(&c, 0, random_between(0, 2), random_between(1, 11), random_between(1, 11)),
            (number){specials[round % 3], 0});
        check_every_algorithm(&c);
        int64_t spoilt = 0;
        for (size_t i = 0; i < c.outputs; i++)
            spoilt += !isfinite(c.expected[i]);
        assert_in_range(spoilt, d.activation == BRISK_RELU ? 1 : 9 * d.out_channels, 9 * d.out_channels);
        free_convolution(&c);
    }
}

static void an_infinite_weight_spoils_only_its_filter(void **state) {
    restart_random(7);
    convolution c = make_convolution('s', square_desc(BRISK_NHWC, 8, 9, 20, 3), SMALL_INTEGERS, true);
    put(c.type, c.weights, 100, (number){INFINITY, 0});
    check_every_algorithm(&c);
    free_convolution(&c);
}

static void a_transform_that_overflows_leaves_the_result_finite(void **state) {
    restart_random(8);
    convolution c = make_convolution('s', square_desc(BRISK_NCHW, 4, 12, 4, 3), SMALL_INTEGERS, false);
    for (size_t i = 0; i < c.inputs; i++)
        ((float *)c.input)[i] *= 0x1p126F;
    for (size_t i = 0; i < 4 * 4 * 9; i++)
        ((float *)c.weights)[i] *= 0x1p-100F;
    check_every_algorithm(&c);
    free_convolution(&c);
}

static void the_direct_algorithm_keeps_zeros_beside_a_huge_pixel(void **state) {
    brisk_conv_plan *plan;
    restart_random(9);
    convolution c = make_convolution('s', square_desc(BRISK_NCHW, 16, 12, 16, 3), ALL_POSITIVE, false);
    memset(c.input, 0, c.inputs * sizeof(float));
    put('s', c.input, input_index(&c, 0, 3, 5, 6), (number){1e8, 0});
    c.desc.algorithm = BRISK_CONV_DIRECT;
    assert_int_equal(plan_convolution(&plan, &c, BRISK_ESTIMATE), BRISK_OK);
    const float *output = run_guarded(plan, &c);
    for (size_t i = 0; i < c.outputs; i++)
        assert_int_equal(output[i] != 0, abs((int)(i / 12 % 12) - 5) <= 1 && abs((int)(i % 12) - 6) <= 1);
    brisk_conv_plan_destroy(plan);
    free_convolution(&c);
}

typedef struct {
    const convolution *c;
    const brisk_conv_plan *plan;
    const void *serial;
} shared_plan;

static void *differs_from_serial(void *argument) {
    const shared_plan *s = argument;
    float *output = malloc(s->c->outputs * sizeof(float));
    const bool is_same = execute_convolution(s->plan, s->c, s->c->input, output) == BRISK_OK &&
                         memcmp((void *)output, s->serial, s->c->outputs * sizeof(float)) == 0;
    free(output);
    return is_same ? NULL : argument;
}

static void threads_share_a_plan_and_give_the_serial_bits(void **state) {
    brisk_conv_algorithm algorithm;
    restart_random(10);
    FOR_EACH_ALGORITHM (algorithm) {
        const bool is_gemm = algorithm == BRISK_CONV_GEMM;
        convolution c = make_convolution(
            's', square_desc(algorithm % 2, 24, is_gemm ? 30 : 14, 80, is_gemm ? 1 : 3), ZERO_MEAN, true);
        brisk_conv_plan *serial, *threaded;
        c.desc.algorithm = algorithm;
        assert_int_equal(plan_convolution(&threaded, &c, BRISK_ESTIMATE), BRISK_OK);
        c.desc.threads = 1;
        assert_int_equal(plan_convolution(&serial, &c, BRISK_ESTIMATE), BRISK_OK);
        assert_null(strstr(conv_plan_text(threaded), "threads=1 "));
        assert_non_null(strstr(conv_plan_text(serial), "threads=1 "));
        shared_plan shared = {&c, threaded, run_guarded(serial, &c)};
        pthread_t threads[3];
        assert_null(differs_from_serial(&shared));
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            assert_int_equal(pthread_create(&threads[i], NULL, differs_from_serial, &shared), 0);
        for (size_t i = 0; i < COUNT_OF(threads); i++) {
            void *differs;
            pthread_join(threads[i], &differs);
            assert_null(differs);
        }
        brisk_conv_plan_destroy(serial);
        brisk_conv_plan_destroy(threaded);
        free_convolution(&c);
    }
    assert_true(count_workers(false) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_descriptors_equal_a_plain_loop),
        cmocka_unit_test(all_blocks_of_a_method_give_the_same_bits),
        cmocka_unit_test(channels_beyond_one_block_add_up),
        cmocka_unit_test(what_an_earlier_call_left_changes_no_bit),
        cmocka_unit_test(odd_shapes_find_a_route),
        cmocka_unit_test(depthwise_rows_of_every_length_are_right),
        cmocka_unit_test(groups_within_a_vector_keep_to_their_own_channels),
        cmocka_unit_test(planes_of_every_width_are_right),
        cmocka_unit_test(pointwise_planes_of_every_size_are_right),
        cmocka_unit_test(regions_leave_out_only_the_padding),
        cmocka_unit_test(an_infinite_weight_meets_the_padding_in_every_method),
        cmocka_unit_test(a_filter_larger_than_the_scratch_memory_is_right),
        cmocka_unit_test(a_nan_or_infinity_reaches_only_the_outputs_that_see_it),
        cmocka_unit_test(an_infinite_weight_spoils_only_its_filter),
        cmocka_unit_test(a_transform_that_overflows_leaves_the_result_finite),
        cmocka_unit_test(the_direct_algorithm_keeps_zeros_beside_a_huge_pixel),
        cmocka_unit_test(threads_share_a_plan_and_give_the_serial_bits),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
