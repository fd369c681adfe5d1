/* From the arguments of a GEMM call, single or batched, to the driver's column-major problem. */
#ifndef BRISK_GEMM_CALL_H
#define BRISK_GEMM_CALL_H

#include "driver/gemm/gemm.h"
#include "interface/entry/blas.h"

/* The arguments of a column-major call. */
typedef struct {
    int layout; /* the caller's */
    unsigned op_a, op_b;
    ptrdiff_t m, n, k;
    const void *alpha, *a;
    ptrdiff_t lda;
    const void *b;
    ptrdiff_t ldb;
    const void *beta;
    void *c;
    ptrdiff_t ldc;
} gemm_call;

/* The call that CBLAS's usual parameter names describe.
   A macro, because a real scalar must stay where its address was taken. */
#define CBLAS_CALL(is_wide)                                                                                  \
    ((gemm_call){layout, op_of_cblas(trans_a), op_of_cblas(trans_b), word_value(m, is_wide),                 \
                 word_value(n, is_wide), word_value(k, is_wide), ADDRESS_OF(alpha), a,                       \
                 word_value(lda, is_wide), b, word_value(ldb, is_wide), ADDRESS_OF(beta), c,                 \
                 word_value(ldc, is_wide)})

/* Row-major C = A B is column-major C' = B' A', on the same memory. */
INLINE gemm_call transposed(gemm_call g) {
    return (gemm_call){g.layout, g.op_b, g.op_a, g.n,   g.m,    g.k, g.alpha,
                       g.b,      g.ldb,  g.a,    g.lda, g.beta, g.c, g.ldc};
}

INLINE gemm_call as_column_major(gemm_call g) { return g.layout == CBLAS_ROW_MAJOR ? transposed(g) : g; }

enum { POSITION_LDA = 8, POSITION_LDB = 10, POSITION_LDC = 13 };

/* The position in the Fortran routine of the first bad argument. */
INLINE int first_bad_argument(const gemm_call *g) {
    if (!is_layout(g->layout))
        return 0;
    if (g->op_a >= OP_INVALID)
        return 1;
    if (g->op_b >= OP_INVALID)
        return 2;
    if (g->m < 0)
        return 3;
    if (g->n < 0)
        return 4;
    if (g->k < 0)
        return 5;
    if (g->lda < (transposes(g->op_a) ? g->k : g->m))
        return POSITION_LDA;
    if (g->ldb < (transposes(g->op_b) ? g->n : g->k))
        return POSITION_LDB;
    return g->ldc < g->m ? POSITION_LDC : ARGUMENTS_OK;
}

INLINE void describe_terms(gemm_terms *t, const gemm_call *g, bool turns_a, bool turns_b) {
    const ptrdiff_t lda = g->lda * ELEMENT_BYTES, ldb = g->ldb * ELEMENT_BYTES;
    t->k = g->k;
    t->a_down = turns_a ? lda : ELEMENT_BYTES;
    t->a_across = turns_a ? ELEMENT_BYTES : lda;
    t->b_down = turns_b ? ldb : ELEMENT_BYTES;
    t->b_across = turns_b ? ELEMENT_BYTES : ldb;
    t->c_across = g->ldc * ELEMENT_BYTES;
    read_scalar(&t->alpha, g->alpha);
    read_scalar(&t->beta, g->beta);
    if (IS_COMPLEX)
        t->conjugate = (conjugates(g->op_a) ? CONJUGATE_A : 0) | (conjugates(g->op_b) ? CONJUGATE_B : 0);
}

INLINE gemm_problem describe_problem(const gemm_call *g) {
    gemm_problem p = {.m = g->m, .n = g->n, .a = g->a, .b = g->b, .c = g->c};
    describe_terms(&p.terms, g, transposes(g->op_a), transposes(g->op_b));
    return p;
}

INLINE bool has_no_output(const gemm_call *g) { return g->m == 0 || g->n == 0; }

/* Then A and B must not be read, and C = beta C. */
INLINE bool has_no_product(const gemm_problem *p) { return p->terms.k == 0 || equals(&p->terms.alpha, 0); }

INLINE void scale_output(const gemm_problem *p, void *c) {
    brisk_gemm_shortcuts[ELEMENT_TYPE].kernels->scale(&p->terms, NULL, NULL, c, p->m, p->n);
}

/* With the sizes as the caller gave them. */
INLINE void trace_gemm(const char *routine, const gemm_call *call, ptrdiff_t count, call_outcome outcome) {
    const gemm_call g = as_column_major(*call); /* a second swap undoes the first */
    if (brisk_observers()->traces)
        brisk_trace(outcome, "%s %s %c%c m=%td n=%td k=%td count=%td", routine, name_of_layout(g.layout),
                    letter_of_op(g.op_a), letter_of_op(g.op_b), g.m, g.n, g.k, count);
}

#endif
