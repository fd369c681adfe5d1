#include "briskblas_private.h"

#include "driver/gemm/gemm.h"
#include "driver/runtime/caller.h"
#include "driver/runtime/trace.h"
#include "driver/transpose/transpose.h"

typedef void fortran_gemm(const char *trans_a, const char *trans_b, const void *m, const void *n,
                          const void *k, const void *alpha, const void *a, const void *lda, const void *b,
                          const void *ldb, const void *beta, void *c, const void *ldc, size_t, size_t);

typedef union {
    int narrow;
    int64_t wide;
} fortran_integer;

static gemm_problem describe_product(const private_product *p) {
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

static void forward_product(const private_product *p, const gemm_terms *t, const forwarding *forward) {
    const ptrdiff_t sizes[] = {p->m, p->n, p->k, p->a.ld, p->b.ld, p->ldc};
    const bool is_wide = brisk_caller_is_wide(forward->caller);
    fortran_integer n[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        n[i] = is_wide ? (fortran_integer){.wide = sizes[i]} : (fortran_integer){.narrow = (int)sizes[i]};
    ((fortran_gemm *)forward->function)(&p->a.form, &p->b.form, &n[0], &n[1], &n[2], &t->alpha, p->a.data,
                                        &n[3], p->b.data, &n[4], &t->beta, p->c, &n[5], 1, 1);
}

void brisk_private_gemm(const private_product *p) {
    brisk_gemm_prepare();
    const int64_t start = trace_start();
    const gemm_problem problem = describe_product(p);
    const bool fits_fallback = (p->m | p->n | p->k | p->a.ld | p->b.ld | p->ldc) <= INT_MAX;
    forwarding forward = {__builtin_return_address(0), STANDARD_NAMES,
                          routine_of(ROUTINE_GEMM, true, p->type), NULL};
    const route_id route = brisk_gemm(p->type, &problem, fits_fallback ? &forward : NULL);
    if (forward.function)
        forward_product(p, &problem.terms, &forward);
    if (brisk_settings()->traces)
        brisk_trace((call_outcome){.route = route, .start = start}, "matrix_%cgemm %c%c m=%td n=%td k=%td",
                    letter_of_type(p->type), p->a.form, p->b.form, p->m, p->n, p->k);
}

void brisk_private_transpose(element_type type, ptrdiff_t rows, ptrdiff_t cols, const void *a, ptrdiff_t lda,
                             void *b, ptrdiff_t ldb) {
    const int64_t start = trace_start(); /* reads the settings, which choose the kernels */
    const matrix_copy copy = {type, true, rows, cols, lda * bytes_of(type), ldb * bytes_of(type)};
    const route_id route = brisk_copy_matrix(&copy, &(transpose_operands){a, b, {.alpha = one_of(type)}});
    if (brisk_settings()->traces)
        brisk_trace((call_outcome){.route = route, .start = start}, "matrix_%ctranspose rows=%td cols=%td",
                    letter_of_type(type), rows, cols);
}
