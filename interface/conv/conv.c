/* The convolution functions of briskblas.h. */
#include "driver/conv/planner.h"
#include "driver/observe/trace.h"
#include "driver/runtime/error.h"
#include "interface/conv/conv_desc.h"

#include <stdlib.h>

static brisk_status read_request(conv_request *request, element_type type, const brisk_conv2d_desc *desc,
                                 const void *weights, const void *bias) {
    const brisk_status status = brisk_read_conv_desc(request, type, desc);
    request->weights = weights;
    request->bias = bias;
    brisk_settings();
    return status != BRISK_OK || weights ? status : brisk_fail(BRISK_BAD_ARGUMENT, "weights is NULL");
}

static brisk_status new_plan(brisk_conv_plan **plan, element_type type, const brisk_conv2d_desc *desc,
                             const void *weights, const void *bias, brisk_effort effort) {
    conv_request request;
    if (!plan)
        return brisk_fail(BRISK_BAD_ARGUMENT, "plan is NULL");
    *plan = NULL;
    brisk_status status = read_request(&request, type, desc, weights, bias);
    if (status != BRISK_OK)
        return status;
    if ((unsigned)effort > BRISK_PATIENT)
        return brisk_fail(BRISK_BAD_ARGUMENT,
                          "effort is none of BRISK_ESTIMATE, BRISK_MEASURE and BRISK_PATIENT");
    brisk_conv_plan *made = malloc(sizeof *made);
    if (!made)
        return brisk_fail(BRISK_NO_MEMORY, "no memory for the plan");
    status = brisk_conv_make(made, &request, effort);
    if (status == BRISK_OK)
        *plan = made;
    else
        free(made);
    return status;
}

static brisk_status check_operands(const conv_problem *p, conv_operands o) {
    const uintptr_t in = (uintptr_t)o.in, out = (uintptr_t)o.out;
    if (!in || !out)
        return brisk_fail(BRISK_BAD_ARGUMENT, "%s is NULL", in ? "output" : "input");
    if (in < out + (uintptr_t)output_bytes(p) && out < in + (uintptr_t)input_bytes(p))
        return brisk_fail(BRISK_BAD_ARGUMENT, "input and output overlap");
    return BRISK_OK;
}

static brisk_status run(const brisk_conv_plan *plan, conv_operands o) {
    if (brisk_conv_run(plan, o))
        return BRISK_OK;
    return brisk_fail(BRISK_NO_MEMORY, "no memory for %td bytes of scratch", plan->scratch_bytes);
}

static void describe_plan(text_builder *text, const ptrdiff_t *integers, const void *context) {
    const brisk_conv_plan *plan = context;
    (void)integers;
    if (!plan)
        return;
    append(text, "algorithm=%s ", brisk_conv_algorithm_names[plan->algorithm]);
    brisk_conv_describe_problem(text, &plan->described);
}

/* `plan` is NULL if the call did nothing. */
static void trace(const char *routine, const brisk_conv_plan *plan, int64_t start) {
    static const brisk_conv_plan no_plan;
    if (!brisk_observers()->traces)
        return;
    const brisk_conv_plan *shown = plan ? plan : &no_plan;
    const conv_problem *p = &shown->described;
    const conv_axis *y = &p->y, *x = &p->x;
    const ptrdiff_t integers[] = {shown->algorithm, p->is_nhwc, p->batch, p->groups, p->channels, p->filters,
                                  y->inputs,        y->outputs, y->taps,  y->stride, y->dilation, y->pad,
                                  x->inputs,        x->outputs, x->taps,  x->stride, x->dilation, x->pad};
    brisk_trace_shape(
        &(call_outcome){.route = plan ? ROUTE_PLAN : ROUTE_INVALID, .start = start},
        &(call_shape){routine, brisk_key_of_name(routine), integers, COUNT_OF(integers), describe_plan, plan},
        false);
}

static brisk_status execute(const char *routine, element_type type, const brisk_conv_plan *plan,
                            conv_operands o) {
    const int64_t start = trace_start();
    brisk_status status = BRISK_BAD_ARGUMENT;
    if (!plan)
        brisk_fail(status, "plan is NULL");
    else if (plan->problem.type != type)
        brisk_fail(status, "plan is for %s precision", type == TYPE_S ? "double" : "single");
    else if (check_operands(&plan->problem, o) == BRISK_OK)
        status = run(plan, o);
    trace(routine, status == BRISK_OK ? plan : NULL, start);
    return status;
}

