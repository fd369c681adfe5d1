/* Copies and transposes matrices of so few elements that calling a kernel would take longer. The callers
   inline it, so it is plain C for any processor. It gives the bits that the kernels give. */
#ifndef BRISK_TRANSPOSE_FEW_H
#define BRISK_TRANSPOSE_FEW_H

#include "kernel/element.h"

#include <string.h>

enum { FEW_ELEMENTS = 15 };

/* One element, in the first lanes. The others are 0, in the factors too, and so raise no flag. */
typedef real element __attribute__((vector_size(16)));

typedef struct {
    change_kind kind; /* a constant */
    bool conjugates;
    element signs, alpha;
} element_change;

INLINE element_change element_change_of(change_kind kind, bool conjugates, element alpha) {
    static const element signs[] = {{0, 0}, {0, -0.0F}};
    return (element_change){kind, conjugates, signs[conjugates], alpha};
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
    typedef real_bits element_bits __attribute__((vector_size(16)));
    const element alpha = change.alpha;
    if (IS_COMPLEX && change.kind != CHANGE_NOTHING)
        x = (element)((element_bits)x ^ (element_bits)change.signs);
    if (IS_COMPLEX && change.kind == CHANGE_SCALE)
        x = x * (element){alpha[0], alpha[0]} + swapped(x) * (element){-alpha[1], alpha[1]};
    const real first = change.kind == CHANGE_SCALE ? x[0] * alpha[0] : x[0];
    if (IS_COMPLEX)
        memcpy(to, &x, ELEMENT_BYTES);
    else
        memcpy(to, &first, REAL_BYTES);
}

/* As a matrix_mover. Element c of line r goes to to + r * next_row + c * next_col. */
INLINE void move_few(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t next_row, ptrdiff_t next_col,
                     ptrdiff_t rows, ptrdiff_t cols, element_change change) {
    do {
        ptrdiff_t c = 0;
        do
            put_changed(to + c * next_col, element_at(from + c * ELEMENT_BYTES), change);
        while (++c < cols);
        from += from_step;
        to += next_row;
    } while (--rows > 0);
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
