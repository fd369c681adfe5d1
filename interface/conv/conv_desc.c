#include "interface/conv/conv_desc.h"

#include "driver/runtime/error.h"
#include "interface/desc_size.h"

#include <inttypes.h>

/* No field, and no tensor's number of elements, may exceed this. It leaves the driver room to pad and
   transform without a check. */
#define MOST ((int64_t)(PTRDIFF_MAX >> (sizeof(ptrdiff_t) > 4 ? 19 : 10)))

static brisk_status check_options(const brisk_conv2d_desc *d) {
    const char *complaint = NULL;
    if (!has_known_size(d, d->size, sizeof *d))
        complaint =
            "desc.size is wrong, or desc uses fields of a newer version: start from BRISK_CONV2D_DESC_INIT";
    else if ((unsigned)d->layout > BRISK_NHWC)
        complaint = "layout is neither BRISK_NCHW nor BRISK_NHWC";
    else if ((unsigned)d->activation > BRISK_RELU)
        complaint = "activation is neither BRISK_NO_ACTIVATION nor BRISK_RELU";
    else if ((unsigned)d->algorithm >= COUNT_OF(brisk_conv_algorithm_names))
        complaint = "algorithm is not a brisk_conv_algorithm";
    else if (d->threads < 0)
        complaint = "threads is negative";
    return complaint ? brisk_fail(BRISK_BAD_ARGUMENT, "%s", complaint) : BRISK_OK;
}

static brisk_status check_ranges(const brisk_conv2d_desc *d) {
#define FIELD(name, least)                                                                                   \
    { #name, d->name, least }
    const struct {
        const char *name;
        int64_t value, least;
    } fields[] = {FIELD(batch, 1),        FIELD(in_channels, 1), FIELD(height, 1),     FIELD(width, 1),
                  FIELD(out_channels, 1), FIELD(kernel_h, 1),    FIELD(kernel_w, 1),   FIELD(stride_h, 1),
                  FIELD(stride_w, 1),     FIELD(dilation_h, 1),  FIELD(dilation_w, 1), FIELD(pad_top, 0),
                  FIELD(pad_left, 0),     FIELD(pad_bottom, 0),  FIELD(pad_right, 0),  FIELD(groups, 1)};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i].value < fields[i].least)
            return brisk_fail(BRISK_BAD_ARGUMENT, "%s is %" PRId64 ", and must be at least %" PRId64,
                              fields[i].name, fields[i].value, fields[i].least);
        if (fields[i].value > MOST)
            return brisk_fail(BRISK_BAD_ARGUMENT, "%s is %" PRId64 ", and the sizes would overflow",
                              fields[i].name, fields[i].value);
    }
    if (d->in_channels % d->groups != 0 || d->out_channels % d->groups != 0)
        return brisk_fail(BRISK_BAD_ARGUMENT, "groups is %" PRId64 ", which does not divide %s", d->groups,
                          d->in_channels % d->groups ? "in_channels" : "out_channels");
    return BRISK_OK;
}

/* Completes an axis. A stride or dilation that is never applied becomes 1. */
static brisk_status read_axis(conv_axis *a, int64_t pad_after, const char *size_name, char letter) {
    const ptrdiff_t padded = a->inputs + a->pad + (ptrdiff_t)pad_after,
                    last = capped_product(a->taps - 1, a->dilation);
    if (last >= padded)
        return brisk_fail(
            BRISK_BAD_ARGUMENT,
            "the output is empty: kernel_%c is %td and dilation_%c is %td, but the padded %s is %td", letter,
            a->taps, letter, a->dilation, size_name, padded);
    a->outputs = (padded - 1 - last) / a->stride + 1;
    a->stride = a->outputs > 1 ? a->stride : 1;
    a->dilation = a->taps > 1 ? a->dilation : 1;
    return BRISK_OK;
}

static brisk_status check_product(ptrdiff_t a, ptrdiff_t b, ptrdiff_t c, ptrdiff_t d, const char *names) {
    if (capped_product(capped_product(a, b), capped_product(c, d)) <= MOST)
        return BRISK_OK;
    return brisk_fail(BRISK_BAD_ARGUMENT, "the product of %s overflows", names);
}

static tensor_steps steps_of(const conv_problem *p, ptrdiff_t channels, ptrdiff_t rows, ptrdiff_t cols) {
    const ptrdiff_t element = bytes_of(p->type), image = channels * rows * cols * element;
    return p->is_nhwc ? (tensor_steps){image, {element, cols * channels * element, channels * element}}
                      : (tensor_steps){image, {rows * cols * element, cols * element, element}};
}

static brisk_status read_shape(conv_problem *p, const brisk_conv2d_desc *d) {
    const ptrdiff_t channels = (ptrdiff_t)d->in_channels, filters = (ptrdiff_t)d->out_channels;
    p->batch = (ptrdiff_t)d->batch;
    p->groups = (ptrdiff_t)d->groups;
    p->channels = channels / p->groups;
    p->filters = filters / p->groups;
    p->y = (conv_axis){d->height, 0, d->kernel_h, d->stride_h, d->dilation_h, d->pad_top};
    p->x = (conv_axis){d->width, 0, d->kernel_w, d->stride_w, d->dilation_w, d->pad_left};
    if (read_axis(&p->y, d->pad_bottom, "height", 'h') || read_axis(&p->x, d->pad_right, "width", 'w') ||
        check_product(p->batch, channels, p->y.inputs, p->x.inputs, "batch, in_channels, height and width") ||
        check_product(filters, p->channels, p->y.taps, p->x.taps,
                      "out_channels, in_channels, kernel_h and kernel_w") ||
        check_product(p->batch, filters, p->y.outputs, p->x.outputs,
                      "batch, out_channels and the output's height and width"))
        return BRISK_BAD_ARGUMENT;
    p->in = steps_of(p, channels, p->y.inputs, p->x.inputs);
    p->out = steps_of(p, filters, p->y.outputs, p->x.outputs);
    return BRISK_OK;
}

brisk_status brisk_read_conv_desc(conv_request *request, element_type type, const brisk_conv2d_desc *desc) {
    if (!desc)
        return brisk_fail(BRISK_BAD_ARGUMENT, "desc is NULL");
    if (check_options(desc) || check_ranges(desc))
        return BRISK_BAD_ARGUMENT;
    *request = (conv_request){.problem = {.type = type,
                                          .is_nhwc = desc->layout == BRISK_NHWC,
                                          .rectifies = desc->activation == BRISK_RELU},
                              .algorithm = desc->algorithm,
                              .threads = desc->threads};
    return read_shape(&request->problem, desc);
}
