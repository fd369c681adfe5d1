/* B becomes the X for which op(A) X = alpha B, or on the right X op(A) = alpha B, where A is a triangle. */
#define ROUTINE trsm
#define SOLVES true
#define NAMES (BLAS_NAMES | (BRISK_PARTS == 1 ? WITH_WHEELS_CBLAS : 0))
#include "interface/level3/triangular.h"

#include "interface/entry/entries.h"
