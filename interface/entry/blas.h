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

/* CBLAS passes a real scalar by value, and a complex one by address. SCALAR_MEMBER is the member of an
   `argument` that holds it. */
#if BRISK_PARTS == 1
typedef real cblas_scalar;
#define ADDRESS_OF(cblas_value) (&(cblas_value))
#if BRISK_REAL_BYTES == 4
#define SCALAR_MEMBER s
#else
#define SCALAR_MEMBER d
#endif
#else
typedef const void *cblas_scalar;
#define ADDRESS_OF(cblas_value) (cblas_value)
#define SCALAR_MEMBER pointer
#endif

INLINE void read_scalar(scalar *to, const void *from) { memcpy(to, from, ELEMENT_BYTES); }

INLINE bool is_zero_at(const void *address) {
    scalar x;
    read_scalar(&x, address);
    return equals(&x, 0);
}

/* Where the first element of a vector is. With a negative increment, that is its highest address. */
INLINE char *start_of_vector(const char *lowest, ptrdiff_t length, ptrdiff_t increment) {
    /* As an integer, since a vector that is not read may be NULL. */
    return (char *)((uintptr_t)lowest -
                    (LIKELY(increment > 0) ? 0 : (length - 1) * increment * ELEMENT_BYTES));
}

#endif
