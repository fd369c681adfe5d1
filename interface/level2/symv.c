/* y = alpha A x + beta y, for a symmetric A */
/* Built for: real types. */
#define ROUTINE symv
#include "interface/level2/hermitian_product.h"

#include "interface/entry/entries.h"
