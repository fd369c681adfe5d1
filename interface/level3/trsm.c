/* cblas_?trsm and ?trsm_, for the real types. Every side, triangle and transposition becomes one kind of
   problem: lower triangular systems, walked forwards or backwards. */
#include "driver/level3/real.h"
#include "interface/entry/entry.h"

#define CBLAS_PARAMETERS                                                                                     \
    int layout, int side, int uplo, int trans, int diag, blas_word m, blas_word n, real alpha,               \
        const void *a, blas_word lda, void *b, blas_word ldb
#define CBLAS_INPUTS layout, side, uplo, trans, diag, m, n, alpha, a, lda
#define FORTRAN_PARAMETERS                                                                                   \
    const char *side, const char *uplo, const char *trans, const char *diag, const void *m, const void *n,   \
        const void *alpha, const void *a, const void *lda, void *b, const void *ldb
#define FORTRAN_INPUTS side, uplo, trans, diag, m, n, alpha, a, lda

EXPORT void CBLAS(trsm)(CBLAS_PARAMETERS);
EXPORT void FORTRAN(trsm)(FORTRAN_PARAMETERS);

/* The arguments as the caller gave them. */
typedef struct {
    int layout;
    unsigned side, uplo, op, diag;
    ptrdiff_t m, n, lda, ldb;
    real alpha;
    const char *a;
    char *b;
} trsm_call;

INLINE trsm_call cblas_call(bool is_wide, CBLAS_PARAMETERS) {
    return (trsm_call){layout,
                       flag_of_cblas(side, CBLAS_LEFT),
                       flag_of_cblas(uplo, CBLAS_UPPER),
                       op_of_cblas(trans),
                       flag_of_cblas(diag, CBLAS_NON_UNIT),
                       word_value(m, is_wide),
                       word_value(n, is_wide),
                       word_value(lda, is_wide),
                       word_value(ldb, is_wide),
                       alpha,
                       a,
                       b};
}

INLINE trsm_call fortran_call(bool is_wide, FORTRAN_PARAMETERS) {
    return (trsm_call){CBLAS_COL_MAJOR,
                       flag_of_letter(*side, "LR"),
                       flag_of_letter(*uplo, "UL"),
                       op_of_letter(*trans),
                       flag_of_letter(*diag, "NU"),
                       integer_at(m, 0, is_wide),
                       integer_at(n, 0, is_wide),
                       integer_at(lda, 0, is_wide),
                       integer_at(ldb, 0, is_wide),
                       *(const real *)alpha,
                       a,
                       b};
}

/* Of B in column-major order. */
INLINE ptrdiff_t rows_of(const trsm_call *g) { return g->layout == CBLAS_ROW_MAJOR ? g->n : g->m; }
INLINE ptrdiff_t cols_of(const trsm_call *g) { return g->layout == CBLAS_ROW_MAJOR ? g->m : g->n; }

INLINE int first_bad_argument(const trsm_call *g) {
    if (!is_layout(g->layout))
        return 0;
    if (g->side > 1 || g->uplo > 1)
        return g->side > 1 ? 1 : 2;
    if (g->op >= OP_INVALID || g->diag > 1)
        return g->op >= OP_INVALID ? 3 : 4;
    if (g->m < 0 || g->n < 0)
        return rows_of(g) < 0 ? 5 : 6;
    if (g->lda < larger(g->side ? g->n : g->m, 1))
        return 9;
    return g->ldb < larger(rows_of(g), 1) ? 11 : ARGUMENTS_OK;
}

/* On the right, X T = B is T' X' = B': each row of B is a system. */
INLINE void describe_problem(trsm_problem *p, const trsm_call *g) {
    const bool is_row_major = g->layout == CBLAS_ROW_MAJOR, is_right = g->side == 1;
    const bool turns = transposes(g->op) != is_right, by_rows = turns != is_row_major;
    const ptrdiff_t lda = g->lda * REAL_BYTES, ldb = g->ldb * REAL_BYTES, size = is_right ? g->n : g->m;
    const ptrdiff_t sign = (g->uplo == 1) != turns ? 1 : -1, start = sign < 0 ? size - 1 : 0;
    const ptrdiff_t step = is_right != is_row_major ? ldb : REAL_BYTES;
    p->t.first = g->a + start * (lda + REAL_BYTES);
    p->t.down = sign * (by_rows ? lda : REAL_BYTES);
    p->t.across = sign * (by_rows ? REAL_BYTES : lda);
    p->t.size = size;
    p->t.has_unit_diagonal = g->diag == 1;
    REALS_OF(p->t.alpha)[0] = g->alpha;
    p->x = g->b + start * step;
    p->step = sign * step;
    p->next_system = is_right != is_row_major ? REAL_BYTES : ldb;
    p->systems = is_right ? g->m : g->n;
}

