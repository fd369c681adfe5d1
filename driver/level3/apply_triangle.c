/* trsm and trmm. Halving the triangle leaves a product beside the two halves. */
#include "driver/level3/level3.h"
#include "driver/threads/threads.h"

/* The elements from `done` on become beta times themselves, plus alpha times what the first `done`
   contribute. A product takes only positive steps, so a triangle that is walked backwards gives its blocks by
   the far corner. */
static void add_earlier(element_type type, const triangle_problem *p, ptrdiff_t done, scalar alpha,
                        scalar beta) {
    const triangle *t = &p->t;
    const ptrdiff_t rest = t->size - done, sign = p->step < 0 ? -1 : 1;
    const ptrdiff_t earlier = sign < 0 ? done - 1 : 0, later = sign < 0 ? t->size - 1 : done;
    const ptrdiff_t down = sign * t->down, across = sign * t->across, step = sign * p->step;
    const char *const block = t->first + later * t->down + earlier * t->across;
    const char *const x = p->x + earlier * p->step;
    char *const out = p->x + later * p->step;
    const ptrdiff_t next = p->next_vector;
    if (step == bytes_of(type)) { /* the vectors are the columns of T X */
        const gemm_terms terms = {
            done, down, across, step, next, next, alpha, beta, t->conjugates ? CONJUGATE_A : 0};
        brisk_gemm(type, &(gemm_problem){terms, rest, p->vectors, block, x, out}, NULL);
    } else { /* they are the rows of X' T' */
        const gemm_terms terms = {
            done, next, step, across, down, step, alpha, beta, t->conjugates ? CONJUGATE_B : 0};
        brisk_gemm(type, &(gemm_problem){terms, p->vectors, rest, x, block, out}, NULL);
    }
}

static ptrdiff_t work_of(const triangle_problem *p) {
    return capped_product(capped_product(p->t.size, p->t.size) / 2, p->vectors);
}

typedef struct {
    element_type type;
    const triangle_problem *whole;
    int parts;
} division;

static void apply_to_part(const void *context, ptrdiff_t index) {
    const division *d = context;
    const ptrdiff_t groups = d->whole->vectors / TRIANGLE_MANY_VECTORS;
    const ptrdiff_t first = groups * index / d->parts * TRIANGLE_MANY_VECTORS,
                    end = groups * (index + 1) / d->parts * TRIANGLE_MANY_VECTORS;
    triangle_problem part = *d->whole;
    part.x += first * part.next_vector;
    part.vectors = (index + 1 == d->parts ? part.vectors : end) - first;
    run_triangle_kernel(d->type, &part);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static void by_halves(element_type type, const triangle_problem *p) {
    enum { STEP = 48 }; /* whole tiles of every shape */
    if (p->t.size <= TRIANGLE_MOST_SIZE) {
        const int parts = (int)smaller(brisk_threads_for_work(type, work_of(p)),
                                       larger(p->vectors / TRIANGLE_MANY_VECTORS, 1));
        brisk_parallel_for(parts, parts, apply_to_part, &(division){type, p, parts});
        return;
    }
    const ptrdiff_t half = p->t.size - (p->t.size / 2 + STEP / 2) / STEP * STEP;
    triangle_problem first = *p, second = *p;
    first.t.size = half;
    second.t.first += half * (p->t.down + p->t.across);
    second.t.size -= half;
    second.x += half * p->step;
    if (p->solves) {
        second.t.alpha = one_of(type);
        by_halves(type, &first);
        add_earlier(type, p, half, real_scalar(type, -1), p->t.alpha);
        by_halves(type, &second);
    } else {
        by_halves(type, &second);
        add_earlier(type, p, half, p->t.alpha, one_of(type));
        by_halves(type, &first);
    }
}

route_id brisk_apply_triangle(element_type type, const triangle_problem *p, call_site *site) {
    if (is_direct_triangle(type, p->t.size, p->vectors)) {
        if (brisk_forwards(site, BEATS_ALL))
            return ROUTE_FALLBACK;
        run_triangle_kernel(type, p);
        return ROUTE_DIRECT;
    }
    const ptrdiff_t work = work_of(p);
    if (forwards_large(site, &(large_call){p->solves ? TUNED_TRSM : TUNED_TRMM, type, work,
                                           brisk_threads_for_work(type, work), BEATS_OPENBLAS}))
        return ROUTE_FALLBACK;
    by_halves(type, p);
    return ROUTE_BLOCKED;
}
