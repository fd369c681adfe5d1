/* One triangle of C = alpha op(A) op(A)' + beta C */
#define ROUTINE syrk
#define NAMES (BLAS_NAMES | WITH_WHEELS_CBLAS)
#define PRODUCTS 1
#define IS_HERMITIAN 0
#include "interface/level3/rank_update.h"

#include "interface/entry/entries.h"
