#include "driver/level3/level3.h"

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
        brisk_active_kernels->of[type].trsm(&p->t, p->x, p->step, p->next_system, p->systems);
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

route_id brisk_trsm(element_type type, const trsm_problem *p, call_site *site) {
    const bool is_direct = is_direct_triangle(type, p->t.size, p->systems);
    if (brisk_forwards(site, is_direct ? BEATS_ALL : BEATS_PLAIN))
        return ROUTE_FALLBACK;
    trsm_by_halves(type, p);
    return is_direct ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
