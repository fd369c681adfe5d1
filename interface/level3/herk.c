/* One triangle of C = alpha op(A) conj(op(A))' + beta C */
/* Built for: complex types. */
#define ROUTINE herk
#define NAMES BLAS_NAMES
#define PRODUCTS 1
#define IS_HERMITIAN 1
#include "interface/level3/rank_update.h"

#include "interface/entry/entries.h"
