/* A product C = A B that we ask for ourselves, in the two forms that can compute it: the driver's problem,
   and a call of another library. */
#ifndef BRISK_GEMM_OWN_PRODUCT_H
#define BRISK_GEMM_OWN_PRODUCT_H

#include "briskblas_private.h"
#include "driver/gemm/gemm.h"

typedef void fortran_gemm(const char *trans_a, const char *trans_b, const void *m, const void *n,
                          const void *k, const void *alpha, const void *a, const void *lda, const void *b,
                          const void *ldb, const void *beta, void *c, const void *ldc, size_t, size_t);

typedef union {
    int narrow;
    int64_t wide;
} fortran_integer;

INLINE gemm_problem describe_product(const private_product *p) {
    const ptrdiff_t element = bytes_of(p->type), a_line = p->a.ld * element, b_line = p->b.ld * element;
    const bool turns_a = p->a.form != 'N', turns_b = p->b.form != 'N';
    const gemm_terms terms = {
        .k = p->k,
        .a_down = turns_a ? a_line : element,
        .a_across = turns_a ? element : a_line,
        .b_down = turns_b ? b_line : element,
        .b_across = turns_b ? element : b_line,
        .c_across = p->ldc * element,
        .alpha = one_of(p->type),
        .conjugate = (p->a.form == 'C' ? CONJUGATE_A : 0) | (p->b.form == 'C' ? CONJUGATE_B : 0),
    };
    return (gemm_problem){terms, p->m, p->n, p->a.data, p->b.data, p->c};
}

/* `function` is a ?gemm_ of the product's type, whose integers can hold the sizes. */
INLINE void call_fortran_gemm(void *function, bool is_wide, const private_product *p) {
    const scalar one = one_of(p->type), zero = {.d = {0, 0}};
    const ptrdiff_t sizes[] = {p->m, p->n, p->k, p->a.ld, p->b.ld, p->ldc};
    fortran_integer n[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        n[i] = is_wide ? (fortran_integer){.wide = sizes[i]} : (fortran_integer){.narrow = (int)sizes[i]};
    ((fortran_gemm *)function)(&p->a.form, &p->b.form, &n[0], &n[1], &n[2], &one, p->a.data, &n[3], p->b.data,
                               &n[4], &zero, p->c, &n[5], 1, 1);
}

#endif
