/* One triangle of A += alpha x conj(y)' + conj(alpha) y conj(x)' */
/* Built for: complex types. */
#define ROUTINE her2
#include "interface/level2/hermitian_rank_two.h"

#include "interface/entry/entries.h"