static void run_any(const trsm_call *g, blas_call *call) {
    trsm_problem p = {0};
    if (is_refused(call, QUOTE(BRISK_LETTER) "trsm", first_bad_argument(g)) || g->m == 0 || g->n == 0)
        return;
    const gemm_terms zeroing = {.c_across = g->ldb * REAL_BYTES};
    if (g->alpha == 0) {
        brisk_gemm_shortcuts[ELEMENT_TYPE].kernels->scale(&zeroing, NULL, NULL, g->b, rows_of(g), cols_of(g));
        return;
    }
    describe_problem(&p, g);
    call->check.systems = p;
    keep_output(call, (output_matrix){g->b, rows_of(g), cols_of(g), zeroing.c_across,
                                      (g->side == 1) != (g->layout == CBLAS_ROW_MAJOR) ? SOLVED_ROWS
                                                                                       : SOLVED_COLUMNS});
    call->outcome.route = brisk_trsm(ELEMENT_TYPE, &p, &call->forward);
}

static void end_trsm(const char *routine, const trsm_call *g, blas_call *call) {
    if (end_call(call))
        brisk_trace(call->outcome, "%s %s %c%c%c%c m=%td n=%td", routine, name_of_layout(g->layout),
                    letter_of_flag(g->side, "LR"), letter_of_flag(g->uplo, "UL"), letter_of_op(g->op),
                    letter_of_flag(g->diag, "NU"), g->m, g->n);
}

static NOINLINE void cblas_general(CBLAS_PARAMETERS, const void *caller) {
    const trsm_call g = cblas_call(has_wide_integers(caller), CBLAS_INPUTS, b, ldb);
    blas_call call;
    begin_call(&call, ROUTINE_TRSM, false, caller);
    run_any(&g, &call);
    if (other_library_runs(&call))
        ((void (*)(CBLAS_PARAMETERS))call.forward.function)(CBLAS_INPUTS, other_output(&call, b),
                                                            other_word(&call, ldb));
    end_trsm(QUOTE(CBLAS(trsm)), &g, &call);
}

static NOINLINE void fortran_general(FORTRAN_PARAMETERS, const void *caller) {
    const bool is_wide = has_wide_integers(caller);
    const trsm_call g = fortran_call(is_wide, FORTRAN_INPUTS, b, ldb);
    blas_call call;
    begin_call(&call, ROUTINE_TRSM, true, caller);
    run_any(&g, &call);
    if (other_library_runs(&call))
        ((void (*)(FORTRAN_PARAMETERS, size_t, size_t, size_t, size_t))call.forward.function)(
            FORTRAN_INPUTS, other_output(&call, b), other_integer(&call, ldb, is_wide), 1, 1, 1, 1);
    end_trsm(QUOTE(FORTRAN(trsm)), &g, &call);
}

/* The short path. Returns false, having done nothing, if the call needs the general one. */
INLINE bool ran_small(trsm_call g) {
    trsm_problem p;
    if (!LIKELY(is_small_call(ELEMENT_TYPE, g.m, g.n) && first_bad_argument(&g) == ARGUMENTS_OK &&
                g.alpha != 0))
        return false;
    describe_problem(&p, &g);
    real_kernels_of(ELEMENT_TYPE)->trsm(&p.t, p.x, p.step, p.next_system, p.systems);
    return true;
}

void CBLAS(trsm)(CBLAS_PARAMETERS) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) &&
                ran_small(cblas_call(IS_ALWAYS_WIDE, CBLAS_INPUTS, b, ldb))))
        cblas_general(CBLAS_INPUTS, b, ldb, RETURN_ADDRESS);
}

void FORTRAN(trsm)(FORTRAN_PARAMETERS) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) &&
                ran_small(fortran_call(IS_ALWAYS_WIDE, FORTRAN_INPUTS, b, ldb))))
        fortran_general(FORTRAN_INPUTS, b, ldb, RETURN_ADDRESS);
}
