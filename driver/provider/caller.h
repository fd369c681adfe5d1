/* What we know about the code that called us, found from its return address and remembered.

   One process can hold plugins built for 32-bit and for 64-bit integers under the same names, so the width
   and the fallback belong to the caller and not to the process. */
#ifndef BRISK_CALLER_H
#define BRISK_CALLER_H

#include "driver/provider/library.h"

#include <stdatomic.h>

enum { CODE_PAGE_BITS = 12, PLAIN_PAGE_SLOTS = 1024 };

/* Pages of code whose calls may skip everything here: their integers have 32 bits, and no setting asks for
   tracing or a route. It is empty until the first call, which makes it the test for initialisation too.
   Nothing tells us of a dlclose, so a wide plugin that later lands on such a page is read by the low halves
   of its integers. */
extern INTERNAL atomic_uintptr_t brisk_plain_pages[PLAIN_PAGE_SLOTS];

INLINE bool brisk_caller_is_plain(const void *caller) {
    const uintptr_t page = (uintptr_t)caller >> CODE_PAGE_BITS;
    return atomic_load_explicit(&brisk_plain_pages[page % PLAIN_PAGE_SLOTS], memory_order_acquire) == page;
}

/* Whether the caller's integers have 64 bits. May also mark its page as plain, so whatever the plain path
   reads must be ready before this call. */
bool brisk_caller_is_wide(const void *caller);

/* A wheel's names tell the width, so their short path needs only this: the library is ready, and no setting
   asks for tracing or a route. */
extern INTERNAL atomic_bool brisk_is_quiet;
void brisk_note_if_quiet(void);

/* The BLAS to which a call may be forwarded, or NULL. Its routine is not looked at. */
const blas_library *brisk_fallback_for(const forwarding *call, bool may_load);

/* The xerbla_ that the caller's own libraries define, or NULL. */
void *brisk_caller_xerbla(const void *caller, name_family family);

/* Whether the caller is linked to an optimised BLAS other than OpenBLAS. Unlike finding the fallback, this
   does not wait for another thread's dlopen. */
bool brisk_caller_has_other_blas(const void *caller);

bool brisk_caller_is_lapack(const void *caller);

#endif
