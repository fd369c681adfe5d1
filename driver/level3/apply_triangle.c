/* trsm and trmm. Halving the triangle leaves a product beside the two halves. Threads each take some of the
   vectors, if those are many, and else share the products. */
#include "driver/gemm/routes.h"
#include "driver/level3/level3.h"
#include "driver/threads/threads.h"

/* So many vectors repay packing the triangle, and are enough for two threads. */
enum { MANY_VECTORS = 96 };

/* The product by which the first `done` elements add to the others. A product takes only positive steps, so a
   triangle that is walked backwards gives its blocks by the far corner. */
static gemm_problem product_beside(element_type type, const triangle_problem *p, ptrdiff_t done) {
    const triangle *t = &p->t;
    const ptrdiff_t rest = t->size - done, sign = p->step < 0 ? -1 : 1;
    const ptrdiff_t earlier = sign < 0 ? done - 1 : 0, later = sign < 0 ? t->size - 1 : done;
    const ptrdiff_t down = sign * t->down, across = sign * t->across, step = sign * p->step,
                    next = p->next_vector;
    const char *const block = t->first + later * t->down + earlier * t->across, *const x =
                                                                                    p->x + earlier * p->step;
    char *const out = p->x + later * p->step;
    const scalar alpha = p->solves ? real_scalar(type, -1) : t->alpha,
                 beta = p->solves ? t->alpha : one_of(type);
    if (step == bytes_of(type)) /* the vectors are the columns of T X */
        return (gemm_problem){
            {done, down, across, step, next, next, alpha, beta, t->conjugates ? CONJUGATE_A : 0},
            rest,
            p->vectors,
            block,
            x,
            out};
    /* They are the rows of X' T'. */
    return (gemm_problem){
        {done, next, step, across, down, step, alpha, beta, t->conjugates ? CONJUGATE_B : 0},
        p->vectors,
        rest,
        x,
        block,
        out};
}

/* The packed route gives a vector the same bits among any others. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static void by_halves(element_type type, const triangle_problem *p, bool packs) {
    enum { STEP = 48 }; /* whole tiles of every shape */
    if (p->t.size <= TRIANGLE_MOST_SIZE) {
        run_triangle_kernel(type, p);
        return;
    }
    const ptrdiff_t half = p->t.size - (p->t.size / 2 + STEP / 2) / STEP * STEP;
    const gemm_problem product = product_beside(type, p, half);
    triangle_problem first = *p, second = *p;
    first.t.size = half;
    second.t.first += half * (p->t.down + p->t.across);
    second.t.size -= half;
    second.t.alpha = p->solves ? one_of(type) : p->t.alpha;
    second.x += half * p->step;
    by_halves(type, p->solves ? &first : &second, packs);
    if (packs)
        brisk_gemm_packed(brisk_gemm_shortcuts[type].kernels, &product, 1);
    else
        brisk_gemm(type, &product, NULL);
    by_halves(type, p->solves ? &second : &first, packs);
}

typedef struct {
    element_type type;
    const triangle_problem *whole;
    ptrdiff_t parts;
} division;

/* A part starts at a whole vector of the kernels. */
static void apply_to_part(const void *context, ptrdiff_t index) {
    const division *d = context;
    enum { STEP = 16 };
    _Static_assert(MANY_VECTORS / 2 - STEP >= TRIANGLE_MANY_VECTORS, "the kernel treats every part alike");
    const ptrdiff_t all = d->whole->vectors, first = all * index / d->parts / STEP * STEP,
                    end = all * (index + 1) / d->parts / STEP * STEP;
    triangle_problem part = *d->whole;
    part.x += first * part.next_vector;
    part.vectors = (index + 1 == d->parts ? all : end) - first;
    by_halves(d->type, &part, true);
}

route_id brisk_apply_triangle(element_type type, const triangle_problem *p, call_site *site) {
    if (is_direct_triangle(type, p->t.size, p->vectors)) {
        if (brisk_forwards(site, BEATS_ALL))
            return ROUTE_FALLBACK;
        run_triangle_kernel(type, p);
        return ROUTE_DIRECT;
    }
    const ptrdiff_t work = capped_product(capped_product(p->t.size, p->t.size) / 2, p->vectors);
    /* An element takes about as long to fetch and store as so many multiply-adds. */
    enum { LEAST_TERMS = 32 };
    const int threads =
        brisk_threads_for_work(type, larger(work, capped_product(p->t.size * LEAST_TERMS, p->vectors)));
    if (forwards_large(
            site, &(large_call){p->solves ? TUNED_TRSM : TUNED_TRMM, type, work, threads, BEATS_OPENBLAS}))
        return ROUTE_FALLBACK;
    const ptrdiff_t parts = smaller(threads, p->vectors / (MANY_VECTORS / 2));
    if (p->vectors >= MANY_VECTORS)
        brisk_parallel_for(parts, threads, apply_to_part, &(division){type, p, parts});
    else
        by_halves(type, p, false);
    return ROUTE_BLOCKED;
}
