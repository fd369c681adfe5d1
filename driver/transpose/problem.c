#include "driver/transpose/problem.h"

void brisk_transpose_add_axis(transpose_problem *p, axis x) {
    if (x.extent == 1)
        return;
    int at = p->rank++;
    for (; at > 0 && p->axes[at - 1].b_step > x.b_step; at--)
        p->axes[at] = p->axes[at - 1];
    p->axes[at] = x;
}

void brisk_transpose_fuse(transpose_problem *p) {
    int kept = 0;
    for (int i = 1; i < p->rank; i++) {
        axis *last = &p->axes[kept];
        const axis *x = &p->axes[i];
        if (x->a_step == last->a_step * last->extent && x->b_step == last->b_step * last->extent)
            last->extent *= x->extent;
        else
            p->axes[++kept] = *x;
    }
    p->rank = p->rank ? kept + 1 : 0;
}

ptrdiff_t brisk_transpose_bytes(const transpose_problem *p) {
    ptrdiff_t bytes = bytes_of(p->type);
    for (int i = 0; i < p->rank; i++)
        bytes *= p->axes[i].extent;
    return bytes;
}

static ptrdiff_t step_of(const axis *x, bool of_b) { return of_b ? x->b_step : x->a_step; }

/* The span of the axes whose steps are not multiples of `period`. With a period of 0, of them all. */
static ptrdiff_t span_within(const transpose_problem *p, bool of_b, ptrdiff_t period) {
    ptrdiff_t span = bytes_of(p->type);
    for (const axis *x = p->axes; x < p->axes + p->rank; x++)
        if (period == 0 || step_of(x, of_b) % period != 0)
            span += (x->extent - 1) * step_of(x, of_b);
    return span;
}

ptrdiff_t brisk_transpose_span(const transpose_problem *p, bool of_b) { return span_within(p, of_b, 0); }

bool brisk_transpose_output_is_apart(const transpose_problem *p) {
    ptrdiff_t span = bytes_of(p->type);
    for (const axis *x = p->axes; x < p->axes + p->rank; x++) {
        if (x->b_step < span)
            return false;
        span += (x->extent - 1) * x->b_step;
    }
    return true;
}

/* Blocks of one tensor that are apart along some axis take different parts of each step of the next. */
bool brisk_transpose_may_overlap(const transpose_problem *p, const char *a, const char *b) {
    const ptrdiff_t distance = (ptrdiff_t)((uintptr_t)b - (uintptr_t)a);
    if (distance >= brisk_transpose_span(p, false) || -distance >= brisk_transpose_span(p, true))
        return false;
    for (int i = 0; i < 2 * p->rank; i++) {
        const ptrdiff_t period = step_of(&p->axes[i / 2], i % 2);
        const ptrdiff_t b_start = period ? (distance % period + period) % period : 0;
        if (b_start >= span_within(p, false, period) && b_start + span_within(p, true, period) <= period)
            return false;
    }
    return true;
}
