/* The cheapest clock that the processor has. Each architecture's ticks.c reads it. */
#ifndef BRISK_TICKS_H
#define BRISK_TICKS_H

#include <stdint.h>

/* Rises at a steady rate, which is the same for all cores and processes, but is not known beforehand. */
int64_t brisk_ticks(void);

#endif
