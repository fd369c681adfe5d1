/* The row of gemm, and the way from its arguments to the driver's problem. The batches use both too. */
#ifndef BRISK_GEMM_CALL_H
#define BRISK_GEMM_CALL_H

#include "driver/gemm/gemm.h"

/* OpenBLAS takes a leading dimension of 0 for a matrix without rows. */
// clang-format off
#define ARGUMENTS(X) \
    X(CBLAS_LAYOUT, layout) X(OP, trans_a) X(OP, trans_b) X(SIZE, m) X(SIZE, n) X(SIZE, k) X(SCALAR, alpha) \
    X(INPUT, a, transposes(trans_a) ? k : m, transposes(trans_a) ? m : k) X(LOOSE_LEADING, lda, a, a_extents.rows) \
    X(INPUT, b, transposes(trans_b) ? n : k, transposes(trans_b) ? k : n) X(LOOSE_LEADING, ldb, b, b_extents.rows) \
    X(BETA, beta) X(UPDATED, c, m, n) X(LOOSE_LEADING, ldc, c, m)
// clang-format on
#include "interface/entry/call.h"

/* Row-major C = A B is column-major C' = B' A', on the same memory. */
INLINE call transposed(call g) {
    EXCHANGE(g.trans_a, g.trans_b);
    EXCHANGE(g.m, g.n);
    EXCHANGE(g.a, g.b);
    EXCHANGE(g.lda, g.ldb);
    return g;
}

INLINE call as_column_major(call g) { return g.layout == ROW_MAJOR ? transposed(g) : g; }

INLINE void describe_terms(gemm_terms *t, const call *g, bool turns_a, bool turns_b) {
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
        t->conjugate =
            (conjugates(g->trans_a) ? CONJUGATE_A : 0) | (conjugates(g->trans_b) ? CONJUGATE_B : 0);
}

INLINE gemm_problem describe_problem(const call *g) {
    gemm_problem p = {.m = g->m, .n = g->n, .a = g->a, .b = g->b, .c = g->c};
    describe_terms(&p.terms, g, transposes(g->trans_a), transposes(g->trans_b));
    return p;
}

INLINE bool has_no_output(const call *g) { return g->m == 0 || g->n == 0; }

/* Then A and B must not be read, and C = beta C. */
INLINE bool has_no_product(const gemm_problem *p) { return p->terms.k == 0 || equals(&p->terms.alpha, 0); }

INLINE void scale_output(const gemm_problem *p, char *c) {
    scale_columns(ELEMENT_TYPE, &p->terms.beta, c, p->m, p->n, p->terms.c_across);
}

#endif
