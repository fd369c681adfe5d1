/* C is multiplied by the Q from sytrd, or by its transpose */
/* Built for: real types. */
#define ROUTINE ormtr
#include "interface/lapack/apply_tridiagonal_q.h"

#include "interface/entry/entries.h"
