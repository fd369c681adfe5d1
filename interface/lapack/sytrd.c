/* A symmetric A = Q T Q', where T is tridiagonal */
/* Built for: real types. */
#define ROUTINE sytrd
#include "interface/lapack/tridiagonalise.h"

#include "interface/entry/entries.h"
