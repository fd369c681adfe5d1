/* A library is in the loader's list before its pointers are filled in, and its code crashes until they are.
   dladdr would wait for that, and also for the library's constructors. */
#ifndef BRISK_RELOCATION_H
#define BRISK_RELOCATION_H

#include <link.h>
#include <stdbool.h>

/* For a shared library at `base`, with that dynamic section. */
bool brisk_is_relocated(uintptr_t base, const ElfW(Dyn) * dynamic);

#endif
