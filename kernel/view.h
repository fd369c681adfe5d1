/* Matrices and vectors in memory that someone else owns. Steps are in bytes, and may be negative. */
#ifndef BRISK_VIEW_H
#define BRISK_VIEW_H

#include "kernel/compiler.h"

/* Element (i, j) is at data + i * down + j * across. A vector is a matrix of one column. */
typedef struct {
    char *data;
    ptrdiff_t rows, cols;
    ptrdiff_t down, across;
} matrix_view;

INLINE char *address_in(matrix_view v, ptrdiff_t i, ptrdiff_t j) {
    return v.data + i * v.down + j * v.across;
}

INLINE matrix_view transpose_of(matrix_view v) {
    return (matrix_view){v.data, v.cols, v.rows, v.across, v.down};
}

/* The same rows, from the last to the first. */
INLINE matrix_view upside_down(matrix_view v) {
    return (matrix_view){address_in(v, v.rows - 1, 0), v.rows, v.cols, -v.down, v.across};
}

/* The block of that size whose first element is (i, j). */
INLINE matrix_view submatrix_of(matrix_view v, ptrdiff_t i, ptrdiff_t j, ptrdiff_t rows, ptrdiff_t cols) {
    return (matrix_view){address_in(v, i, j), rows, cols, v.down, v.across};
}

#endif
