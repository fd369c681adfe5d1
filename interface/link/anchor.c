/* The linker script puts this object into every program that links -lbriskblas. Without it, --as-needed would
   drop us from a program that reaches BLAS only through LAPACK, and OpenBLAS from one whose every name we
   define. Large calls of LAPACK need it. */
#include "briskblas.h"

const char *openblas_get_config(void);

/* The attribute `retain` outlasts --gc-sections. */
#if __has_attribute(retain)
__attribute__((retain))
#endif
__attribute__((used)) static const char *(*const anchors[])(void) = {
    brisk_version,
#ifdef WITH_OPENBLAS
    openblas_get_config,
#endif
};
