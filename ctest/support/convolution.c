#include "convolution.h"

#include "tensor.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

brisk_conv2d_desc square_desc(brisk_layout layout, int channels, int size, int filters, int kernel) {
    brisk_conv2d_desc d = BRISK_CONV2D_DESC_INIT;
    d.layout = layout;
    d.in_channels = channels, d.out_channels = filters;
    d.height = d.width = size;
    d.kernel_h = d.kernel_w = kernel;
    d.pad_top = d.pad_left = d.pad_bottom = d.pad_right = kernel / 2;
    return d;
}

static void *random_array(char type, size_t count, data_kind kind) {
    void *array = malloc(count * element_bytes(type));
    for (size_t i = 0; i < count; i++) {
        const double unit = (random_between(0, 999999) + random_between(0, 999999) * 1e-6) * 1e-6;
        put(type, array, i,
            (number){kind == SMALL_INTEGERS ? floor(unit * 7) - 3
                     : kind == ZERO_MEAN    ? 2 * unit - 1
                                            : unit,
                     0});
    }
    return array;
}

convolution make_convolution(char type, brisk_conv2d_desc d, data_kind kind, bool has_bias) {
    convolution c = {.type = type, .desc = d};
    c.out_height =
        (d.height + d.pad_top + d.pad_bottom - (d.kernel_h - 1) * d.dilation_h - 1) / d.stride_h + 1;
    c.out_width = (d.width + d.pad_left + d.pad_right - (d.kernel_w - 1) * d.dilation_w - 1) / d.stride_w + 1;
    c.inputs = (size_t)(d.batch * d.in_channels * d.height * d.width);
    c.outputs = (size_t)(d.batch * d.out_channels * c.out_height * c.out_width);
    c.input = random_array(type, c.inputs, kind);
    c.weights = random_array(
        type, (size_t)(d.out_channels * d.in_channels / d.groups * d.kernel_h * d.kernel_w), kind);
    c.bias = has_bias ? random_array(type, (size_t)d.out_channels, kind) : NULL;
    return c;
}

void free_convolution(convolution *c) { free(c->input), free(c->weights), free(c->bias), free(c->expected); }

size_t input_index(const convolution *c, int64_t image, int64_t channel, int64_t row, int64_t col) {
    const brisk_conv2d_desc *d = &c->desc;
    return (size_t)(d->layout == BRISK_NHWC
                        ? ((image * d->height + row) * d->width + col) * d->in_channels + channel
                        : ((image * d->in_channels + channel) * d->height + row) * d->width + col);
}

size_t output_index(const convolution *c, int64_t pixel, int64_t filter) {
    const int64_t plane = c->out_height * c->out_width, filters = c->desc.out_channels;
    return (size_t)(c->desc.layout == BRISK_NHWC
                        ? pixel * filters + filter
                        : (pixel / plane * filters + filter) * plane + pixel % plane);
}

/* What the filters of one group see at an output, in the order of their weights. */
static void gather_patch(double *patch, const convolution *c, int64_t pixel, int64_t group) {
    const brisk_conv2d_desc *d = &c->desc;
    const int64_t channels = d->in_channels / d->groups, image = pixel / c->out_width / c->out_height;
    const int64_t top = pixel / c->out_width % c->out_height * d->stride_h - d->pad_top,
                  left = pixel % c->out_width * d->stride_w - d->pad_left;
    for (int64_t channel = group * channels; channel < (group + 1) * channels; channel++) {
        for (int64_t i = 0, row = top; i < d->kernel_h; i++, row += d->dilation_h) {
            for (int64_t j = 0, col = left; j < d->kernel_w; j++, col += d->dilation_w) {
                const bool is_inside = row >= 0 && row < d->height && col >= 0 && col < d->width;
                *patch++ =
                    is_inside ? get(c->type, c->input, input_index(c, image, channel, row, col)).re : 0;
            }
        }
    }
}

/* Sums in runs of 32, so that it is more accurate than what it judges in double precision too. */
static double dot(char type, const void *weights, size_t first, const double *patch, size_t count) {
    long double total = 0;
    for (size_t start = 0; start < count; start += 32) {
        double sum = 0;
        for (size_t i = start; i < count && i < start + 32; i++)
            sum += get(type, weights, first + i).re * patch[i];
        total += sum;
    }
    return (double)total;
}

void compute_expected(convolution *c) {
    const brisk_conv2d_desc *d = &c->desc;
    const int64_t plane = c->out_height * c->out_width, filters = d->out_channels / d->groups;
    const size_t depth = (size_t)(d->in_channels / d->groups * d->kernel_h * d->kernel_w);
    double *patch = calloc(depth, sizeof *patch);
    free(c->expected);
    c->expected = malloc(c->outputs * sizeof(double));
    for (int64_t pixel = 0; pixel < d->batch * plane; pixel++) {
        for (int64_t f = 0; f < d->out_channels; f++) {
            if (f % filters == 0)
                gather_patch(patch, c, pixel, f / filters);
            const double sum = dot(c->type, c->weights, (size_t)f * depth, patch, depth) +
                               (c->bias ? get(c->type, c->bias, (size_t)f).re : 0);
            c->expected[output_index(c, pixel, f)] = d->activation == BRISK_RELU && sum < 0 ? 0 : sum;
        }
    }
    free(patch);
}

bool is_winograd(brisk_conv_algorithm algorithm) { return algorithm >= BRISK_CONV_WINOGRAD_2X2; }

