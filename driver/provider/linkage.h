/* Which BLAS some loaded code is linked to, and what kind of BLAS that is. Nothing here opens a library. */
#ifndef BRISK_LINKAGE_H
#define BRISK_LINKAGE_H

#include "driver/provider/objects.h"

typedef enum {
    GRADE_PLAIN,    /* the reference BLAS or GSL's: our kernels beat it at every size */
    GRADE_OPENBLAS, /* what our routes are timed against */
    GRADE_OTHER,
} library_grade;

/* What a caller was linked against, which tells the width of its integers. */
typedef struct {
    enum {
        LINKED_TO_NOTHING, /* it came through a function pointer, as from ctypes */
        LINKED_TO_US,
        LINKED_TO_BLAS,
    } kind;
    bool is_wide;
    library_grade grade; /* GRADE_PLAIN if there is no such BLAS */
    const void *gemm;    /* a routine of that BLAS */
} linkage;

/* Takes no lock that a constructor can hold, and allocates nothing. */
linkage brisk_linkage_of(loaded_object caller);

/* The grade of the BLAS that holds `routine`, and that is known to stay loaded. Does not enter the loader. */
library_grade brisk_grade_of(const void *routine);

/* A GEMM routine that the object defines, if it is a BLAS other than us. */
void *brisk_gemm_in(loaded_object object);

/* Runs one of the library's idamax routines to learn the width of its integers. Either may be NULL. */
bool brisk_probe_is_wide(void *fortran_idamax, void *cblas_idamax);

#endif
