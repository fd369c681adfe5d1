/* Makes a plan from a request, and describes it. */
#include "driver/conv/choice.h"
#include "driver/conv/filters.h"
#include "driver/runtime/error.h"
#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"

#include <math.h>
#include <stdlib.h>

const char *const brisk_conv_algorithm_names[] = {
    [BRISK_CONV_AUTO] = "auto",
    [BRISK_CONV_DIRECT] = "direct",
    [BRISK_CONV_GEMM] = "gemm",
    [BRISK_CONV_IMPLICIT_GEMM] = "implicit-gemm",
    [BRISK_CONV_WINOGRAD_2X2] = "winograd-2x2",
    [BRISK_CONV_WINOGRAD_4X4] = "winograd-4x4",
    [BRISK_CONV_WINOGRAD_6X6] = "winograd-6x6",
};

static brisk_conv_algorithm algorithm_of(const conv_problem *p, conv_method method) {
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
        return request->algorithm == algorithm_of(p, method);
    }
}

/* The threads that a problem can repay, up to `most` unless that is 0. */
static int threads_for(const conv_problem *p, int most) {
    /* In multiply-adds: some tens of microseconds, and what moving one element is worth. */
    enum { WORK_PER_THREAD = 1 << 20, MOVE_WORK = 16 };
    const ptrdiff_t work =
        capped_product(output_bytes(p) / bytes_of(p->type), p->channels * taps_of(p) + MOVE_WORK);
    const int threads = most == 1 ? 1 : brisk_threads_for(work, WORK_PER_THREAD);
    return most > 0 && most < threads ? most : threads;
}

static const windowed_schedule *tabled_schedule(const brisk_conv_plan *plan) {
    return is_winograd(plan->choice.method) ? &plan->winograd.plain : &plan->windowed;
}

static ptrdiff_t winograd_bytes(const brisk_conv_plan *plan) {
    return is_winograd(plan->choice.method) ? transformed_weight_bytes(&plan->winograd, &plan->problem) : 0;
}

/* Where each output sees the pixel in its own place, an image is one long row, which blocks can cut anywhere.
 */
static void flatten(conv_problem *p) {
    if (!is_pointwise(p) || p->y.inputs != p->y.outputs || p->x.inputs != p->x.outputs)
        return;
    p->in.box.row *= p->y.inputs;
    p->out.box.row *= p->y.inputs;
    p->x = (conv_axis){p->y.inputs * p->x.inputs, p->y.inputs * p->x.inputs, 1, 1, 1, 0};
    p->y = (conv_axis){1, 1, 1, 1, 1, 0};
}

void brisk_conv_schedule(brisk_conv_plan *plan, const conv_problem *described, conv_choice choice,
                         int threads) {
    const conv_problem *p = &plan->problem;
    plan->problem = plan->described = *described;
    if (choice.method != CONV_PLANES)
        flatten(&plan->problem);
    plan->choice = choice;
    plan->memory = NULL;
    if (is_winograd(choice.method)) {
        brisk_winograd_schedule(&plan->winograd, p, choice);
        plan->jobs = plan->winograd.jobs;
        plan->scratch_bytes = plan->winograd.scratch_bytes;
    } else {
        brisk_windowed_schedule(&plan->windowed, p, choice);
        plan->jobs = plan->windowed.jobs;
        plan->scratch_bytes = plan->windowed.scratch_bytes;
    }
    plan->threads = (int)smaller(threads, plan->jobs);
    plan->table_bytes = winograd_bytes(plan) + brisk_windowed_table_bytes(tabled_schedule(plan), p);
}

bool brisk_conv_prepare(brisk_conv_plan *plan, const conv_request *request) {
    /* Between these, huge pages help more than their spare room costs. Larger weights stream from memory and
       gain a percent or two, while a virtual machine can take several times as long to supply huge pages. */
    enum { LEAST_HUGE_BYTES = 512 << 10, MOST_HUGE_BYTES = 8 << 20 };
    plan->memory = plan->table_bytes >= LEAST_HUGE_BYTES && plan->table_bytes <= MOST_HUGE_BYTES
                       ? brisk_allocate_large(plan->table_bytes)
                       : aligned_alloc(CACHE_LINE, (size_t)plan->table_bytes);
    if (!plan->memory)
        return false;
    plan->tables = brisk_windowed_tables(plan->memory + winograd_bytes(plan), tabled_schedule(plan),
                                         &plan->problem, request->weights, request->bias);
    if (is_winograd(plan->choice.method)) {
        const double finite = brisk_finite_ceiling(&plan->problem, request->weights);
        plan->ceiling = finite < request->exact_ceiling ? finite : request->exact_ceiling;
        brisk_winograd_transform_weights(plan->memory, &plan->winograd, &plan->problem, plan->tables.weights);
    }
    return true;
}

