/* A += alpha x y' */
/* Built for: complex types. */
#define ROUTINE geru
#define CONJUGATED false
#include "interface/level2/rank_one.h"

#include "interface/entry/entries.h"
