/* One triangle of C = alpha op(A) op(B)' + alpha op(B) op(A)' + beta C */
#define ROUTINE syr2k
#define NAMES BLAS_NAMES
#define PRODUCTS 2
#define IS_HERMITIAN 0
#include "interface/level3/rank_update.h"

#include "interface/entry/entries.h"
