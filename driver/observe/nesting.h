/* Whether a call comes from within another that we passed on: a forwarded LAPACK calls BLAS, and so us. This
   is kept only while calls are watched, or for a call that goes alone. */
#ifndef BRISK_NESTING_H
#define BRISK_NESTING_H

#include "kernel/compiler.h"

#include <stdbool.h>

/* An address in the stack frame of the outer call, plus 1 if that goes alone: all calls within it are
   forwarded. So does the second opinion of `briskblas verify`. A call whose frame is not below it shows that
   the outer one was left by longjmp. */
typedef uintptr_t nesting;
#define NOT_NESTED ((nesting)0)

/* For calls that the current function makes. */
INLINE nesting nesting_here(bool goes_alone) { return (uintptr_t)__builtin_frame_address(0) + goes_alone; }
INLINE bool is_in_lone_call(nesting n) { return n & 1; }

/* Of this thread. `here` is nesting_here(false). */
nesting brisk_nesting(nesting here);
void brisk_set_nesting(nesting n);

#endif
