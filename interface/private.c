/* The products and transposes of the matrix toolkit. */
#include "briskblas_private.h"

#include "driver/gemm/gemm.h"
#include "driver/observe/trace.h"
#include "driver/transpose/transpose.h"

#define OF_EACH_TYPE(before, after) before "s" after, before "d" after, before "c" after, before "z" after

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

/* `function` is a ?gemm_ of the product's type, whose integers can hold the sizes. */
static void call_fortran_gemm(void *function, bool is_wide, const private_product *p) {
    const scalar one = one_of(p->type), zero = {.d = {0, 0}};
    const ptrdiff_t sizes[] = {p->m, p->n, p->k, p->a.ld, p->b.ld, p->ldc};
    fortran_integer n[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        n[i] = is_wide ? (fortran_integer){.wide = sizes[i]} : (fortran_integer){.narrow = (int)sizes[i]};
    ((fortran_gemm *)function)(&p->a.form, &p->b.form, &n[0], &n[1], &n[2], &one, p->a.data, &n[3], p->b.data,
                               &n[4], &zero, p->c, &n[5], 1, 1);
}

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
                      .function = NULL};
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
