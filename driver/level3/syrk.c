#include "driver/level3/level3.h"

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
            brisk_active_kernels->of[type].syrk(&piece, p->a + l * t->a_across, p->c, p->n, is_lower);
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

route_id brisk_syrk(element_type type, const gemm_problem *p, bool is_lower, call_site *site) {
    const bool is_direct = is_direct_triangle(type, p->n, p->terms.k);
    if (brisk_forwards(site, is_direct ? BEATS_ALL : BEATS_PLAIN))
        return ROUTE_FALLBACK;
    syrk_by_halves(type, p, is_lower);
    return is_direct ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
