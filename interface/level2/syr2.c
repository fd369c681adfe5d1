/* One triangle of A += alpha x y' + alpha y x' */
/* Built for: real types. */
#define ROUTINE syr2
#include "interface/level2/hermitian_rank_two.h"

#include "interface/entry/entries.h"
