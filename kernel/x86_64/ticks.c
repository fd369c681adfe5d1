#include "kernel/ticks.h"

int64_t brisk_ticks(void) { return (int64_t)__builtin_ia32_rdtsc(); }
