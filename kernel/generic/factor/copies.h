/* Moves between the caller's matrices and a copy whose columns are whole vectors. */
#ifndef BRISK_GENERIC_COPIES_H
#define BRISK_GENERIC_COPIES_H

#include "kernel/generic/factor/pivots.h"

INLINE ptrdiff_t whole_vectors(ptrdiff_t rows) { return round_up(rows * ELEMENT_BYTES, VECTOR_BYTES); }

/* The lanes of the elements before element i, for any i >= 0. */
INLINE lane_set lanes_up_to(ptrdiff_t i) { return lanes_before(smaller(i, LANES)); }

/* The elements of a column from `first` on, up to a vector of them and not from `end` on. */
INLINE vec part_of(const char *x, ptrdiff_t first, ptrdiff_t end) {
    x += first * ELEMENT_BYTES;
    return end - first >= LANES ? vec_load(x) : vec_load_lanes(x, lanes_before(end - first), vec_zero());
}

INLINE void store_column(char *to, const char *from, ptrdiff_t rows) {
    for (; rows >= LANES; rows -= LANES, to += VECTOR_BYTES, from += VECTOR_BYTES)
        vec_store(to, vec_load(from));
    if (rows > 0)
        vec_store_lanes(to, lanes_before(rows), vec_load(from));
}

/* One triangle of a square, in the caller's matrix and in a copy. */
typedef struct {
    matrix_view a;
    char *copy;
    ptrdiff_t step;
    bool is_lower; /* in A */
    bool turns;    /* the copy holds the transpose */
    bool has_unit_diagonal;
} triangle_copy;

/* Writes the triangle to A. */
INTERNAL void KERNEL(store_triangle)(const triangle_copy *t);

/* Reads the squares of LANES that hold the copy's columns from `first` to `end`, where `first` is a multiple
   of LANES. What lies outside the triangle becomes 0, and so do the diagonal's imaginary parts. */
INTERNAL void KERNEL(load_triangle)(const triangle_copy *t, ptrdiff_t first, ptrdiff_t end);

#endif
