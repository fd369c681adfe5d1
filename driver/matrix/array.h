/* A dense row-major matrix as the driver sees it, and the rules of its types. */
#ifndef BRISK_ARRAY_H
#define BRISK_ARRAY_H

#include "briskblas_matrix.h"
#include "kernel/matrix.h"

enum { DTYPE_COUNT = BRISK_INT64 + 1 };

typedef struct {
    char *data; /* in the back end's memory */
    ptrdiff_t rows, cols;
    brisk_dtype type;
    bool is_scalar; /* like a Python number in NumPy, it does not widen the other operand's precision */
    struct brisk_matrix_record *home; /* the pool's record of the memory; NULL if it is not the pool's */
} array;

INLINE bool is_complex(brisk_dtype type) { return type == BRISK_COMPLEX64 || type == BRISK_COMPLEX128; }
INLINE bool is_single(brisk_dtype type) { return type == BRISK_FLOAT32 || type == BRISK_COMPLEX64; }

INLINE ptrdiff_t element_bytes(brisk_dtype type) {
    return type == BRISK_FLOAT32 ? 4 : type == BRISK_COMPLEX128 ? 16 : 8;
}

INLINE const char *name_of_type(brisk_dtype type) {
    return (const char *[]){"float32", "float64", "complex64", "complex128", "int64"}[type];
}

/* The type of an element's real and imaginary parts. */
INLINE brisk_dtype part_type(brisk_dtype type) {
    return !is_complex(type) ? type : is_single(type) ? BRISK_FLOAT32 : BRISK_FLOAT64;
}
/* The complex type of the same precision. */
INLINE brisk_dtype complex_type(brisk_dtype type) {
    return is_single(type) ? BRISK_COMPLEX64 : BRISK_COMPLEX128;
}
/* The type in which to divide, or to take a sine: integers become float64. */
INLINE brisk_dtype inexact_type(brisk_dtype type) { return type == BRISK_INT64 ? BRISK_FLOAT64 : type; }

/* Whether going from one type to the other at most rounds: NumPy's "same_kind". */
INLINE bool can_hold(brisk_dtype to, brisk_dtype from) {
    return is_complex(to) || (!is_complex(from) && (to != BRISK_INT64 || from == BRISK_INT64));
}

/* NumPy 2's result_type of two arrays. */
INLINE brisk_dtype common_type(const array *a, const array *b) {
    if (a->type == b->type)
        return a->type;
    const brisk_dtype part = is_single(a->type) && is_single(b->type) ? BRISK_FLOAT32 : BRISK_FLOAT64;
    return is_complex(a->type) || is_complex(b->type) ? complex_type(part) : part;
}

/* The result type of an operation element by element: common_type, but a scalar does not widen single
   precision. */
INLINE brisk_dtype elementwise_type(const array *a, const array *b) {
    const brisk_dtype type = common_type(a, b);
    if (a->is_scalar == b->is_scalar || !is_single(a->is_scalar ? b->type : a->type))
        return type;
    return is_complex(type) ? BRISK_COMPLEX64 : BRISK_FLOAT32;
}

INLINE ptrdiff_t size_of(const array *a) { return a->rows * a->cols; }
INLINE ptrdiff_t row_bytes(const array *a) { return a->cols * element_bytes(a->type); }
INLINE bool is_vector(const array *a) { return a->rows == 1 || a->cols == 1; }

INLINE array reshaped(array a, ptrdiff_t rows, ptrdiff_t cols) {
    a.rows = rows;
    a.cols = cols;
    return a;
}

#endif
