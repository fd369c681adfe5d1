/* Copies whose columns are whole, aligned vectors. Zeros fill the last one, and every operation keeps them.
 */
#ifndef BRISK_GENERIC_PADDED_H
#define BRISK_GENERIC_PADDED_H

#include "kernel/generic/factor/copies.h"

typedef struct {
    char *data;
    ptrdiff_t rows, cols, step;
} padded;

/* Takes copy_bytes from the start of the room. */
INLINE padded take(char **room, ptrdiff_t rows, ptrdiff_t cols) {
    const padded x = {*room, rows, cols, copy_step(rows * ELEMENT_BYTES)};
    *room += x.step * cols;
    return x;
}

INLINE char *column_of(const padded *x, ptrdiff_t j) { return x->data + j * x->step; }
INLINE char *entry_of(const padded *x, ptrdiff_t i, ptrdiff_t j) {
    return column_of(x, j) + i * ELEMENT_BYTES;
}

INLINE padded columns_of(const padded *x, ptrdiff_t first, ptrdiff_t end) {
    return (padded){column_of(x, first), x->rows, end - first, x->step};
}

INLINE matrix_view view_of(const padded *x) {
    return (matrix_view){x->data, x->rows, x->cols, ELEMENT_BYTES, x->step};
}

/* The offset in a column of the vector that holds row i, and the lanes in it of the rows from i on. */
INLINE ptrdiff_t head_of(ptrdiff_t i) { return i * ELEMENT_BYTES & -VECTOR_BYTES; }
INLINE vec_bits lanes_from(ptrdiff_t i) { return LANE_NUMBERS >= (real_bits)((i & (LANES - 1)) * PARTS); }
INLINE vec_bits lanes_after(ptrdiff_t i) {
    return LANE_NUMBERS >= (real_bits)(((i & (LANES - 1)) + 1) * PARTS);
}

/* A 1 in row i's place. */
INLINE vec unit_at(ptrdiff_t i) {
    return vec_keep(LANE_NUMBERS == (real_bits)((i & (LANES - 1)) * PARTS), vec_splat(1));
}

/* The empty statement keeps this from becoming a call of memset, which would take longer. */
INLINE void clear_vectors(char *x, ptrdiff_t from, ptrdiff_t to) {
    for (; from < to; from += VECTOR_BYTES) {
        vec_store(x + from, vec_zero());
        __asm__ volatile("");
    }
}

/* Row i of the column becomes 1, and the others 0. */
INLINE void set_unit_column(char *x, ptrdiff_t rows, ptrdiff_t i) {
    clear_vectors(x, 0, rows * ELEMENT_BYTES);
    vec_store(x + head_of(i), unit_at(i));
}

/* What a copy takes of a matrix: all of it, or one of the parts. */
enum {
    CONJUGATED = 1,
    LOWER_PART = 2,
    BELOW_DIAGONAL = 4,
    HERMITIAN_PART = 8 | LOWER_PART /* without the diagonal's imaginary parts */
};

/* The exponent of the largest real, as its bits, or 1 if all are subnormal and not all are 0. */
typedef uint32_t magnitude;

/* The bits of x's size, moved up over its sign. As integers they are in the sizes' order, with NaN last. */
INLINE real_unsigned size_bits(real x) {
    real_unsigned bits;
    memcpy(&bits, &x, sizeof bits);
    return bits << 1;
}

INLINE magnitude magnitude_of_bits(real_unsigned size) {
    const magnitude exponent = (magnitude)(size >> REAL_LIMIT(MANT_DIG));
    return exponent ? exponent : size != 0;
}

INLINE bool is_moderate(magnitude largest) {
    enum { BIAS = REAL_LIMIT(MAX_EXP) - 1, MOST_POWER = REAL_BYTES == 4 ? 40 : 400 };
    return largest == 0 || largest - (BIAS - MOST_POWER) <= 2 * MOST_POWER;
}

/* An entry of R's diagonal that is so small a part of its column is only the rounding error of that. */
#define DEPENDENCE (16 * REAL_LIMIT(EPSILON))

/* Fills as many columns as A has, with zeros for what is not taken and for any further rows of the copy. */
INTERNAL magnitude KERNEL(load_padded)(const padded *to, const matrix_view *a, unsigned how);
/* Whether a real part of that is -0. */
INTERNAL bool KERNEL(has_negative_zero)(const matrix_view *a, unsigned how);

INTERNAL void KERNEL(store_padded)(const matrix_view *a, const padded *from, unsigned how);

#endif
