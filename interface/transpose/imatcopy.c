/* A = alpha op(A), whose leading dimension changes from lda to ldb. It is never forwarded: OpenBLAS's can ask
   for far too much memory, and ends the process when it gets none. */
#define ROUTINE imatcopy
#define IS_IN_PLACE 1
#define NEVER_FORWARDED
// clang-format off
#define ARGUMENTS(X) \
    FIRST_ARGUMENTS(X) \
    X(UPDATED, a, LENGTH, COUNT) X(LOOSE_LEADING, lda, a, UNLESS_EMPTY(LENGTH)) \
    X(NEW_LEADING, ldb, a, UNLESS_EMPTY(B_LENGTH))
// clang-format on
#include "interface/transpose/matcopy.h"

#include "interface/entry/entries.h"
