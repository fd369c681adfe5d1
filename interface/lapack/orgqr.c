/* The reflectors from geqrf become the first columns of their Q */
/* Built for: real types. */
#define ROUTINE orgqr
#include "interface/lapack/form_q.h"

#include "interface/entry/entries.h"
