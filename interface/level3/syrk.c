/* One triangle of C = alpha op(A) op(A)' + beta C */
/* Built for: real types. */
#include "driver/level3/level3.h"

#define ROUTINE syrk
#define IS_LARGE(g) (!is_direct_triangle(ELEMENT_TYPE, (g)->n, (g)->k))
#define NAMES (BLAS_NAMES | WITH_WHEELS_CBLAS)
#define FLOPS (n * n * k)
// clang-format off
#define ARGUMENTS(X) \
    X(CBLAS_LAYOUT, layout) X(UPLO, uplo) X(OP, trans) X(SIZE, n) X(SIZE, k) X(SCALAR, alpha) \
    X(INPUT, a, transposes(trans) ? k : n, transposes(trans) ? n : k) X(LEADING, lda, a) X(BETA, beta) \
    X(UPDATED, c, n, n, part_of_flags(uplo, DIAG_STORED)) X(LEADING, ldc, c)
// clang-format on
#include "interface/entry/call.h"

INLINE call as_column_major(call g) {
    if (g.layout == ROW_MAJOR) {
        g.uplo = opposite(g.uplo);
        g.trans = opposite(g.trans);
    }
    return g;
}

INLINE void describe_terms(gemm_terms *t, const call *g) {
    const ptrdiff_t line = g->lda * ELEMENT_BYTES;
    t->k = g->k;
    t->a_down = t->b_across = transposes(g->trans) ? line : ELEMENT_BYTES;
    t->a_across = t->b_down = transposes(g->trans) ? ELEMENT_BYTES : line;
    t->c_across = g->ldc * ELEMENT_BYTES;
    read_scalar(&t->alpha, g->alpha);
    read_scalar(&t->beta, g->beta);
}

INLINE bool ran_small(const call *g) {
    gemm_terms t;
    if (!LIKELY(is_small_call(ELEMENT_TYPE, g->n, g->k) && !is_zero_at(g->alpha)))
        return false;
    describe_terms(&t, g);
    brisk_active_kernels->of[ELEMENT_TYPE].syrk(&t, g->a, g->c, g->n, g->uplo == UPLO_LOWER);
    return true;
}

INLINE route_id run(const call *g, call_site *site) {
    const bool is_lower = g->uplo == UPLO_LOWER;
    gemm_problem p = {.m = g->n, .n = g->n, .a = g->a, .b = g->a, .c = g->c};
    describe_terms(&p.terms, g);
    if (g->n > 0 && g->k > 0 && !is_zero_at(g->alpha))
        return brisk_syrk(ELEMENT_TYPE, &p, is_lower, site);
    for (ptrdiff_t j = 0; j < g->n; j++)
        scale_columns(ELEMENT_TYPE, g->beta, g->c + (j * g->ldc + (is_lower ? j : 0)) * ELEMENT_BYTES,
                      is_lower ? g->n - j : j + 1, 1, p.terms.c_across);
    return ROUTE_TRIVIAL;
}

INLINE verdict judge(const call *g, const evidence *all) {
    const evidence a = transposed_if(transposes(g->trans), all[AT_a]);
    return brisk_judge_product(g->alpha, a, transposed_if(true, a), g->beta, all[AT_c]);
}

#include "interface/entry/entries.h"
