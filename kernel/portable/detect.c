/* An architecture without kernels of its own. */
#include "kernel/kernel.h"

extern const kernel_table brisk_portable_kernels;

const kernel_table *brisk_usable_kernels(int index) { return index == 0 ? &brisk_portable_kernels : NULL; }

uint32_t brisk_processor_model(void) { return 0; }
