/* A Hermitian A = Q T Q', where T is real and tridiagonal */
/* Built for: complex types. */
#define ROUTINE hetrd
#include "interface/lapack/tridiagonalise.h"

#include "interface/entry/entries.h"
