/* The processors of the whole process. Linux keeps only a mask for each thread, which a new thread inherits,
   so the mask of a pinned caller would confine all the workers to its processor. */
#ifndef BRISK_AFFINITY_H
#define BRISK_AFFINITY_H

#include <sched.h>
#include <stdbool.h>

/* False if the system does not tell. It may change errno. */
bool brisk_process_affinity(cpu_set_t *processors);

#endif
