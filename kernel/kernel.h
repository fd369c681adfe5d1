/* The table of kernels and their contracts.

   A kernel does arithmetic on the memory that it is given. It never allocates, locks, reads a setting or
   calls up, touches no byte outside its operands, and raises no floating-point flag from an idle lane. Its
   result does not depend on alignment. Sizes are at least 1, and steps are in bytes. */
#ifndef BRISK_KERNEL_H
#define BRISK_KERNEL_H

#include "kernel/conv.h"
#include "kernel/factor.h"
#include "kernel/gemm.h"
#include "kernel/level2.h"
#include "kernel/orthogonal.h"
#include "kernel/transpose.h"
#include "kernel/triangle.h"

/* The kernels that each serve a routine. To add one, give its contract header a function type name_kernel and
   an X(name, ALL_TYPES) or X(name, REAL_TYPES); IN_FEW_REGISTERS and REAL_IN_FEW_REGISTERS are for a file
   that is built so. Then define KERNEL(name) in a file of kernel/generic/ that includes
   kernel/generic/routines.h. */
#define ROUTINE_KERNELS(X) LEVEL2_KERNELS(X) TRIANGLE_KERNELS(X) FACTOR_KERNELS(X) ORTHOGONAL_KERNELS(X)

/* Those of one element type. A kernel that the type lacks is NULL. */
#define KERNEL_FIELD(name, types) name##_kernel *name;
typedef struct {
    ROUTINE_KERNELS(KERNEL_FIELD)
} routine_kernels;

typedef struct {
    const char *name;
    bool is_vector;      /* written for an instruction set, unlike the portable kernels */
    bool is_timed_large; /* its skinny and packed routes have been timed against OpenBLAS */
    const gemm_kernels *gemm[TYPE_COUNT];
    const transpose_kernels *transpose[TYPE_COUNT];
    const conv_kernels *conv[REAL_TYPE_COUNT];
    routine_kernels of[TYPE_COUNT];
} kernel_table;

/* The index-th table that this processor and its operating system can run, best first; then NULL. */
const kernel_table *brisk_usable_kernels(int index);

/* Tells processor models apart, for wisdom. No kernel is chosen by it. */
uint32_t brisk_processor_model(void);

/* A thread's rounding and flush-to-zero modes. Setting them also clears its flags and turns its traps off. */
uint64_t brisk_float_modes(void);
void brisk_set_float_modes(uint64_t modes);
/* A thread's floating-point flags. Raising adds to them. */
unsigned brisk_float_flags(void);
void brisk_raise_float_flags(unsigned flags);
/* Puts back both as they were read, traps included. */
void brisk_restore_float_state(uint64_t modes, unsigned flags);

#endif
