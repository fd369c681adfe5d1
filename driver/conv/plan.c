#include "driver/conv/plan.h"

#include "driver/conv/filters.h"
#include "driver/conv/windowed_schedule.h"
#include "driver/conv/winograd.h"
#include "driver/runtime/scratch.h"

#include <stdlib.h>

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
