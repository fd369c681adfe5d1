/* Reports a bad argument of a BLAS call. */
#ifndef BRISK_XERBLA_H
#define BRISK_XERBLA_H

#include "driver/provider/library.h"

/* `routine` is in lower case, as in "dgemm". Calls the xerbla_ that the caller's BLAS would have called,
   which need not return. */
void brisk_bad_argument(const void *caller, name_family family, const char *routine, int position);

#endif
