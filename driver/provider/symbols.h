/* Reads the ELF tables of one loaded object. Unlike dlsym, this never waits for another thread's dlopen. */
#ifndef BRISK_SYMBOLS_H
#define BRISK_SYMBOLS_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    uintptr_t base, start, end; /* what the loader adds to its addresses, and where it lies */
    const ElfW(Dyn) * dynamic;
    const char *path;
    const ElfW(Phdr) * segments, *segments_end;
} loaded_object;

loaded_object brisk_object_of(const struct dl_phdr_info *info);
const char *brisk_object_strings(loaded_object object);

/* What this very object defines, or NULL. A filter, such as our libblas.so.3, counts as defining nothing. */
void *brisk_object_symbol(loaded_object object, const char *name);
size_t brisk_symbol_bytes(loaded_object object, const char *name);

/* The word in which the loader puts the address that the object uses for a name, or NULL. The second leaves
   out a function that the object is seen only to call, and never to end by jumping to. */
void *brisk_object_slot(loaded_object object, const char *name);
void *brisk_object_jump(loaded_object object, const char *name);

#endif
