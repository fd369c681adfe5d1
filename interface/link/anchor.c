/* The linker script puts this object into every program that links -lbriskblas. Without it, --as-needed would
   drop us from a program that reaches BLAS only through LAPACK. */
#include "briskblas.h"

/* The attribute `retain` outlasts --gc-sections. */
#if __has_attribute(retain)
__attribute__((retain))
#endif
__attribute__((used)) static const char *(*const anchor)(void) = brisk_version;
