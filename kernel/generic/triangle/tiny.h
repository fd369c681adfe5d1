/* Triangles that are done sooner in scalars than vectors could be set up. */
#ifndef BRISK_TRIANGLE_TINY_H
#define BRISK_TRIANGLE_TINY_H

#include "kernel/element.h"
#include "kernel/triangle.h"

enum { TINY_SIZE = IS_COMPLEX ? 4 : 8 };

/* The kernel of trsm or trmm for one vector, as if alpha were 1. A complex triangle is solved with the
   reciprocals of its diagonal. conj(T) x is the conjugate of T conj(x), but the reciprocals are conjugated
   already. */
INLINE void apply_tiny(bool solves, const triangle *t, const char *reciprocals, char *x, ptrdiff_t step) {
    const bool conjugates = IS_COMPLEX && t->conjugates;
    const char *row = t->first;
    element known[TINY_SIZE];
    UNROLL
    for (int i = 0; i < TINY_SIZE; i++, x += step, row += t->down) {
        if (i == t->size)
            break;
        const char *const diagonal = row + i * t->across;
        element sum = known[i] = element_conjugate_if(conjugates, element_at(x));
        if (!solves && !t->has_unit_diagonal)
            sum = element_multiply(element_at(diagonal), sum);
        UNROLL
        for (int l = 0; l < i; l++) {
            const element term = element_multiply(element_at(row + l * t->across), known[l]);
            sum = solves ? element_subtract(sum, term) : element_add(sum, term);
        }
        if (solves && !t->has_unit_diagonal)
            sum = IS_COMPLEX
                      ? element_multiply(sum, element_conjugate_if(
                                                  conjugates, element_at(reciprocals + i * ELEMENT_BYTES)))
                      : element_divide(sum, element_at(diagonal));
        if (solves)
            known[i] = sum;
        element_store(x, element_conjugate_if(conjugates, sum));
    }
}

#endif
