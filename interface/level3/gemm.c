/* C = alpha op(A) op(B) + beta C */
#include "interface/level3/gemm_call.h"

#define ROUTINE gemm
#define NAMES (BLAS_NAMES | WITH_WHEELS_CBLAS)
#define FLOPS (2 * m * n * k)
#define TRACE_SUFFIX " count=1"
#define OWN_SHORT_PATH

/* Inlined with constant transpositions, so that each check is one comparison. */
INLINE bool ran_small_as(call g, bool turns_a, bool turns_b) {
    gemm_terms t;
    if (!LIKELY(g.lda >= (turns_a ? g.k : g.m)) || !LIKELY(g.ldb >= (turns_b ? g.n : g.k)) ||
        !LIKELY(g.ldc >= g.m))
        return false;
    describe_terms(&t, &g, turns_a, turns_b);
    if (!LIKELY(!equals(&t.alpha, 0)))
        return false;
    gemm_small(ELEMENT_TYPE, t.a_down == ELEMENT_BYTES, &t, g.a, g.b, g.c, g.m, g.n);
    return true;
}

INLINE bool ran_small_by_columns(call g) {
    if (!LIKELY(gemm_is_small(ELEMENT_TYPE, g.m, g.n, g.k)))
        return false;
    if (LIKELY(g.trans_a == OP_NONE && g.trans_b == OP_NONE))
        return ran_small_as(g, false, false);
    if (!LIKELY((g.trans_a | g.trans_b) < OP_INVALID))
        return false;
    if (transposes(g.trans_a))
        return transposes(g.trans_b) ? ran_small_as(g, true, true) : ran_small_as(g, true, false);
    return transposes(g.trans_b) ? ran_small_as(g, false, true) : ran_small_as(g, false, false);
}

/* One copy of the short path for each layout costs less than swapping the arguments. */
INLINE bool ran_small(const call *g) {
    return g->layout == ROW_MAJOR ? ran_small_by_columns(transposed(*g))
                                  : g->layout == COLUMN_MAJOR && ran_small_by_columns(*g);
}

INLINE route_id run(const call *g, call_site *site) {
    if (has_no_output(g))
        return ROUTE_TRIVIAL;
    const gemm_problem p = describe_problem(g);
    if (!has_no_product(&p))
        return brisk_gemm(ELEMENT_TYPE, &p, site);
    scale_output(&p, p.c);
    return ROUTE_TRIVIAL;
}

INLINE verdict judge(const call *g, const evidence *all) {
    return brisk_judge_product(g->alpha, transposed_if(transposes(g->trans_a), all[AT_a]),
                               transposed_if(transposes(g->trans_b), all[AT_b]), g->beta, all[AT_c]);
}

#include "interface/entry/entries.h"
