/* One triangle of C = alpha op(A) conj(op(B))' + conj(alpha) op(B) conj(op(A))' + beta C */
/* Built for: complex types. */
#define ROUTINE her2k
#define NAMES BLAS_NAMES
#define PRODUCTS 2
#define IS_HERMITIAN 1
#include "interface/level3/rank_update.h"

#include "interface/entry/entries.h"
