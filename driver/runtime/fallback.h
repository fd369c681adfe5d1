/* Chooses the BLAS that takes the calls which are not ours. */
#ifndef BRISK_FALLBACK_H
#define BRISK_FALLBACK_H

#include "driver/runtime/library.h"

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

/* The fallback for such a caller, or NULL. Without `may_load`, OpenBLAS is not brought into the process. */
const blas_library *brisk_choose_fallback(linkage caller, bool may_load);

#endif
