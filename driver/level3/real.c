/* The routes of gemv, syrk and trsm. Small calls go to one kernel. Larger ones are the fallback's if it is a
   good one, and else are cut into small ones and products. */
#include "driver/level3/real.h"

#include "driver/provider/caller.h"

static bool is_forwarded(bool is_direct, forwarding *forward) {
    const route_id forced = brisk_settings()->route;
    if (forced != ROUTE_FALLBACK && (forced != ROUTE_AUTO || is_direct))
        return false;
    const blas_library *library = brisk_fallback_for(forward, true);
    if (library && (library->grade != GRADE_PLAIN || forced == ROUTE_FALLBACK))
        forward->function = library->routines[forward->routine];
    return forward->function;
}

route_id brisk_gemv(element_type type, const gemm_problem *p, forwarding *forward) {
    /* The processor's prefetcher follows about so many columns at once. */
    enum { STREAMS = 16 };
    const bool is_direct = is_direct_call(type, p->m, p->terms.k);
    if (is_forwarded(is_direct, forward))
        return ROUTE_FALLBACK;
    const bool streams = p->terms.a_down == bytes_of(type) && p->m > TRIANGLE_MOST_SIZE;
    const ptrdiff_t depth = is_direct ? p->terms.k : streams ? STREAMS : GEMV_LONGEST_SUM;
    gemm_terms piece = p->terms;
    for (ptrdiff_t l = 0; l < p->terms.k; l += depth, piece.beta = one_of(type)) {
        piece.k = smaller(depth, p->terms.k - l);
        real_kernels_of(type)->gemv(&piece, p->a + l * piece.a_across, p->b + l * piece.b_down, p->c, p->m);
    }
    return is_direct ? ROUTE_DIRECT : ROUTE_BLOCKED;
}

/* Halves the triangle, which leaves a rectangle beside the two halves. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static void syrk_by_halves(element_type type, const gemm_problem *p, bool is_lower) {
    /* A deeper piece of k passes over C less often, but every strip of C reads it again, from L2. */
    enum { CACHED_DEPTH = 256 };
    const gemm_terms *t = &p->terms;
    if (p->n <= TRIANGLE_MOST_SIZE) {
        gemm_terms piece = *t;
        for (ptrdiff_t l = 0; l < t->k; l += CACHED_DEPTH, piece.beta = one_of(type)) {
            piece.k = smaller(CACHED_DEPTH, t->k - l);
            real_kernels_of(type)->syrk(&piece, p->a + l * t->a_across, p->c, p->n, is_lower);
        }
        return;
    }
    const ptrdiff_t half = round_up(p->n / 2, TRIANGLE_MOST_SIZE / 2), rest = p->n - half;
    const char *const second = p->a + half * t->a_down;
    char *const below = p->c + half * bytes_of(type), *const beside = p->c + half * t->c_across;
    syrk_by_halves(type, &(gemm_problem){*t, half, half, p->a, p->a, p->c}, is_lower);
    brisk_gemm(type,
               is_lower ? &(gemm_problem){*t, rest, half, second, p->a, below}
                        : &(gemm_problem){*t, half, rest, p->a, second, beside},
               NULL);
    syrk_by_halves(type, &(gemm_problem){*t, rest, rest, second, second, below + half * t->c_across},
                   is_lower);
}

route_id brisk_syrk(element_type type, const gemm_problem *p, bool is_lower, forwarding *forward) {
    const bool is_direct = p->n <= TRIANGLE_MOST_SIZE && is_direct_call(type, p->n, p->terms.k);
    if (is_forwarded(is_direct, forward))
        return ROUTE_FALLBACK;
    syrk_by_halves(type, p, is_lower);
    return is_direct ? ROUTE_DIRECT : ROUTE_BLOCKED;
}

/* The unknowns from `done` on become alpha times themselves, less what the first `done` contribute. A product
   takes only positive steps, so a triangle that is walked backwards gives its blocks by the far corner. */
static void subtract_solved(element_type type, const trsm_problem *p, ptrdiff_t done) {
    const triangle *t = &p->t;
    const ptrdiff_t rest = t->size - done, sign = p->step < 0 ? -1 : 1;
    const ptrdiff_t solved = sign < 0 ? done - 1 : 0, unsolved = sign < 0 ? t->size - 1 : done;
    const ptrdiff_t down = sign * t->down, across = sign * t->across, step = sign * p->step;
    const char *const block = t->first + unsolved * t->down + solved * t->across;
    const char *const x = p->x + solved * p->step;
    char *const out = p->x + unsolved * p->step;
    const ptrdiff_t next = p->next_system;
    const scalar minus_one = type == TYPE_S ? (scalar){.s = {-1}} : (scalar){.d = {-1}};
    if (step == bytes_of(type)) { /* the systems are the columns of T X */
        const gemm_terms terms = {done, down, across, step, next, next, minus_one, t->alpha, 0};
        brisk_gemm(type, &(gemm_problem){terms, rest, p->systems, block, x, out}, NULL);
    } else { /* they are the rows of X' T' */
        const gemm_terms terms = {done, next, step, across, down, step, minus_one, t->alpha, 0};
        brisk_gemm(type, &(gemm_problem){terms, p->systems, rest, x, block, out}, NULL);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static void trsm_by_halves(element_type type, const trsm_problem *p) {
    if (p->t.size <= TRIANGLE_MOST_SIZE) {
        real_kernels_of(type)->trsm(&p->t, p->x, p->step, p->next_system, p->systems);
        return;
    }
    const ptrdiff_t half = round_up(p->t.size / 2, TRIANGLE_MOST_SIZE / 2);
    trsm_problem part = *p;
    part.t.size = half;
    trsm_by_halves(type, &part);
    subtract_solved(type, p, half);
    part.t.first += half * (p->t.down + p->t.across);
    part.t.size = p->t.size - half;
    part.t.alpha = one_of(type);
    part.x += half * p->step;
    trsm_by_halves(type, &part);
}

route_id brisk_trsm(element_type type, const trsm_problem *p, forwarding *forward) {
    const bool is_direct = p->t.size <= TRIANGLE_MOST_SIZE && is_direct_call(type, p->t.size, p->systems);
    if (is_forwarded(is_direct, forward))
        return ROUTE_FALLBACK;
    trsm_by_halves(type, p);
    return is_direct ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
