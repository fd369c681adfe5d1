/* The kernels for this processor, and the sizes of its caches. */
#ifndef BRISK_MACHINE_H
#define BRISK_MACHINE_H

#include "kernel/kernel.h"

typedef struct {
    const kernel_table *kernels;
    bool isa_is_forced;           /* BRISK_ISA chose them */
    ptrdiff_t l1_bytes, l2_bytes; /* of one core */
    ptrdiff_t l3_bytes;           /* that one call can count on */
} machine_facts;

/* The first call finds these out. */
const machine_facts *brisk_machine(void);

/* brisk_machine()->kernels without the cost of a call. NULL until the first such call. */
extern INTERNAL const kernel_table *brisk_active_kernels;

#endif
