/* Remembers what has been found out about the code that calls us, for no longer than it holds. */
#ifndef BRISK_ANSWERS_H
#define BRISK_ANSWERS_H

#include "kernel/compiler.h"

#include <stdatomic.h>

/* How long an answer holds: while the caller is loaded; until any library is, which takes a lock to check; as
   that, for a caller whose unloading we would not hear of; or not at all, since the loader was busy. */
enum { WHILE_LOADED, UNTIL_ANY_LOAD, UNTIL_ANY_CHANGE, ONLY_NOW };

typedef struct {
    void *function;
    unsigned number, lifetime;
} answer;

typedef answer question(const void *caller, const void *subject);

/* What `work_out` gives for the caller's object. The subject is any address that tells questions apart. */
answer brisk_answer(const void *caller, const void *subject, question *work_out);

/* Pages of code whose integers have 32 bits for at least such a lifetime. They go with the answers. */
enum { CODE_PAGE_BITS = 12, PAGES = 1024 };
extern INTERNAL atomic_uintptr_t brisk_narrow_pages[UNTIL_ANY_CHANGE][PAGES];

#endif
