/* One triangle of A += alpha x x' */
/* Built for: real types. */
#define ROUTINE syr
#include "interface/level2/hermitian_rank_one.h"

#include "interface/entry/entries.h"
