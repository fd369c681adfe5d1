/* x becomes the y for which op(A) y = x, where A is a triangle */
#define ROUTINE trsv
#define TUNED_AS TUNED_TRSV
#include "interface/level2/triangular.h"

#include "interface/entry/entries.h"
