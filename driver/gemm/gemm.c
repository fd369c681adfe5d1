/* Which route a product takes. */
#include "driver/gemm/gemm.h"
#include "driver/forwarding/tuned.h"
#include "driver/gemm/method.h"
#include "driver/gemm/routes.h"
#include "driver/threads/threads.h"

enum {
    /* An operand that is used fewer times than this, counting a complex use twice, is not worth packing. */
    SKINNY_SIZE = 40,
    /* Rows that one tile covers pass over B once, packed or not. */
    SKINNY_VECTORS = 4,
    /* Nor do four times as many repay packing a B whose rows are contiguous, unless fewer than CROWDED_LINES
       of those stay in L1. */
    UNPACKED_B_VECTORS = 16,
    CROWDED_LINES = 32,
    /* Up to this many tiles across, the wait for an A from beyond L2 counts, which only the skinny route
       hides. */
    FAR_SKINNY_TILES = 8,
};

static ptrdiff_t longest_side(const gemm_problem *p) { return larger(p->terms.k, larger(p->m, p->n)); }

static bool fits_in_cache(const gemm_kernels *kernels, const gemm_problem *p) {
    return longest_side(p) <= SMALL_SIZE || operand_bytes(kernels, p) <= CACHED_BYTES;
}

static bool is_skinny(const gemm_kernels *kernels, const gemm_problem *p) {
    const gemm_terms *t = &p->terms;
    const ptrdiff_t element = kernels->element_bytes;
    const bool would_pack_b = t->b_down != element && lines_that_stay(t->b_down) >= CROWDED_LINES;
    return smaller(p->m, p->n) < SKINNY_SIZE / kernels->parts || t->k <= GEMM_THIN ||
           vectors_for(kernels, p->m) <= (would_pack_b ? UNPACKED_B_VECTORS : SKINNY_VECTORS) ||
           (t->a_down != element && p->n <= (ptrdiff_t)FAR_SKINNY_TILES * kernels->panel_cols &&
            !fits_in_l2(kernels, p->m, t->k));
}

route_id brisk_gemm_own_route(const gemm_kernels *kernels, const gemm_problem *p) {
    const route_id forced = brisk_settings()->route;
    if (forced != ROUTE_AUTO && forced != ROUTE_FALLBACK)
        return forced;
    if (fits_in_cache(kernels, p))
        return ROUTE_DIRECT;
    return is_skinny(kernels, p) ? ROUTE_SKINNY : ROUTE_PACKED;
}

static unsigned standing_of(element_type type, const gemm_problem *p, route_id route, int threads) {
    if (route == ROUTE_DIRECT)
        return brisk_active_kernels->is_vector || gemm_is_small(type, p->m, p->n, p->terms.k) ? BEATS_ALL
                                                                                              : BEATS_PLAIN;
    const ptrdiff_t work = capped_product(capped_product(p->m, p->n), p->terms.k);
    return brisk_standing(route == ROUTE_PACKED
                              ? &(large_call){TUNED_PACKED, type, work, threads, BEATS_OPENBLAS}
                              : &(large_call){TUNED_SKINNY, type, work, threads, BEATS_ALL});
}

void brisk_gemm_run(route_id route, const gemm_kernels *kernels, const gemm_problem *p, int threads) {
    if (route == ROUTE_PACKED) {
        brisk_gemm_packed(kernels, p, threads);
    } else if (route == ROUTE_SKINNY) {
        brisk_gemm_skinny(kernels, p, threads);
    } else if (gemm_is_small(kernels->type, p->m, p->n, p->terms.k)) {
        gemm_terms t = p->terms;
        gemm_small(kernels->type, t.a_down == kernels->element_bytes, &t, p->a, p->b, p->c, p->m, p->n);
    } else {
        gemm_block *method = brisk_gemm_shortcuts[kernels->type].by_best_method;
        for (ptrdiff_t j = 0; j < p->n; j += GEMM_MAX_COLS) {
            const gemm_problem part = gemm_part(kernels, p, 0, p->m, j, GEMM_MAX_COLS);
            method(&p->terms, part.a, part.b, part.c, part.m, part.n);
        }
    }
}

route_id brisk_gemm(element_type type, const gemm_problem *p, call_site *site) {
    const gemm_kernels *kernels = brisk_gemm_shortcuts[type].kernels;
    const route_id route = brisk_gemm_own_route(kernels, p);
    const int threads =
        route == ROUTE_DIRECT ? 1 : brisk_threads_for(gemm_cycles(kernels, p), CYCLES_PER_THREAD);
    if (site && brisk_forwards(site, standing_of(type, p, route, threads)))
        return ROUTE_FALLBACK;
    brisk_gemm_run(route, kernels, p, threads);
    return route;
}
