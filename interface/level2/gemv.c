/* cblas_?gemv and ?gemv_, for the real types. */
#include "driver/level3/real.h"
#include "interface/entry/entry.h"

#define CBLAS_PARAMETERS                                                                                     \
    int layout, int trans, blas_word m, blas_word n, real alpha, const void *a, blas_word lda,               \
        const void *x, blas_word incx, real beta, void *y, blas_word incy
#define CBLAS_INPUTS layout, trans, m, n, alpha, a, lda, x, incx, beta
#define FORTRAN_PARAMETERS                                                                                   \
    const char *trans, const void *m, const void *n, const void *alpha, const void *a, const void *lda,      \
        const void *x, const void *incx, const void *beta, void *y, const void *incy
#define FORTRAN_INPUTS trans, m, n, alpha, a, lda, x, incx, beta

EXPORT void CBLAS(gemv)(CBLAS_PARAMETERS);
EXPORT void FORTRAN(gemv)(FORTRAN_PARAMETERS);

/* The arguments as the caller gave them. */
typedef struct {
    int layout;
    unsigned op;
    ptrdiff_t m, n, lda, incx, incy;
    real alpha, beta;
    const char *a, *x;
    char *y;
} gemv_call;

INLINE gemv_call cblas_call(bool is_wide, CBLAS_PARAMETERS) {
    return (gemv_call){layout,
                       op_of_cblas(trans),
                       word_value(m, is_wide),
                       word_value(n, is_wide),
                       word_value(lda, is_wide),
                       word_value(incx, is_wide),
                       word_value(incy, is_wide),
                       alpha,
                       beta,
                       a,
                       x,
                       y};
}

INLINE gemv_call fortran_call(bool is_wide, FORTRAN_PARAMETERS) {
    return (gemv_call){CBLAS_COL_MAJOR,
                       op_of_letter(*trans),
                       integer_at(m, 0, is_wide),
                       integer_at(n, 0, is_wide),
                       integer_at(lda, 0, is_wide),
                       integer_at(incx, 0, is_wide),
                       integer_at(incy, 0, is_wide),
                       *(const real *)alpha,
                       *(const real *)beta,
                       a,
                       x,
                       y};
}

INLINE int first_bad_argument(const gemv_call *g) {
    const bool swaps = g->layout == CBLAS_ROW_MAJOR;
    const ptrdiff_t rows = swaps ? g->n : g->m, cols = swaps ? g->m : g->n;
    if (!is_layout(g->layout))
        return 0;
    if (g->op >= OP_INVALID)
        return 1;
    if (rows < 0 || cols < 0)
        return rows < 0 ? 2 : 3;
    if (g->lda < larger(rows, 1))
        return 6;
    return g->incx == 0 ? 8 : g->incy == 0 ? 11 : ARGUMENTS_OK;
}

/* With a negative increment, a vector starts at its highest address. */
INLINE void describe_problem(gemm_problem *p, const gemv_call *g) {
    const bool turns = transposes(g->op), by_rows = turns != (g->layout == CBLAS_ROW_MAJOR);
    gemm_terms *t = &p->terms;
    p->m = turns ? g->n : g->m;
    p->n = 1;
    t->k = turns ? g->m : g->n;
    t->a_down = by_rows ? g->lda * REAL_BYTES : REAL_BYTES;
    t->a_across = by_rows ? REAL_BYTES : g->lda * REAL_BYTES;
    t->b_down = g->incx * REAL_BYTES;
    t->b_across = 0;
    t->c_across = g->incy * REAL_BYTES;
    REALS_OF(t->alpha)[0] = g->alpha;
    REALS_OF(t->beta)[0] = g->beta;
    p->a = g->a;
    p->b = LIKELY(g->incx > 0) || g->alpha == 0 ? g->x : g->x - (t->k - 1) * t->b_down;
    p->c = LIKELY(g->incy > 0) ? g->y : g->y - (p->m - 1) * t->c_across;
}