static brisk_status convolve(const char *routine, element_type type, const brisk_conv2d_desc *desc,
                             const void *weights, const void *bias, conv_operands o) {
    const int64_t start = trace_start();
    conv_request request;
    brisk_conv_plan plan;
    brisk_status status = read_request(&request, type, desc, weights, bias);
    request.runs_once = true;
    if (status == BRISK_OK)
        status = check_operands(&request.problem, o);
    if (status == BRISK_OK)
        status = brisk_conv_make(&plan, &request, BRISK_ESTIMATE);
    if (status == BRISK_OK) {
        status = run(&plan, o);
        brisk_conv_release(&plan);
    }
    trace(routine, status == BRISK_OK ? &plan : NULL, start);
    return status;
}

brisk_status brisk_sconv2d_plan(brisk_conv_plan **plan, const brisk_conv2d_desc *desc, const float *weights,
                                const float *bias, brisk_effort effort) {
    return new_plan(plan, TYPE_S, desc, weights, bias, effort);
}

brisk_status brisk_dconv2d_plan(brisk_conv_plan **plan, const brisk_conv2d_desc *desc, const double *weights,
                                const double *bias, brisk_effort effort) {
    return new_plan(plan, TYPE_D, desc, weights, bias, effort);
}

brisk_status brisk_sconv2d_execute(const brisk_conv_plan *plan, const float *input, float *output) {
    return execute(__func__, TYPE_S, plan, (conv_operands){(const char *)input, (char *)output});
}

brisk_status brisk_dconv2d_execute(const brisk_conv_plan *plan, const double *input, double *output) {
    return execute(__func__, TYPE_D, plan, (conv_operands){(const char *)input, (char *)output});
}

brisk_status brisk_sconv2d(const brisk_conv2d_desc *desc, const float *weights, const float *bias,
                           const float *input, float *output) {
    return convolve(__func__, TYPE_S, desc, weights, bias,
                    (conv_operands){(const char *)input, (char *)output});
}

brisk_status brisk_dconv2d(const brisk_conv2d_desc *desc, const double *weights, const double *bias,
                           const double *input, double *output) {
    return convolve(__func__, TYPE_D, desc, weights, bias,
                    (conv_operands){(const char *)input, (char *)output});
}

brisk_status brisk_conv2d_output_shape(const brisk_conv2d_desc *desc, int64_t *height, int64_t *width) {
    conv_request request = {0};
    if (!height || !width)
        return brisk_fail(BRISK_BAD_ARGUMENT, "%s is NULL", height ? "width" : "height");
    const brisk_status status = brisk_read_conv_desc(&request, TYPE_D, desc);
    *height = status == BRISK_OK ? request.problem.y.outputs : 0;
    *width = status == BRISK_OK ? request.problem.x.outputs : 0;
    return status;
}

brisk_conv_algorithm brisk_conv_plan_algorithm(const brisk_conv_plan *plan) {
    return plan ? plan->algorithm : BRISK_CONV_AUTO;
}

const char *brisk_conv_algorithm_string(brisk_conv_algorithm algorithm) {
    return (size_t)algorithm < COUNT_OF(brisk_conv_algorithm_names) ? brisk_conv_algorithm_names[algorithm]
                                                                    : "unknown algorithm";
}

size_t brisk_conv_plan_scratch_size(const brisk_conv_plan *plan) {
    return plan ? (size_t)plan->scratch_bytes : 0;
}

size_t brisk_conv_plan_print(const brisk_conv_plan *plan, char *text, size_t size) {
    text_builder builder = {.size = text ? size : 0};
    builder.start = text;
    if (plan)
        brisk_conv_describe(&builder, plan);
    else
        append(&builder, "no plan\n");
    return builder.length;
}

void brisk_conv_plan_destroy(brisk_conv_plan *plan) {
    if (plan)
        brisk_conv_release(plan);
    free(plan);
}
