/* cblas_?syrk and ?syrk_, for the real types. */
#include "driver/level3/real.h"
#include "interface/entry/entry.h"

#define CBLAS_PARAMETERS                                                                                     \
    int layout, int uplo, int trans, blas_word n, blas_word k, real alpha, const void *a, blas_word lda,     \
        real beta, void *c, blas_word ldc
#define CBLAS_INPUTS layout, uplo, trans, n, k, alpha, a, lda, beta
#define FORTRAN_PARAMETERS                                                                                   \
    const char *uplo, const char *trans, const void *n, const void *k, const void *alpha, const void *a,     \
        const void *lda, const void *beta, void *c, const void *ldc
#define FORTRAN_INPUTS uplo, trans, n, k, alpha, a, lda, beta

EXPORT void CBLAS(syrk)(CBLAS_PARAMETERS);
EXPORT void FORTRAN(syrk)(FORTRAN_PARAMETERS);

/* The arguments as the caller gave them. */
typedef struct {
    int layout;
    unsigned uplo, op;
    ptrdiff_t n, k, lda, ldc;
    real alpha, beta;
    const char *a;
    char *c;
} syrk_call;

INLINE syrk_call cblas_call(bool is_wide, CBLAS_PARAMETERS) {
    return (syrk_call){layout,
                       flag_of_cblas(uplo, CBLAS_UPPER),
                       op_of_cblas(trans),
                       word_value(n, is_wide),
                       word_value(k, is_wide),
                       word_value(lda, is_wide),
                       word_value(ldc, is_wide),
                       alpha,
                       beta,
                       a,
                       c};
}

INLINE syrk_call fortran_call(bool is_wide, FORTRAN_PARAMETERS) {
    return (syrk_call){CBLAS_COL_MAJOR,
                       flag_of_letter(*uplo, "UL"),
                       op_of_letter(*trans),
                       integer_at(n, 0, is_wide),
                       integer_at(k, 0, is_wide),
                       integer_at(lda, 0, is_wide),
                       integer_at(ldc, 0, is_wide),
                       *(const real *)alpha,
                       *(const real *)beta,
                       a,
                       c};
}

/* Both as seen in column-major order. */
INLINE bool turns_a(const syrk_call *g) { return transposes(g->op) != (g->layout == CBLAS_ROW_MAJOR); }
INLINE bool is_lower(const syrk_call *g) { return (g->uplo == 1) != (g->layout == CBLAS_ROW_MAJOR); }

INLINE int first_bad_argument(const syrk_call *g) {
    if (!is_layout(g->layout))
        return 0;
    if (g->uplo > 1 || g->op >= OP_INVALID)
        return g->uplo > 1 ? 1 : 2;
    if (g->n < 0 || g->k < 0)
        return g->n < 0 ? 3 : 4;
    if (g->lda < larger(turns_a(g) ? g->k : g->n, 1))
        return 7;
    return g->ldc < larger(g->n, 1) ? 10 : ARGUMENTS_OK;
}

INLINE void describe_terms(gemm_terms *t, const syrk_call *g) {
    t->k = g->k;
    t->a_down = t->b_across = turns_a(g) ? g->lda * REAL_BYTES : REAL_BYTES;
    t->a_across = t->b_down = turns_a(g) ? REAL_BYTES : g->lda * REAL_BYTES;
    t->c_across = g->ldc * REAL_BYTES;
    REALS_OF(t->alpha)[0] = g->alpha;
    REALS_OF(t->beta)[0] = g->beta;
}

static void scale_triangle(const gemm_problem *p, bool lower) {
    for (ptrdiff_t j = 0; j < p->n; j++)
        brisk_gemm_shortcuts[ELEMENT_TYPE].kernels->scale(
            &p->terms, NULL, NULL, p->c + j * p->terms.c_across + (lower ? j * REAL_BYTES : 0),
            lower ? p->n - j : j + 1, 1);
}

static void run_any(const syrk_call *g, blas_call *call) {
    gemm_problem p = {.m = g->n, .n = g->n, .a = g->a, .b = g->a, .c = g->c};
    if (is_refused(call, QUOTE(BRISK_LETTER) "syrk", first_bad_argument(g)) || g->n == 0)
        return;
    describe_terms(&p.terms, g);
    if (g->k == 0 || g->alpha == 0) {
        scale_triangle(&p, is_lower(g));
        return;
    }
    call->check.product = p;
    keep_output(
        call, (output_matrix){p.c, p.n, p.n, p.terms.c_across, is_lower(g) ? LOWER_PRODUCT : UPPER_PRODUCT});
    call->outcome.route = brisk_syrk(ELEMENT_TYPE, &p, is_lower(g), &call->forward);
}

static void end_syrk(const char *routine, const syrk_call *g, blas_call *call) {
    if (end_call(call))
        brisk_trace(call->outcome, "%s %s %c%c n=%td k=%td", routine, name_of_layout(g->layout),
                    letter_of_flag(g->uplo, "UL"), letter_of_op(g->op), g->n, g->k);
}

static NOINLINE void cblas_general(CBLAS_PARAMETERS, const void *caller) {
    const syrk_call g = cblas_call(has_wide_integers(caller), CBLAS_INPUTS, c, ldc);
    blas_call call;
    begin_call(&call, ROUTINE_SYRK, false, caller);
    run_any(&g, &call);
    if (other_library_runs(&call))
        ((void (*)(CBLAS_PARAMETERS))call.forward.function)(CBLAS_INPUTS, other_output(&call, c),
                                                            other_word(&call, ldc));
    end_syrk(QUOTE(CBLAS(syrk)), &g, &call);
}

static NOINLINE void fortran_general(FORTRAN_PARAMETERS, const void *caller) {
    const bool is_wide = has_wide_integers(caller);
    const syrk_call g = fortran_call(is_wide, FORTRAN_INPUTS, c, ldc);
    blas_call call;
    begin_call(&call, ROUTINE_SYRK, true, caller);
    run_any(&g, &call);
    if (other_library_runs(&call))
        ((void (*)(FORTRAN_PARAMETERS, size_t, size_t))call.forward.function)(
            FORTRAN_INPUTS, other_output(&call, c), other_integer(&call, ldc, is_wide), 1, 1);
    end_syrk(QUOTE(FORTRAN(syrk)), &g, &call);
}

/* The short path. Returns false, having done nothing, if the call needs the general one. */
INLINE bool ran_small(syrk_call g) {
    gemm_terms t;
    if (!LIKELY(is_small_call(ELEMENT_TYPE, g.n, g.k) && first_bad_argument(&g) == ARGUMENTS_OK &&
                g.alpha != 0))
        return false;
    describe_terms(&t, &g);
    real_kernels_of(ELEMENT_TYPE)->syrk(&t, g.a, g.c, g.n, is_lower(&g));
    return true;
}

void CBLAS(syrk)(CBLAS_PARAMETERS) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) &&
                ran_small(cblas_call(IS_ALWAYS_WIDE, CBLAS_INPUTS, c, ldc))))
        cblas_general(CBLAS_INPUTS, c, ldc, RETURN_ADDRESS);
}

void FORTRAN(syrk)(FORTRAN_PARAMETERS) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) &&
                ran_small(fortran_call(IS_ALWAYS_WIDE, FORTRAN_INPUTS, c, ldc))))
        fortran_general(FORTRAN_INPUTS, c, ldc, RETURN_ADDRESS);
}
