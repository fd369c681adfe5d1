/* A += alpha x y' */
/* Built for: real types. */
#define ROUTINE ger
#define CONJUGATED false
#include "interface/level2/rank_one.h"

#include "interface/entry/entries.h"
