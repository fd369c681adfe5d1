/* The reflectors from geqrf become the first columns of their Q */
/* Built for: complex types. */
#define ROUTINE ungqr
#include "interface/lapack/form_q.h"

#include "interface/entry/entries.h"
