/* One triangle of A += alpha x conj(x)' */
/* Built for: complex types. */
#define ROUTINE her
#include "interface/level2/hermitian_rank_one.h"

#include "interface/entry/entries.h"
