/* The products and transposes of the matrix toolkit. */
#include "briskblas_private.h"

#include "driver/gemm/own_product.h"
#include "driver/observe/trace.h"
#include "driver/provider/caller.h"
#include "driver/transpose/transpose.h"

void brisk_private_gemm(const private_product *p) {
    brisk_gemm_prepare();
    const int64_t start = trace_start();
    const gemm_problem problem = describe_product(p);
    const bool fits_fallback = (p->m | p->n | p->k | p->a.ld | p->b.ld | p->ldc) <= INT_MAX;
    forwarding forward = {__builtin_return_address(0), STANDARD_NAMES,
                          routine_of(ROUTINE_GEMM, true, p->type), NULL};
    const route_id route = brisk_gemm(p->type, &problem, fits_fallback ? &forward : NULL);
    if (forward.function)
        call_fortran_gemm(forward.function, brisk_caller_is_wide(forward.caller), p);
    if (brisk_observers()->traces)
        brisk_trace((call_outcome){.route = route, .start = start}, "matrix_%cgemm %c%c m=%td n=%td k=%td",
                    letter_of_type(p->type), p->a.form, p->b.form, p->m, p->n, p->k);
}

void brisk_private_transpose(element_type type, ptrdiff_t rows, ptrdiff_t cols, const void *a, ptrdiff_t lda,
                             void *b, ptrdiff_t ldb) {
    const int64_t start = trace_start(); /* reads the settings, which choose the kernels */
    const matrix_copy copy = {type, true, rows, cols, lda * bytes_of(type), ldb * bytes_of(type)};
    const route_id route = brisk_copy_matrix(&copy, &(transpose_operands){a, b, {.alpha = one_of(type)}});
    if (brisk_observers()->traces)
        brisk_trace((call_outcome){.route = route, .start = start}, "matrix_%ctranspose rows=%td cols=%td",
                    letter_of_type(type), rows, cols);
}
