/* Copies and transposes matrices of so few elements that calling a kernel would take longer. The callers
   inline it, so it is plain C for any processor. It gives the bits that the kernels give. */
#ifndef BRISK_TRANSPOSE_FEW_H
#define BRISK_TRANSPOSE_FEW_H

#include "kernel/element.h"

#include <string.h>

/* Beyond these, a kernel's vectors repay its call: in all, and in one line that is only copied. */
enum { FEW_ELEMENTS = 15, FEW_IN_A_LINE = 8 };

/* One element, in the first lanes. The others are 0, in the factors too, and so raise no flag. */
typedef real element __attribute__((vector_size(16)));

/* An element x becomes x * re + swapped(x) * im, if it is scaled. */
typedef struct {
    change_kind kind; /* a constant */
    element re, im;
} element_change;

INLINE element flipped(element x, element signs) {
    typedef real_bits element_bits __attribute__((vector_size(16)));
    return (element)((element_bits)x ^ (element_bits)signs);
}

INLINE element_change element_change_of(change_kind kind, bool conjugates, element alpha) {
    static const element signs[2][2] = {{{0, 0}, {-0.0F, 0}}, {{0, -0.0F}, {0, 0}}};
    if (!IS_COMPLEX)
        return (element_change){.kind = kind, .re = alpha};
    return (element_change){kind, flipped((element){alpha[0], alpha[0]}, signs[conjugates][0]),
                            flipped((element){alpha[1], alpha[1]}, signs[conjugates][1])};
}

INLINE element element_at(const char *p) {
    typedef double halves __attribute__((vector_size(16)));
    union {
        real first;
        double half;
        element whole;
    } x;
    memcpy(&x, p, ELEMENT_BYTES);
    return !IS_COMPLEX ? (element){x.first} : REAL_BYTES == 4 ? (element)(halves){x.half} : x.whole;
}

INLINE element swapped(element x) {
#if BRISK_REAL_BYTES == 4
    return (element){x[1], x[0], x[3], x[2]};
#else
    return (element){x[1], x[0]};
#endif
}

INLINE void put_changed(char *to, element x, element_change change) {
    if (IS_COMPLEX && change.kind == CHANGE_SIGNS)
        x = flipped(x, (element){0, -0.0F});
    if (IS_COMPLEX && change.kind == CHANGE_SCALE)
        x = x * change.re + swapped(x) * change.im;
    const real first = change.kind == CHANGE_SCALE ? x[0] * change.re[0] : x[0];
    if (IS_COMPLEX)
        memcpy(to, &x, ELEMENT_BYTES);
    else
        memcpy(to, &first, REAL_BYTES);
}

INLINE void move_line(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step, ptrdiff_t count,
                      element_change change) {
    for (;; from += from_step, to += to_step) {
        put_changed(to, element_at(from), change);
        if ((count = opaque_offset(count) - 1) == 0)
            return;
    }
}

/* As a matrix_mover. Element c of line r goes to to + r * next_row + c * next_col. */
INLINE void move_few(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t next_row, ptrdiff_t next_col,
                     ptrdiff_t rows, ptrdiff_t cols, element_change change) {
    if (cols == 1) {
        move_line(from, from_step, to, next_row, rows, change);
        return;
    }
    for (;; from += from_step, to += next_row) {
        move_line(from, ELEMENT_BYTES, to, next_col, cols, change);
        if ((rows = opaque_offset(rows) - 1) == 0)
            return;
    }
}

/* Transposes a square in place. */
INLINE void exchange_few(char *matrix, ptrdiff_t step, ptrdiff_t size, element_change change) {
    for (;; matrix += step + ELEMENT_BYTES) {
        if (change.kind != CHANGE_NOTHING)
            put_changed(matrix, element_at(matrix), change);
        if (--size == 0)
            return;
        for (ptrdiff_t i = 1; i <= size; i++) {
            const element below = element_at(matrix + i * ELEMENT_BYTES),
                          beside = element_at(matrix + i * step);
            put_changed(matrix + i * ELEMENT_BYTES, beside, change);
            put_changed(matrix + i * step, below, change);
        }
    }
}

#endif
