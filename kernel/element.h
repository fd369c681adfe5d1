/* The element type of a file that is compiled once per type. The build defines BRISK_LETTER (s, d, c or z),
   BRISK_REAL_BYTES (4 or 8) and BRISK_PARTS (the reals in an element: 1 or 2). */
#ifndef BRISK_ELEMENT_H
#define BRISK_ELEMENT_H

#include "kernel/kernel.h"

#include <stdint.h>

#if BRISK_REAL_BYTES == 4
typedef float real;
typedef int32_t real_bits;
#define REALS_OF(value) ((value).s)
#else
typedef double real;
typedef int64_t real_bits;
#define REALS_OF(value) ((value).d)
#endif

enum { PARTS = BRISK_PARTS, IS_COMPLEX = BRISK_PARTS == 2 };
#define REAL_BYTES ((ptrdiff_t)BRISK_REAL_BYTES)
#define ELEMENT_BYTES (REAL_BYTES * PARTS)
#define ELEMENT_TYPE ((element_type)((BRISK_REAL_BYTES == 8) + 2 * IS_COMPLEX))

INLINE bool equals(const scalar *x, real value) {
    return REALS_OF(*x)[0] == value && (!IS_COMPLEX || REALS_OF(*x)[1] == 0);
}

INLINE scalar scalar_of(real value) {
    scalar result = {.d = {0, 0}};
    REALS_OF(result)[0] = value;
    return result;
}

INLINE void copy_scalar(scalar *to, const scalar *from) {
    for (int part = 0; part < PARTS; part++)
        REALS_OF(*to)[part] = REALS_OF(*from)[part];
}

/* Field by field: the terms were just written so, and a wider load would wait for those stores to retire. */
INLINE void copy_terms(gemm_terms *to, const gemm_terms *from) {
    to->k = from->k;
    to->a_down = from->a_down;
    to->a_across = from->a_across;
    to->b_down = from->b_down;
    to->b_across = from->b_across;
    to->c_across = from->c_across;
    copy_scalar(&to->alpha, &from->alpha);
    copy_scalar(&to->beta, &from->beta);
    to->conjugate = IS_COMPLEX ? from->conjugate : 0;
}

#endif
