/* Copies and transposes matrices of so few elements that calling a kernel would take longer. The callers
   inline it, so it is plain C for any processor. It gives the bits that the kernels give. */
#ifndef BRISK_TRANSPOSE_FEW_H
#define BRISK_TRANSPOSE_FEW_H

#include "kernel/element.h"
#include "kernel/transpose.h"

#include <string.h>

/* Beyond these, a kernel's vectors repay its call: in all, and in one line that is only copied. */
enum { FEW_ELEMENTS = 15, FEW_IN_A_LINE = 8 };

/* An element in the first lanes of a register, where one instruction moves or multiplies both parts. The
   other lanes are 0, in the factors too, and so raise no flag. */
typedef real held __attribute__((vector_size(16)));

/* An element x becomes x * re + swapped(x) * im, if it is scaled. */
typedef struct {
    change_kind kind; /* a constant */
    held re, im;
} element_change;

INLINE held flipped(held x, held signs) {
    typedef real_bits held_bits __attribute__((vector_size(16)));
    return (held)((held_bits)x ^ (held_bits)signs);
}

INLINE element_change element_change_of(change_kind kind, bool conjugates, element alpha) {
    static const held signs[2][2] = {{{0, 0}, {-0.0F, 0}}, {{0, -0.0F}, {0, 0}}};
    const real re = element_re(alpha), im = element_im(alpha);
    if (!IS_COMPLEX)
        return (element_change){.kind = kind, .re = {re}};
    return (element_change){kind, flipped((held){re, re}, signs[conjugates][0]),
                            flipped((held){im, im}, signs[conjugates][1])};
}

INLINE held held_at(const char *p) {
    typedef double halves __attribute__((vector_size(16)));
    union {
        real first;
        double half;
        held whole;
    } x;
    memcpy(&x, p, ELEMENT_BYTES);
    return !IS_COMPLEX ? (held){x.first} : REAL_BYTES == 4 ? (held)(halves){x.half} : x.whole;
}

INLINE held swapped(held x) {
#if BRISK_REAL_BYTES == 4
    return (held){x[1], x[0], x[3], x[2]};
#else
    return (held){x[1], x[0]};
#endif
}

INLINE void put_changed(char *to, held x, element_change change) {
    if (IS_COMPLEX && change.kind == CHANGE_SIGNS)
        x = flipped(x, (held){0, -0.0F});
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
        put_changed(to, held_at(from), change);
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
            put_changed(matrix, held_at(matrix), change);
        if (--size == 0)
            return;
        for (ptrdiff_t i = 1; i <= size; i++) {
            const held below = held_at(matrix + i * ELEMENT_BYTES), beside = held_at(matrix + i * step);
            put_changed(matrix + i * ELEMENT_BYTES, beside, change);
            put_changed(matrix + i * step, below, change);
        }
    }
}

#endif
