/* Chooses the BLAS that takes the calls which are not ours. The static archive has no_fallback.c instead. */
#ifndef BRISK_FALLBACK_H
#define BRISK_FALLBACK_H

#include "driver/provider/library.h"

/* The fallback for such a caller, or NULL. Without `may_load`, OpenBLAS is not brought into the process. */
const blas_library *brisk_choose_fallback(linkage caller, bool may_load);

#endif
