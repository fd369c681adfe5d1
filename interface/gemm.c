/* cblas_?gemm and ?gemm_. Each tries the short path for a small, valid call, and else takes the general one.
 */
#include "interface/gemm_call.h"

#define CBLAS_PARAMETERS                                                                                     \
    int layout, int trans_a, int trans_b, blas_word m, blas_word n, blas_word k, cblas_scalar alpha,         \
        const void *a, blas_word lda, const void *b, blas_word ldb, cblas_scalar beta, void *c,              \
        blas_word ldc
#define CBLAS_ARGUMENTS layout, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc
#define FORTRAN_PARAMETERS                                                                                   \
    const char *trans_a, const char *trans_b, const void *m, const void *n, const void *k,                   \
        const void *alpha, const void *a, const void *lda, const void *b, const void *ldb, const void *beta, \
        void *c, const void *ldc
#define FORTRAN_ARGUMENTS trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc

EXPORT void CBLAS(gemm)(CBLAS_PARAMETERS);
/* Fortran also passes the lengths of the two strings. C callers often leave them out, so they are not read.
 */
EXPORT void FORTRAN(gemm)(FORTRAN_PARAMETERS);

INLINE gemm_call fortran_call(bool is_wide, FORTRAN_PARAMETERS) {
    return (gemm_call){CBLAS_COL_MAJOR,
                       op_of_letter(*trans_a),
                       op_of_letter(*trans_b),
                       integer_at(m, 0, is_wide),
                       integer_at(n, 0, is_wide),
                       integer_at(k, 0, is_wide),
                       alpha,
                       a,
                       integer_at(lda, 0, is_wide),
                       b,
                       integer_at(ldb, 0, is_wide),
                       beta,
                       c,
                       integer_at(ldc, 0, is_wide)};
}

static route_id run_any(const gemm_call *g, forwarding *forward) {
    const int bad = first_bad_argument(g);
    if (bad != ARGUMENTS_OK) {
        brisk_bad_argument(forward->caller, QUOTE(BRISK_LETTER) "gemm", bad);
        return ROUTE_INVALID;
    }
    if (has_no_output(g))
        return ROUTE_TRIVIAL;
    const gemm_problem p = describe_problem(g);
    if (!has_no_product(&p))
        return brisk_gemm(ELEMENT_TYPE, &p, forward);
    scale_output(&p, p.c);
    return ROUTE_TRIVIAL;
}

static NOINLINE void cblas_general(CBLAS_PARAMETERS, const void *caller) {
    const bool is_wide = has_wide_integers(caller);
    const gemm_call g = as_column_major(CBLAS_CALL(is_wide));
    const int64_t start = trace_start();
    forwarding forward = {caller, ROUTINE_CBLAS_GEMM + ELEMENT_TYPE, NULL};
    const route_id route = run_any(&g, &forward);
    if (route == ROUTE_FALLBACK)
        ((void (*)(CBLAS_PARAMETERS))forward.function)(CBLAS_ARGUMENTS);
    trace_gemm(brisk_routine_names[forward.routine], &g, 1, route, start);
}

static NOINLINE void fortran_general(FORTRAN_PARAMETERS, const void *caller) {
    const gemm_call g = fortran_call(has_wide_integers(caller), FORTRAN_ARGUMENTS);
    const int64_t start = trace_start();
    forwarding forward = {caller, ROUTINE_FORTRAN_GEMM + ELEMENT_TYPE, NULL};
    const route_id route = run_any(&g, &forward);
    if (route == ROUTE_FALLBACK)
        ((void (*)(FORTRAN_PARAMETERS, size_t, size_t))forward.function)(FORTRAN_ARGUMENTS, 1, 1);
    trace_gemm(brisk_routine_names[forward.routine], &g, 1, route, start);
}

/* Inlined with constant transpositions, so that each check is one comparison. */
INLINE bool ran_small_as(gemm_call g, bool turns_a, bool turns_b) {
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

/* The short path. Returns false, having done nothing, if the call needs the general one. */
INLINE bool ran_small(gemm_call g) {
    if (!LIKELY(gemm_is_small(ELEMENT_TYPE, g.m, g.n, g.k)))
        return false;
    if (LIKELY(g.op_a == OP_NONE && g.op_b == OP_NONE))
        return ran_small_as(g, false, false);
    if (!LIKELY((g.op_a | g.op_b) < OP_INVALID))
        return false;
    if (transposes(g.op_a))
        return transposes(g.op_b) ? ran_small_as(g, true, true) : ran_small_as(g, true, false);
    return transposes(g.op_b) ? ran_small_as(g, false, true) : ran_small_as(g, false, false);
}

void CBLAS(gemm)(CBLAS_PARAMETERS) {
    /* One copy of the short path for each layout costs less than swapping the arguments. */
    if (LIKELY(brisk_caller_is_plain(RETURN_ADDRESS))) {
        if (layout == CBLAS_ROW_MAJOR ? ran_small(transposed(CBLAS_CALL(false)))
                                      : layout == CBLAS_COL_MAJOR && ran_small(CBLAS_CALL(false)))
            return;
    }
    cblas_general(CBLAS_ARGUMENTS, RETURN_ADDRESS);
}

void FORTRAN(gemm)(FORTRAN_PARAMETERS) {
    if (!LIKELY(brisk_caller_is_plain(RETURN_ADDRESS) && ran_small(fortran_call(false, FORTRAN_ARGUMENTS))))
        fortran_general(FORTRAN_ARGUMENTS, RETURN_ADDRESS);
}
