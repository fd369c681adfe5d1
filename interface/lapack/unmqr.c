/* C is multiplied by the Q from geqrf, or by its adjoint */
/* Built for: complex types. */
#define ROUTINE unmqr
#include "interface/lapack/apply_q.h"

#include "interface/entry/entries.h"
