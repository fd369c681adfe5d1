/* C is multiplied by the Q from geqrf, or by its transpose */
/* Built for: real types. */
#define ROUTINE ormqr
#include "interface/lapack/apply_q.h"

#include "interface/entry/entries.h"
