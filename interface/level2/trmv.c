/* x = op(A) x, where A is a triangle */
#define ROUTINE trmv
#define TUNED_AS TUNED_TRMV
#include "interface/level2/triangular.h"

#include "interface/entry/entries.h"
