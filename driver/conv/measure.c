#include "driver/conv/measure.h"

#include "driver/conv/choice.h"
#include "driver/conv/plan.h"
#include "driver/runtime/report.h"
#include "driver/runtime/scratch.h"

#include <stdlib.h>
#include <string.h>

enum {
    MEASURED_CANDIDATES = 8,
    /* A challenger and the leader take turns, since a busy moment of the machine must meet both. */
    ROUNDS = 3,
    SHORTEST_TURN_NANOSECONDS = 200000,
};

/* The least time of one execution in a turn, the first of which warms the caches. 0 without memory. */
static int64_t time_turn(const brisk_conv_plan *plan, conv_operands o) {
    int64_t least = INT64_MAX;
    if (!brisk_conv_run(plan, o))
        return 0;
    for (int64_t start = brisk_nanoseconds(), end = start + SHORTEST_TURN_NANOSECONDS; start < end;) {
        brisk_conv_run(plan, o);
        const int64_t now = brisk_nanoseconds();
        least = now - start < least ? now - start : least;
        start = now;
    }
    return least;
}

static bool is_faster(const brisk_conv_plan *challenger, const brisk_conv_plan *leader, conv_operands o) {
    int64_t least[2] = {INT64_MAX, INT64_MAX};
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        const int64_t time = time_turn(turn % 2 ? leader : challenger, o);
        if (time == 0)
            return false;
        least[turn % 2] = time < least[turn % 2] ? time : least[turn % 2];
        if (turn % 2 && least[0] > 2 * least[1])
            break;
    }
    return least[0] < least[1];
}

static bool search(const conv_request *r, int threads, brisk_effort effort, conv_operands o,
                   conv_choice *fastest) {
    const int64_t second = 1000000000,
                  deadline = brisk_nanoseconds() + (effort == BRISK_PATIENT ? 20 : 2) * second;
    conv_choice choices[MOST_CONV_CANDIDATES];
    const int count = brisk_conv_rank(r, threads, choices,
                                      effort == BRISK_PATIENT ? MOST_CONV_CANDIDATES : MEASURED_CANDIDATES);
    brisk_conv_plan leader, challenger;
    brisk_conv_schedule(&leader, &r->problem, *fastest, threads);
    const bool has_memory = brisk_conv_prepare(&leader, r) && brisk_conv_run(&leader, o);
    for (int i = 0; has_memory && i < count && brisk_nanoseconds() < deadline; i++) {
        const conv_choice c = choices[i], best = leader.choice;
        if (c.method == best.method && c.pixels == best.pixels && c.filters == best.filters &&
            c.shares == best.shares)
            continue;
        brisk_conv_schedule(&challenger, &r->problem, c, threads);
        if (brisk_conv_prepare(&challenger, r) && is_faster(&challenger, &leader, o)) {
            brisk_conv_release(&leader);
            leader = challenger;
        } else {
            brisk_conv_release(&challenger);
        }
    }
    *fastest = leader.choice;
    brisk_conv_release(&leader);
    return has_memory;
}

bool brisk_conv_measure(const conv_request *request, int threads, brisk_effort effort, conv_choice *fastest) {
    const ptrdiff_t bytes = input_bytes(&request->problem);
    char *const in = brisk_allocate_large(bytes);
    char *const out = brisk_allocate_large(output_bytes(&request->problem));
    if (in && out) /* an ordinary number in either precision */
        memset(in, 0x3f, (size_t)bytes);
    const bool has_memory = in && out && search(request, threads, effort, (conv_operands){in, out}, fastest);
    free(in);
    free(out);
    return has_memory;
}
