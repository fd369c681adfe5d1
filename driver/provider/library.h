/* What kind of library a BLAS or LAPACK is, given an address in one that is ready and stays loaded. */
#ifndef BRISK_LIBRARY_H
#define BRISK_LIBRARY_H

#include "driver/provider/names.h"
#include "driver/provider/objects.h"

typedef enum { WIDTH_32 = 1, WIDTH_64 = 2, WIDTH_UNKNOWN = WIDTH_32 | WIDTH_64 } integer_width;

typedef enum {
    GRADE_PLAIN,    /* such as the reference BLAS or GSL's: our kernels beat it at every size */
    GRADE_OPENBLAS, /* what our routes are timed against */
    GRADE_OTHER,
} library_grade;

/* Finds an address in each BLAS or LAPACK that has the standard names. */
finder brisk_any_library;

static inline search_result find_library(const void *address, search_scope scope) {
    return brisk_search(address, scope, brisk_any_library, "", 0);
}

integer_width brisk_width_of(const void *library);
library_grade brisk_grade_of(const void *library, name_family family);

#endif
