/* Declares this instruction set's and element type's kernel for each routine. */
#ifndef BRISK_GENERIC_ROUTINES_H
#define BRISK_GENERIC_ROUTINES_H

#include "kernel/generic/variants.h"
#include "kernel/kernel.h"

#define DECLARE_KERNEL(name, types) INTERNAL name##_kernel KERNEL(name);
ROUTINE_KERNELS(DECLARE_KERNEL)

#endif
