/* Our use of the dynamic loader, made safe against its two locks, whose holders may be waiting for the very
   thread that has called us. One guards the list of objects: threadpoolctl waits for Python's interpreter
   under it, and a child of fork may inherit it held for ever. The other is held while a dlopen runs
   constructors. */
#ifndef BRISK_LOADER_H
#define BRISK_LOADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Calls `use` on one thread at a time, while no object can be unloaded. It must not call dlopen, dlsym or
   this function. The generation changes with every load and unload. Leaves errno as it was. */
void brisk_hold_objects(void (*use)(uint64_t generation, void *context), void *context);

/* If not, the lock's holder is not moving, and `use` must not call dl_iterate_phdr. */
static inline bool has_list_lock(uint64_t generation) { return generation % 2 == 0; }

/* Runs a job that calls dlopen or dlsym. If the loader stays busy this returns false with `data` unchanged,
   and a job that has begun goes on with a copy. */
bool brisk_run_errand(void (*job)(void *data), void *data, size_t size);

#endif