bool applies(brisk_conv_algorithm algorithm, const brisk_conv2d_desc *d) {
    if (algorithm == BRISK_CONV_GEMM)
        return d->kernel_h * d->kernel_w == 1 && d->pad_top + d->pad_left + d->pad_bottom + d->pad_right == 0;
    return !is_winograd(algorithm) ||
           (d->kernel_h == d->kernel_w &&
            (d->kernel_w == 3 || (d->kernel_w == 5 && algorithm == BRISK_CONV_WINOGRAD_4X4)) &&
            (d->stride_h | d->stride_w | d->dilation_h | d->dilation_w) == 1);
}

brisk_status plan_convolution(brisk_conv_plan **plan, const convolution *c, brisk_effort effort) {
    return c->type == 's' ? brisk_sconv2d_plan(plan, &c->desc, c->weights, c->bias, effort)
                          : brisk_dconv2d_plan(plan, &c->desc, c->weights, c->bias, effort);
}

brisk_status execute_convolution(const brisk_conv_plan *plan, const convolution *c, const void *input,
                                 void *output) {
    if (!plan)
        return c->type == 's' ? brisk_sconv2d(&c->desc, c->weights, c->bias, input, output)
                              : brisk_dconv2d(&c->desc, c->weights, c->bias, input, output);
    return c->type == 's' ? brisk_sconv2d_execute(plan, input, output)
                          : brisk_dconv2d_execute(plan, input, output);
}

const char *conv_plan_text(const brisk_conv_plan *plan) {
    static _Thread_local char text[1024];
    assert_in_range(brisk_conv_plan_print(plan, text, sizeof text), 1, sizeof text - 1);
    return text;
}

const void *run_guarded(const brisk_conv_plan *plan, const convolution *c) {
    static arena in, out;
    static unsigned calls;
    const size_t in_bytes = c->inputs * element_bytes(c->type),
                 out_bytes = c->outputs * element_bytes(c->type);
    arena_reserve(&in, in_bytes);
    arena_reserve(&out, out_bytes);
    calls = calls * 1103515245U + 12345U;
    const size_t in_at = calls >> 16 & 1 ? in.bytes - in_bytes : 0,
                 out_at = calls >> 17 & 1 ? out.bytes - out_bytes : 0;
    memcpy(in.writable + in_at, c->input, in_bytes);
    /* All ones is a NaN. The bytes beside the output must stay so. */
    char *const output = out.writable + out_at, *const beside = out_at ? output - 128 : output + out_bytes;
    const size_t spare = out.bytes - out_bytes < 128 ? 0 : 128;
    memset(output, 0xff, out_bytes);
    memset(beside, 0xff, spare);
    assert_int_equal(execute_convolution(plan, c, in.read_only + in_at, output), BRISK_OK);
    for (size_t i = 0; i < spare; i++)
        if (beside[i] != (char)0xff)
            fail_msg("a byte beside the output has changed: %s", conv_plan_text(plan));
    return output;
}

conv_error error_of(const convolution *c, const void *output) {
    double largest = 0, errors = 0, squares = 0, count = 0;
    for (size_t i = 0; i < c->outputs; i++) {
        const double want = c->expected[i], got = get(c->type, output, i).re;
        if (!isfinite(want) || !isfinite(got)) {
            if (got != want && !(isnan(got) && isnan(want)))
                return (conv_error){INFINITY, INFINITY};
            continue;
        }
        largest = fmax(largest, fabs(got - want));
        errors += (got - want) * (got - want);
        squares += want * want;
        count++;
    }
    if (largest == 0)
        return (conv_error){0, 0};
    squares = squares > 0 ? squares : count;
    return (conv_error){largest / sqrt(squares / count), sqrt(errors / squares)};
}

void expect_within(const convolution *c, const brisk_conv_plan *plan, const void *output, double bound) {
    const double error = error_of(c, output).largest;
    if (!(error <= bound))
        fail_msg("the error is %g, above %g, with seed %u on %s: %s", error, bound, test_seed(), brisk_isa(),
                 conv_plan_text(plan));
}

const char *conv_wisdom(const convolution *c, const char *values) {
    static char machine[200], text[8192];
    if (!machine[0]) {
        const tensor t = plain_tensor('s', 2, (int[]){1, 0}, (int[]){40, 40});
        const char *key = strstr(wisdom_key(&t), "cpu=");
        snprintf(machine, sizeof machine, "%.*s", (int)(strstr(key, " threads=") - key), key);
    }
    brisk_conv_plan *plan;
    assert_int_equal(plan_convolution(&plan, c, BRISK_ESTIMATE), BRISK_OK);
    const char *problem = strstr(conv_plan_text(plan), "type=");
    const char *pad = strstr(problem, "pad=");
    brisk_conv_plan_destroy(plan);
    for (int threads = 1, length = 0; threads <= 4; threads++)
        length += snprintf(text + length, sizeof text - (size_t)length,
                           "1 conv2d %s threads=%d algorithm=%s %.*s : %.1000s\n", machine, threads,
                           brisk_conv_algorithm_string(c->desc.algorithm),
                           (int)(pad - problem + (ptrdiff_t)strcspn(pad, " \n")), problem, values);
    return text;
}

brisk_conv_plan *plan_with_blocks(const convolution *c, int method, int pixels, int filters, int shares) {
    char values[100];
    brisk_conv_plan *plan;
    snprintf(values, sizeof values, "method=%d pixels=%d filters=%d shares=%d", method, pixels, filters,
             shares);
    const char *text = conv_wisdom(c, values);
    assert_int_equal(load_wisdom_text(text, strlen(text)), BRISK_OK);
    assert_int_equal(plan_convolution(&plan, c, BRISK_ESTIMATE), BRISK_OK);
    brisk_wisdom_forget();
    if (strstr(conv_plan_text(plan), "from wisdom"))
        return plan;
    brisk_conv_plan_destroy(plan);
    return NULL;
}
