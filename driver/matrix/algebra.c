/* Transposes, products and linear systems. */
#include "driver/matrix/operations.h"

array brisk_array_transpose(brisk_context *context, const array *a) {
    if (is_vector(a) || size_of(a) == 0)
        return reshaped(copy_of(context, a), a->cols, a->rows);
    const array result = brisk_new_array(context, a->type, a->cols, a->rows);
    (void)RUN(context, transpose, &result, a);
    return result;
}

/* BLAS conjugates only what it also transposes. */
static array as_factor(brisk_context *context, const array *a, brisk_form *form, brisk_dtype type) {
    const array converted = brisk_array_as(context, a, type);
    const bool needs_conjugate = *form == BRISK_CONJUGATED && is_complex(a->type);
    if (*form == BRISK_CONJUGATED || !is_complex(a->type))
        *form &= BRISK_TRANSPOSED;
    return needs_conjugate ? brisk_array_unary(context, UNARY_CONJ, &converted) : converted;
}

array brisk_array_product(brisk_context *context, const array *a, brisk_form a_form, const array *b,
                          brisk_form b_form) {
    const brisk_dtype type = common_type(a, b);
    const ptrdiff_t rows = a_form & BRISK_TRANSPOSED ? a->cols : a->rows;
    const ptrdiff_t cols = b_form & BRISK_TRANSPOSED ? b->rows : b->cols;
    if (size_of(a) == 0 || size_of(b) == 0)
        return brisk_array_filled(context, type, rows, cols, 0);
    product_job job = {.c = brisk_new_array(context, type, rows, cols), .a_form = a_form, .b_form = b_form};
    job.a = as_factor(context, a, &job.a_form, type);
    job.b = as_factor(context, b, &job.b_form, type);
    (void)RUN(context, product, &job);
    return job.c;
}

/* The solvers overwrite their operands, so each needs a copy anyway: a transposed one is column-major. */
array brisk_array_solve(brisk_context *context, const array *a, const array *b) {
    const brisk_dtype type = inexact_type(common_type(a, b));
    const array x = brisk_array_as(context, a, type), y = brisk_array_as(context, b, type);
    const solve_job job = {x, brisk_array_transpose(context, &x), brisk_array_transpose(context, &y)};
    ptrdiff_t zero_pivot = 0;
    if (size_of(b) > 0 && RUN(context, solve, &job, &zero_pivot) && zero_pivot > 0)
        brisk_fail_operation(context, BRISK_SINGULAR, "the matrix is singular: column %td has no pivot",
                             zero_pivot - 1);
    return b->cols == 1 ? reshaped(job.solution, b->rows, 1) : brisk_array_transpose(context, &job.solution);
}
