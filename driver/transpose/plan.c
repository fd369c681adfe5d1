/* Chooses the schedules of a plan, and describes them. */
#include "driver/transpose/plan.h"

#include "driver/runtime/error.h"
#include "driver/transpose/transpose.h"

enum { MEASURED_CANDIDATES = 12 };

static search_limit limit_of(const brisk_transpose_desc *desc, brisk_effort effort) {
    const int64_t second = 1000000000;
    const double longest = 1e6;
    search_limit limit = effort == BRISK_PATIENT ? (search_limit){MAX_CANDIDATES, 20 * second}
                                                 : (search_limit){MEASURED_CANDIDATES, 2 * second};
    if (desc->max_candidates > 0)
        limit.candidates = desc->max_candidates;
    if (desc->time_limit > 0)
        limit.nanoseconds =
            (int64_t)((desc->time_limit < longest ? desc->time_limit : longest) * (double)second);
    return limit;
}

/* A search under the caller's own limits counts for what it covered, so as not to stop a fuller one. */
static brisk_effort effort_spent(const brisk_transpose_desc *desc, brisk_effort asked, int timed) {
    if ((desc->max_candidates == 0 && desc->time_limit == 0) || timed == MAX_CANDIDATES)
        return asked;
    return timed >= MEASURED_CANDIDATES ? BRISK_MEASURE : BRISK_ESTIMATE;
}

brisk_status brisk_transpose_make_schedules(brisk_transpose_plan *plan, const brisk_transpose_desc *desc,
                                            brisk_effort effort) {
    plan->threads = brisk_transpose_threads(brisk_transpose_bytes(&plan->problem), desc->threads);
    brisk_transpose_shape(&plan->schedules[0].shape, &plan->problem);
    plan->schedules[1].shape = plan->schedules[0].shape;
    for (int accumulates = 0; accumulates <= 1; accumulates++) {
        transpose_schedule *schedule = &plan->schedules[accumulates];
        const transpose_case c = {&plan->problem, &schedule->shape, accumulates, plan->threads};
        transpose_choice choice;
        const int known = brisk_transpose_recall(&c, &choice);
        if (known == NOT_KNOWN)
            brisk_transpose_rank(&c, &choice, 1);
        plan->origins[accumulates].source = known == NOT_KNOWN ? FROM_MODEL : FROM_WISDOM;
        if (effort != BRISK_ESTIMATE && known < (int)effort && accumulates == (desc->accumulate != 0)) {
            plan->origins[accumulates].source = FROM_TIMING;
            plan->origins[accumulates].timed = brisk_transpose_measure(&c, limit_of(desc, effort), &choice);
            if (plan->origins[accumulates].timed == 0)
                return brisk_fail(BRISK_NO_MEMORY,
                                  "no memory for tensors to measure on; BRISK_ESTIMATE needs none");
            const brisk_effort spent = effort_spent(desc, effort, plan->origins[accumulates].timed);
            if ((int)spent >= known)
                brisk_transpose_remember(&c, choice, spent);
        }
        brisk_transpose_schedule(schedule, choice, accumulates);
    }
    return BRISK_OK;
}

static void describe_axes(text_builder *text, const char *name, const axis *axes, int count,
                          ptrdiff_t element) {
    append(text, "  %s:", name);
    for (const axis *x = axes; x < axes + count; x++)
        append(text, " %td (strides %td, %td)", x->extent, x->a_step / element, x->b_step / element);
    append(text, count ? "\n" : " none\n");
}

void brisk_transpose_describe(text_builder *text, const brisk_transpose_plan *plan) {
    static const char *const kinds[] = {
        [JOB_LISTED] = "tiles", [JOB_CHANNELS] = "channels", [JOB_RUNS] = "runs", [JOB_STACK] = "stacks"};
    static const char *const sources[] = {
        [FROM_MODEL] = "estimated", [FROM_WISDOM] = "from wisdom", [FROM_TIMING] = "measured"};
    const transpose_shape *shape = &plan->schedules[0].shape;
    const ptrdiff_t element = bytes_of(plan->problem.type);
    append(text, "%ctranspose%s", letter_of_type(plan->problem.type), plan->conjugates ? ", conjugated" : "");
    if (plan->is_empty) {
        append(text, ": nothing to do\n");
        return;
    }
    append(text, ": %td bytes by %s, cell=%td threads=%d isa=%s\n", shape->bytes, kinds[shape->kind],
           shape->cell_bytes / element, plan->threads, brisk_active_kernels->name);
    describe_axes(text, "along B", shape->rows.axes, shape->rows.count, element);
    describe_axes(text, "along A", shape->cols.axes, shape->cols.count, element);
    describe_axes(text, "outer", shape->outer, shape->outer_count, element);
    for (int i = 0; i < 2; i++) {
        const transpose_schedule *s = &plan->schedules[i];
        append(text, "  beta %s 0, %s", i ? "!=" : "=", sources[plan->origins[i].source]);
        if (plan->origins[i].source == FROM_TIMING)
            append(text, " among %d", plan->origins[i].timed);
        append(text, ": %td jobs of %td x %td,", s->jobs, s->job_rows, s->job_cols);
        brisk_transpose_print_choice(text, s->choice);
        append(text, "\n");
    }
}
