/* Arithmetic on sizes. */
#ifndef BRISK_SIZES_H
#define BRISK_SIZES_H

#include "kernel/compiler.h"

INLINE ptrdiff_t smaller(ptrdiff_t x, ptrdiff_t y) { return x < y ? x : y; }
INLINE ptrdiff_t larger(ptrdiff_t x, ptrdiff_t y) { return x > y ? x : y; }
/* x y, or the largest number if that overflows. For x, y >= 0. */
INLINE ptrdiff_t capped_product(ptrdiff_t x, ptrdiff_t y) {
    ptrdiff_t product;
    return __builtin_mul_overflow(x, y, &product) ? PTRDIFF_MAX : product;
}
/* For x >= 0 and step > 0. */
INLINE ptrdiff_t divide_down(ptrdiff_t x, ptrdiff_t step) {
    if (step < 1)
        __builtin_unreachable();
    /* Many processors divide 32 bits several times faster than 64. */
    if (!__builtin_constant_p(step) && ((size_t)x | (size_t)step) <= UINT32_MAX)
        return (uint32_t)x / (uint32_t)step;
    return (ptrdiff_t)((size_t)x / (size_t)step);
}
INLINE ptrdiff_t divide_up(ptrdiff_t x, ptrdiff_t step) { return divide_down(x + step - 1, step); }
INLINE ptrdiff_t round_up(ptrdiff_t x, ptrdiff_t step) { return divide_up(x, step) * step; }

/* The size that cuts `total` into the fewest pieces of about `most`, evenly, as a multiple of `step`. */
INLINE ptrdiff_t even_piece(ptrdiff_t total, ptrdiff_t most, ptrdiff_t step) {
    return total <= most ? total : round_up(divide_up(total, divide_up(total, most)), step);
}

#endif
