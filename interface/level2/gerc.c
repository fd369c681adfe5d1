/* A += alpha x conj(y)' */
/* Built for: complex types. */
#define ROUTINE gerc
#define CONJUGATED true
#include "interface/level2/rank_one.h"

#include "interface/entry/entries.h"
