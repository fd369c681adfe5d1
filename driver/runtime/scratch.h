/* Each thread's scratch memory: kept between calls, and freed when the thread ends. */
#ifndef BRISK_SCRATCH_H
#define BRISK_SCRATCH_H

#include <stddef.h>

#define SCRATCH_LIMIT ((ptrdiff_t)8 << 20)
#define MODEST_SCRATCH ((ptrdiff_t)448 << 10)

/* At least `bytes`, aligned to a cache line and valid until this thread asks again. NULL when memory has run
   out, or above SCRATCH_LIMIT. */
char *brisk_scratch(ptrdiff_t bytes);

/* The same memory, for work too small to be worth 2 MB a thread: up to MODEST_SCRATCH takes no huge page. */
char *brisk_modest_scratch(ptrdiff_t bytes);

/* A large block for one call, in huge pages where the system allows it. Release it with free. */
char *brisk_allocate_large(ptrdiff_t bytes);

#endif
