/* What kind of library a BLAS or LAPACK is, given an address in one that is ready and stays loaded. */
#ifndef BRISK_LIBRARY_H
#define BRISK_LIBRARY_H

#include "driver/provider/objects.h"

/* PyPI's SciPy has an OpenBLAS with the prefix scipy_. NumPy's also has the suffix 64_, and such integers. */
typedef enum { STANDARD_NAMES, WHEEL_NAMES, WIDE_WHEEL_NAMES, FAMILY_COUNT } name_family;

typedef enum { WIDTH_32 = 1, WIDTH_64 = 2, WIDTH_UNKNOWN = WIDTH_32 | WIDTH_64 } integer_width;

typedef enum {
    GRADE_PLAIN,    /* such as the reference BLAS or GSL's: our kernels beat it at every size */
    GRADE_OPENBLAS, /* what our routes are timed against */
    GRADE_OTHER,
} library_grade;

/* Finds an address in each BLAS or LAPACK that has the standard names, or else defines the given one. */
finder brisk_any_library;
#define find_library(address, scope) SEARCH(address, scope, brisk_any_library, "")

/* With `must_be_proved`, as for a routine that writes integers, nothing is assumed: it may be WIDTH_UNKNOWN.
 */
integer_width brisk_width_of(const void *library, bool must_be_proved);
library_grade brisk_grade_of(const void *library, name_family family);

/* LAPACK 3.10 changed the signs of its rotations, and with them those of its vectors. */
bool brisk_rotates_as_we_do(const void *library);

#endif
