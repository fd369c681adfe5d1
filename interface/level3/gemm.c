/* cblas_?gemm and ?gemm_. A small, valid call takes the short path, and any other the general one. */
#include "interface/entry/entry.h"
#include "interface/level3/gemm_call.h"

#define CBLAS_PARAMETERS                                                                                     \
    int layout, int trans_a, int trans_b, blas_word m, blas_word n, blas_word k, cblas_scalar alpha,         \
        const void *a, blas_word lda, const void *b, blas_word ldb, cblas_scalar beta, void *c,              \
        blas_word ldc
#define CBLAS_INPUTS layout, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta
#define CBLAS_ARGUMENTS CBLAS_INPUTS, c, ldc
#define FORTRAN_PARAMETERS                                                                                   \
    const char *trans_a, const char *trans_b, const void *m, const void *n, const void *k,                   \
        const void *alpha, const void *a, const void *lda, const void *b, const void *ldb, const void *beta, \
        void *c, const void *ldc
#define FORTRAN_INPUTS trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta
#define FORTRAN_ARGUMENTS FORTRAN_INPUTS, c, ldc

EXPORT void CBLAS(gemm)(CBLAS_PARAMETERS);
/* Fortran also passes the two strings' lengths. C callers often leave them out, so they are not read. */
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

static void run_any(const gemm_call *g, blas_call *call) {
    if (is_refused(call, QUOTE(BRISK_LETTER) "gemm", first_bad_argument(g)) || has_no_output(g))
        return;
    gemm_problem *p = &call->check.product;
    *p = describe_problem(g);
    if (has_no_product(p)) {
        scale_output(p, p->c);
        return;
    }
    keep_output(call, (output_matrix){p->c, p->m, p->n, p->terms.c_across, WHOLE_PRODUCT});
    call->outcome.route = brisk_gemm(ELEMENT_TYPE, p, &call->forward);
}

static NOINLINE void cblas_general(CBLAS_PARAMETERS, const void *caller) {
    const bool is_wide = has_wide_integers(caller);
    const gemm_call g = as_column_major(CBLAS_CALL(is_wide));
    blas_call call;
    begin_call(&call, ROUTINE_GEMM, false, caller);
    run_any(&g, &call);
    if (other_library_runs(&call))
        ((void (*)(CBLAS_PARAMETERS))call.forward.function)(CBLAS_INPUTS, other_output(&call, c),
                                                            other_word(&call, ldc));
    if (end_call(&call))
        trace_gemm(QUOTE(CBLAS(gemm)), &g, 1, call.outcome);
}

static NOINLINE void fortran_general(FORTRAN_PARAMETERS, const void *caller) {
    const bool is_wide = has_wide_integers(caller);
    const gemm_call g = fortran_call(is_wide, FORTRAN_ARGUMENTS);
    blas_call call;
    begin_call(&call, ROUTINE_GEMM, true, caller);
    run_any(&g, &call);
    if (other_library_runs(&call))
        ((void (*)(FORTRAN_PARAMETERS, size_t, size_t))call.forward.function)(
            FORTRAN_INPUTS, other_output(&call, c), other_integer(&call, ldc, is_wide), 1, 1);
    if (end_call(&call))
        trace_gemm(QUOTE(FORTRAN(gemm)), &g, 1, call.outcome);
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
    if (LIKELY(may_take_short_path(RETURN_ADDRESS))) {
        if (layout == CBLAS_ROW_MAJOR ? ran_small(transposed(CBLAS_CALL(IS_ALWAYS_WIDE)))
                                      : layout == CBLAS_COL_MAJOR && ran_small(CBLAS_CALL(IS_ALWAYS_WIDE)))
            return;
    }
    cblas_general(CBLAS_ARGUMENTS, RETURN_ADDRESS);
}

void FORTRAN(gemm)(FORTRAN_PARAMETERS) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) &&
                ran_small(fortran_call(IS_ALWAYS_WIDE, FORTRAN_ARGUMENTS))))
        fortran_general(FORTRAN_ARGUMENTS, RETURN_ADDRESS);
}