/* An empty A leaves y alone, whatever beta is. */
static void run_any(const gemv_call *g, blas_call *call) {
    gemm_problem p = {0};
    if (is_refused(call, QUOTE(BRISK_LETTER) "gemv", first_bad_argument(g)) || g->m == 0 || g->n == 0)
        return;
    describe_problem(&p, g);
    if (g->alpha == 0) {
        brisk_gemm_shortcuts[ELEMENT_TYPE].kernels->scale(&p.terms, NULL, NULL, p.c, 1, p.m);
        return;
    }
    const gemm_terms *t = &p.terms; /* y is a row here, so that its increment is a leading dimension */
    call->check.product =
        (gemm_problem){{t->k, 0, t->b_down, t->a_across, t->a_down, t->c_across, t->alpha, t->beta, 0},
                       1,
                       p.m,
                       p.b,
                       p.a,
                       p.c};
    keep_output(call, (output_matrix){p.c, 1, p.m, t->c_across, WHOLE_PRODUCT});
    call->outcome.route = brisk_gemv(ELEMENT_TYPE, &p, &call->forward);
}

static void end_gemv(const char *routine, const gemv_call *g, blas_call *call) {
    if (end_call(call))
        brisk_trace(call->outcome, "%s %s %c m=%td n=%td", routine, name_of_layout(g->layout),
                    letter_of_op(g->op), g->m, g->n);
}

static NOINLINE void cblas_general(CBLAS_PARAMETERS, const void *caller) {
    const gemv_call g = cblas_call(has_wide_integers(caller), CBLAS_INPUTS, y, incy);
    blas_call call;
    begin_call(&call, ROUTINE_GEMV, false, caller);
    run_any(&g, &call);
    if (other_library_runs(&call))
        ((void (*)(CBLAS_PARAMETERS))call.forward.function)(CBLAS_INPUTS, other_output(&call, y),
                                                            other_word(&call, incy));
    end_gemv(QUOTE(CBLAS(gemv)), &g, &call);
}

static NOINLINE void fortran_general(FORTRAN_PARAMETERS, const void *caller) {
    const bool is_wide = has_wide_integers(caller);
    const gemv_call g = fortran_call(is_wide, FORTRAN_INPUTS, y, incy);
    blas_call call;
    begin_call(&call, ROUTINE_GEMV, true, caller);
    run_any(&g, &call);
    if (other_library_runs(&call))
        ((void (*)(FORTRAN_PARAMETERS, size_t))call.forward.function)(FORTRAN_INPUTS, other_output(&call, y),
                                                                      other_integer(&call, incy, is_wide), 1);
    end_gemv(QUOTE(FORTRAN(gemv)), &g, &call);
}

/* The short path. Returns false, having done nothing, if the call needs the general one. */
INLINE bool ran_small(gemv_call g) {
    gemm_problem p;
    if (!LIKELY(is_direct_call(ELEMENT_TYPE, g.m, g.n) && first_bad_argument(&g) == ARGUMENTS_OK &&
                g.alpha != 0))
        return false;
    describe_problem(&p, &g);
    real_kernels_of(ELEMENT_TYPE)->gemv(&p.terms, p.a, p.b, p.c, p.m);
    return true;
}

void CBLAS(gemv)(CBLAS_PARAMETERS) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) &&
                ran_small(cblas_call(IS_ALWAYS_WIDE, CBLAS_INPUTS, y, incy))))
        cblas_general(CBLAS_INPUTS, y, incy, RETURN_ADDRESS);
}

void FORTRAN(gemv)(FORTRAN_PARAMETERS) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) &&
                ran_small(fortran_call(IS_ALWAYS_WIDE, FORTRAN_INPUTS, y, incy))))
        fortran_general(FORTRAN_INPUTS, y, incy, RETURN_ADDRESS);
}
