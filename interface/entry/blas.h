/* How BLAS spells names and passes scalars, for a file that is compiled once per element type. */
#ifndef BRISK_BLAS_H
#define BRISK_BLAS_H

#include "interface/entry/arguments.h"
#include "kernel/element.h"

#include <string.h>

/* For doubles, CBLAS(gemm) is cblas_dgemm and FORTRAN(gemm) is dgemm_. */
#define CBLAS(name) JOIN(cblas_, BRISK_LETTER, name)
#define FORTRAN(name) JOIN(BRISK_LETTER, name, _)

/* In an exported function: a place in the code that called it, which tells whose BLAS that code is linked to.
 */
#define RETURN_ADDRESS __builtin_return_address(0)

/* CBLAS passes a real scalar by value, and a complex one by address. REAL_MEMBER and SCALAR_MEMBER are the
   members of an `argument` that hold them. */
#if BRISK_REAL_BYTES == 4
#define REAL_MEMBER s
#else
#define REAL_MEMBER d
#endif
#if BRISK_PARTS == 1
typedef real cblas_scalar;
#define ADDRESS_OF(cblas_value) (&(cblas_value))
#define SCALAR_MEMBER REAL_MEMBER
#else
typedef const void *cblas_scalar;
#define ADDRESS_OF(cblas_value) (cblas_value)
#define SCALAR_MEMBER pointer
#endif

INLINE void read_scalar(scalar *to, const void *from) { memcpy(to, from, ELEMENT_BYTES); }

/* Of a scalar that may be real although the elements are not. */
INLINE void read_scalar_as(bool is_real, scalar *to, const void *from) {
    memcpy(to, from, is_real ? REAL_BYTES : ELEMENT_BYTES);
    if (IS_COMPLEX && is_real)
        REALS_OF(*to)[1] = 0;
}

INLINE bool is_zero_at(const void *address) { return element_is_zero(element_at(address)); }

/* Where the first element of a vector is. With a negative increment, that is its highest address. */
INLINE char *start_of_vector(const char *lowest, ptrdiff_t length, ptrdiff_t increment) {
    /* As an integer, since a vector that is not read may be NULL. */
    return (char *)((uintptr_t)lowest -
                    (LIKELY(increment > 0) ? 0 : (length - 1) * increment * ELEMENT_BYTES));
}

#endif
