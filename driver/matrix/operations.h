/* The toolkit's operations, on either back end. The interface has checked shapes and types. An operand is
   changed only where it is called a target. Results are temporaries of the running operation.
   Each file calls only those that come before it here. */
#ifndef BRISK_MATRIX_OPERATIONS_H
#define BRISK_MATRIX_OPERATIONS_H

#include "driver/matrix/context.h"

/* ---- arrange.c ---- */

typedef struct {
    ptrdiff_t row, col, rows, cols;
} region;

/* Every element is `value`, converted to that type. */
array brisk_array_filled(brisk_context *context, brisk_dtype type, ptrdiff_t rows, ptrdiff_t cols,
                         double value);
array brisk_array_scalar(brisk_context *context, brisk_dtype type, any_element value);
array brisk_array_upload(brisk_context *context, const array *on_host);
/* Copies `count` elements, from number `first` on, to the host's memory. False if the context has failed. */
bool brisk_array_download(brisk_context *context, void *to, const array *a, ptrdiff_t first, ptrdiff_t count);
array brisk_array_slice(brisk_context *context, const array *a, region part);
/* Overwrites the target from (row, col) on. The block must have the target's type. */
void brisk_array_insert(brisk_context *context, const array *target, ptrdiff_t row, ptrdiff_t col,
                        const array *block);
array brisk_array_diagonal(brisk_context *context, const array *vector);
/* `noun` is what the message about a bad index calls the rows. */
array brisk_array_take_rows(brisk_context *context, const array *a, const array *indices, const char *noun);

INLINE array copy_of(brisk_context *context, const array *a) {
    return brisk_array_slice(context, a, (region){0, 0, a->rows, a->cols});
}

/* ---- elementwise.c ---- */

typedef enum {
    UNARY_SIN,
    UNARY_COS,
    UNARY_SIGN,
    UNARY_CONJ,
    UNARY_ABS,
    UNARY_REAL,
    UNARY_IMAG,
    UNARY_ANGLE,
    UNARY_MASK,
} unary_operation;

/* Applies a function, in the precision of a, to operands that broadcast to the target. b may be NULL. */
void brisk_array_map(brisk_context *context, map_function function, const array *target, const array *a,
                     const array *b);
/* Applies a function of one operand, into a new array of that type and a's shape. */
array brisk_array_mapped(brisk_context *context, map_function function, brisk_dtype type, const array *a);

/* Converts to a type, which must be complex if `a` is. If `a` has that type already, it is not copied. */
array brisk_array_as(brisk_context *context, const array *a, brisk_dtype type);

array brisk_array_unary(brisk_context *context, unary_operation how, const array *a);

INLINE brisk_dtype result_type(brisk_operator how, const array *a, const array *b) {
    return how == BRISK_DIVIDE ? inexact_type(elementwise_type(a, b)) : elementwise_type(a, b);
}

array brisk_array_binary(brisk_context *context, brisk_operator how, const array *a, const array *b);
void brisk_array_update(brisk_context *context, const array *target, brisk_operator how, const array *b);
array brisk_array_from_parts(brisk_context *context, const array *re, const array *im);
array brisk_array_power(brisk_context *context, const array *a, double power);

/* ---- order.c ---- */

array brisk_array_nonzero(brisk_context *context, const array *a);
array brisk_array_sort(brisk_context *context, const array *a, int axis);
array brisk_array_maximum(brisk_context *context, const array *a);

/* ---- algebra.c ---- */

array brisk_array_transpose(brisk_context *context, const array *a);
array brisk_array_product(brisk_context *context, const array *a, brisk_form a_form, const array *b,
                          brisk_form b_form);
array brisk_array_solve(brisk_context *context, const array *a, const array *b);

#endif
