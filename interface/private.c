/* The products and transposes of the matrix toolkit. */
#include "briskblas_private.h"

#include "driver/gemm/own_product.h"
#include "driver/observe/trace.h"
#include "driver/transpose/transpose.h"

#define OF_EACH_TYPE(before, after) before "s" after, before "d" after, before "c" after, before "z" after

static void describe_product_shape(text_builder *text, const ptrdiff_t *n, const void *unused) {
    (void)unused;
    append(text, "%c%c m=%td n=%td k=%td", (char)n[0], (char)n[1], n[2], n[3], n[4]);
}

void brisk_private_gemm(const private_product *p) {
    static exported_symbol symbols[TYPE_COUNT] = {
        {.name = "sgemm_"}, {.name = "dgemm_"}, {.name = "cgemm_"}, {.name = "zgemm_"}};
    static const char *const routines[] = {OF_EACH_TYPE("", "gemm")}, *const names[] = {
                                                                          OF_EACH_TYPE("matrix_", "gemm")};
    brisk_gemm_prepare();
    call_outcome outcome = {.start = trace_start()};
    const gemm_problem problem = describe_product(p);
    call_site site = {&symbols[p->type], __builtin_return_address(0), brisk_forced_route(routines[p->type]),
                      NULL};
    const integer_width width = brisk_call_width(site.symbol, site.caller);
    const bool fits_fallback =
        width != WIDTH_UNKNOWN && (p->m | p->n | p->k | p->a.ld | p->b.ld | p->ldc) <= INT_MAX;
    outcome.route = brisk_gemm(p->type, &problem, fits_fallback ? &site : NULL);
    if (outcome.route == ROUTE_FALLBACK)
        call_fortran_gemm(site.function, width == WIDTH_64, p);
    const ptrdiff_t shape[] = {p->a.form, p->b.form, p->m, p->n, p->k};
    if (brisk_observers()->traces)
        brisk_trace_shape(&outcome,
                          &(call_shape){names[p->type], brisk_key_of_name(names[p->type]), shape,
                                        COUNT_OF(shape), describe_product_shape, NULL},
                          false);
}

static void describe_transpose_shape(text_builder *text, const ptrdiff_t *n, const void *unused) {
    (void)unused;
    append(text, "rows=%td cols=%td", n[0], n[1]);
}

void brisk_private_transpose(element_type type, ptrdiff_t rows, ptrdiff_t cols, const void *a, ptrdiff_t lda,
                             void *b, ptrdiff_t ldb) {
    static const char *const names[] = {OF_EACH_TYPE("matrix_", "transpose")};
    call_outcome outcome = {.start = trace_start()}; /* reads the settings, which choose the kernels */
    const matrix_copy copy = {type, true, rows, cols, lda * bytes_of(type), ldb * bytes_of(type)};
    outcome.route = brisk_copy_matrix(&copy, &(transpose_operands){a, b, {.alpha = one_of(type)}});
    if (brisk_observers()->traces)
        brisk_trace_shape(&outcome,
                          &(call_shape){names[type], brisk_key_of_name(names[type]),
                                        (const ptrdiff_t[]){rows, cols}, 2, describe_transpose_shape, NULL},
                          false);
}
