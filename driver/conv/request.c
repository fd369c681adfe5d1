#include "driver/conv/request.h"

#include "driver/conv/filters.h"
#include "driver/conv/windowed_schedule.h"

#include <math.h>

const char *const brisk_conv_algorithm_names[] = {
    [BRISK_CONV_AUTO] = "auto",
    [BRISK_CONV_DIRECT] = "direct",
    [BRISK_CONV_GEMM] = "gemm",
    [BRISK_CONV_IMPLICIT_GEMM] = "implicit-gemm",
    [BRISK_CONV_WINOGRAD_2X2] = "winograd-2x2",
    [BRISK_CONV_WINOGRAD_4X4] = "winograd-4x4",
    [BRISK_CONV_WINOGRAD_6X6] = "winograd-6x6",
};

brisk_conv_algorithm brisk_conv_algorithm_of(const conv_problem *p, conv_method method) {
    if (is_winograd(method))
        return (brisk_conv_algorithm)(BRISK_CONV_WINOGRAD_2X2 + (int)winograd_size_of(method));
    if (is_pointwise(p) && method != CONV_CHANNELS && method != CONV_PLANES)
        return BRISK_CONV_GEMM;
    return direction_of(method) == ALONG_FILTERS ? BRISK_CONV_IMPLICIT_GEMM : BRISK_CONV_DIRECT;
}

/* Under a lower ceiling, F(2x2) would leave most tiles of an 8-bit image to implicit GEMM. */
int brisk_conv_exact_tile(const conv_request *request) {
    return isinf(request->exact_ceiling)         ? WINOGRAD_MOST_OUTPUTS
           : request->exact_ceiling >= UINT8_MAX ? 2
                                                 : 0;
}

/* In a single call, only a dilation leaves enough padding to repay the order of CONV_REGIONS's weights. */
static bool may_repay_regions(const conv_request *r) {
    return !r->runs_once || r->problem.y.dilation > 1 || r->problem.x.dilation > 1;
}

bool brisk_conv_allows(const conv_request *request, conv_method method) {
    const conv_problem *p = &request->problem;
    const ptrdiff_t tile = is_winograd(method) ? outputs_of(winograd_size_of(method)) : 0;
    if (method == CONV_REGIONS && !may_repay_regions(request))
        return false;
    if (tile > 0 ? !suits_winograd(p) || (p->x.taps == 5 && winograd_size_of(method) != WINOGRAD_4)
                 : !brisk_windowed_suits(p, method))
        return false;
    switch (request->algorithm) {
    case BRISK_CONV_AUTO:
        /* In single precision, the largest errors of F(6x6) come too near the promised bound. */
        return tile <= brisk_conv_exact_tile(request) && (tile < WINOGRAD_MOST_OUTPUTS || p->type == TYPE_D);
    case BRISK_CONV_DIRECT:
        return tile == 0 && direction_of(method) != ALONG_FILTERS;
    case BRISK_CONV_IMPLICIT_GEMM:
        return tile == 0 && direction_of(method) == ALONG_FILTERS;
    default:
        return request->algorithm == brisk_conv_algorithm_of(p, method);
    }
}

void brisk_conv_examine_weights(conv_request *r) {
    conv_problem *p = &r->problem;
    r->exact_ceiling =
        r->algorithm == BRISK_CONV_AUTO && suits_winograd(p) ? brisk_exact_ceiling(p, r->weights) : INFINITY;
    p->skips_padding = !is_padded(p) ||
                       ((is_one_pass(p) || may_repay_regions(r)) && brisk_finite_ceiling(p, r->weights) > 0);
}

void brisk_conv_describe_problem(text_builder *text, const conv_problem *p) {
    append(text, "type=%c layout=%s batch=%td groups=%td channels=%td filters=%td", letter_of_type(p->type),
           p->is_nhwc ? "nhwc" : "nchw", p->batch, p->groups, p->groups * p->channels,
           p->groups * p->filters);
    append(text, " input=%tdx%td output=%tdx%td kernel=%tdx%td stride=%tdx%td dilation=%tdx%td pad=%tdx%td",
           p->y.inputs, p->x.inputs, p->y.outputs, p->x.outputs, p->y.taps, p->x.taps, p->y.stride,
           p->x.stride, p->y.dilation, p->x.dilation, p->y.pad, p->x.pad);
}
