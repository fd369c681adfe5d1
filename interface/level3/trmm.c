/* B = alpha op(A) B, or on the right alpha B op(A), where A is a triangle. */
#define ROUTINE trmm
#define SOLVES false
#define NAMES BLAS_NAMES
#include "interface/level3/triangular.h"

#include "interface/entry/entries.h"
