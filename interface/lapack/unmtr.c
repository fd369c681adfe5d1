/* C is multiplied by the Q from hetrd, or by its adjoint */
/* Built for: complex types. */
#define ROUTINE unmtr
#include "interface/lapack/apply_tridiagonal_q.h"

#include "interface/entry/entries.h"
