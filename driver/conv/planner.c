#include "driver/conv/planner.h"

#include "driver/conv/choice.h"
#include "driver/conv/measure.h"
#include "driver/conv/remember.h"
#include "driver/runtime/error.h"
#include "driver/threads/threads.h"

/* The threads that a problem can repay, up to `most` unless that is 0. */
static int threads_for(const conv_problem *p, int most) {
    /* In multiply-adds: some tens of microseconds, and what moving one element is worth. */
    enum { WORK_PER_THREAD = 1 << 20, MOVE_WORK = 16 };
    const ptrdiff_t work =
        capped_product(output_bytes(p) / bytes_of(p->type), p->channels * taps_of(p) + MOVE_WORK);
    const int threads = most == 1 ? 1 : brisk_threads_for(work, WORK_PER_THREAD);
    return most > 0 && most < threads ? most : threads;
}

brisk_status brisk_conv_make(brisk_conv_plan *plan, conv_request *request, brisk_effort effort) {
    brisk_conv_examine_weights(request);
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
    plan->algorithm = request->algorithm == BRISK_CONV_AUTO
                          ? brisk_conv_algorithm_of(&request->problem, choice.method)
                          : request->algorithm;
    if (!brisk_conv_prepare(plan, request))
        return brisk_fail(BRISK_NO_MEMORY, "no memory for the %td bytes of prepared weights",
                          plan->table_bytes);
    return BRISK_OK;
}
