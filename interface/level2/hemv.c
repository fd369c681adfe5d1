/* y = alpha A x + beta y, for a Hermitian A */
/* Built for: complex types. */
#define ROUTINE hemv
#include "interface/level2/hermitian_product.h"

#include "interface/entry/entries.h"