void brisk_conv_release(brisk_conv_plan *plan) { free(plan->memory); }

static void examine_weights(conv_request *r) {
    conv_problem *p = &r->problem;
    r->exact_ceiling =
        r->algorithm == BRISK_CONV_AUTO && suits_winograd(p) ? brisk_exact_ceiling(p, r->weights) : INFINITY;
    p->skips_padding = !is_padded(p) ||
                       ((is_one_pass(p) || may_repay_regions(r)) && brisk_finite_ceiling(p, r->weights) > 0);
}

brisk_status brisk_conv_make(brisk_conv_plan *plan, conv_request *request, brisk_effort effort) {
    examine_weights(request);
    const int threads = threads_for(&request->problem, request->threads);
    conv_choice choice;
    if (brisk_conv_rank(request, threads, &choice, 1) == 0)
        return brisk_fail(BRISK_BAD_ARGUMENT, "algorithm is %s, which needs %s",
                          brisk_conv_algorithm_names[request->algorithm],
                          request->algorithm == BRISK_CONV_GEMM ? "a 1x1 kernel without padding"
                          : request->algorithm == BRISK_CONV_WINOGRAD_4X4
                              ? "a 3x3 or 5x5 kernel with strides and dilations of 1"
                              : "a 3x3 kernel with strides and dilations of 1");
    const int known = request->runs_once ? -1 : brisk_conv_recall(request, threads, &choice);
    plan->origin = known < 0 ? CHOSEN_BY_MODEL : CHOSEN_BY_WISDOM;
    if (effort != BRISK_ESTIMATE && known < (int)effort) {
        if (!brisk_conv_measure(request, threads, effort, &choice))
            return brisk_fail(BRISK_NO_MEMORY,
                              "no memory for the images, weights and scratch to measure with");
        brisk_conv_remember(request, threads, choice, effort);
        plan->origin = CHOSEN_BY_TIMING;
    }
    brisk_conv_schedule(plan, &request->problem, choice, threads);
    plan->algorithm = request->algorithm == BRISK_CONV_AUTO ? algorithm_of(&request->problem, choice.method)
                                                            : request->algorithm;
    if (!brisk_conv_prepare(plan, request))
        return brisk_fail(BRISK_NO_MEMORY, "no memory for the %td bytes of prepared weights",
                          plan->table_bytes);
    return BRISK_OK;
}

void brisk_conv_describe_problem(text_builder *text, const conv_problem *p) {
    append(text, "type=%c layout=%s batch=%td groups=%td channels=%td filters=%td", letter_of_type(p->type),
           p->is_nhwc ? "nhwc" : "nchw", p->batch, p->groups, p->groups * p->channels,
           p->groups * p->filters);
    append(text, " input=%tdx%td output=%tdx%td kernel=%tdx%td stride=%tdx%td dilation=%tdx%td pad=%tdx%td",
           p->y.inputs, p->x.inputs, p->y.outputs, p->x.outputs, p->y.taps, p->x.taps, p->y.stride,
           p->x.stride, p->y.dilation, p->x.dilation, p->y.pad, p->x.pad);
}

void brisk_conv_describe(text_builder *text, const brisk_conv_plan *plan) {
    static const char *const origins[] = {"estimated", "from wisdom", "measured"};
    static const char *const directions[] = {"filters", "pixels", "channels"};
    append(text, "conv2d ");
    brisk_conv_describe_problem(text, &plan->described);
    append(text, "%s\n  %s, %s: %td jobs of ", plan->problem.rectifies ? " relu" : "",
           brisk_conv_algorithm_names[plan->algorithm], origins[plan->origin], plan->jobs);
    if (is_winograd(plan->choice.method)) {
        const winograd_schedule *s = &plan->winograd;
        append(text, "%td tiles, in blocks of %td channels and %td filters", s->tiles, s->channels,
               s->filters);
    } else {
        const windowed_schedule *s = &plan->windowed;
        append(text, "%tdx%tdx%td pixels and %td filters, vectors along the %s%s", s->block.images,
               s->block.rows, s->block.cols, s->groups * s->filters, directions[s->direction],
               s->is_in_place ? ", in place" : "");
    }
    append(text, "\n  threads=%d isa=%s weights=%td scratch=%td\n", plan->threads, brisk_active_kernels->name,
           plan->table_bytes, plan->scratch_bytes);
}
