/* Short names for chains of the toolkit's calls. */
#ifndef SHORTHAND_H
#define SHORTHAND_H

#include <briskblas_matrix.h>

static inline brisk_matrix held(brisk_matrix a) { return brisk_keep(a, BRISK_HELD); }
static inline double largest(brisk_matrix a) { return brisk_item(brisk_max_abs(a), 0, 0); }

static inline brisk_matrix column(brisk_matrix a, int64_t j) {
    return brisk_slice(a, 0, brisk_rows(a), j, j + 1);
}

static inline brisk_matrix rows(brisk_matrix a, int64_t start, int64_t stop) {
    return brisk_slice(a, start, stop, 0, brisk_cols(a));
}

static inline brisk_matrix ones(brisk_context *context, int64_t count) {
    return brisk_ones(context, BRISK_FLOAT64, count, 1);
}

static inline brisk_matrix row_sums(brisk_context *context, brisk_matrix a) {
    return brisk_matmul(a, ones(context, brisk_cols(a)));
}

/* The column 0, 1, ..., count - 1. */
static inline brisk_matrix counting(brisk_context *context, int64_t count) {
    return brisk_nonzero(ones(context, count));
}

static inline brisk_matrix diagonal(brisk_context *context, brisk_matrix a) {
    const brisk_matrix step = brisk_integer_scalar(context, brisk_cols(a) + 1);
    return brisk_take(a, brisk_multiply(counting(context, brisk_rows(a)), step));
}

/* 1 where an element is greater than the limit, and else 0. */
static inline brisk_matrix above(brisk_context *context, brisk_matrix a, double limit) {
    const brisk_matrix excess = brisk_subtract(a, brisk_scalar(context, limit));
    return brisk_nonzero_mask(brisk_add(excess, brisk_abs(excess)));
}

#endif
