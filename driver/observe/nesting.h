/* Whether a call comes from within another that we passed on: a forwarded LAPACK calls BLAS, and so us. This
   is kept only while calls are watched. */
#ifndef BRISK_NESTING_H
#define BRISK_NESTING_H

#include "kernel/compiler.h"

#include <stdbool.h>

/* An address in the stack frame of the outer call, plus 1 if that is the second opinion of `briskblas
   verify`. A call whose frame is not below it shows that the outer one was left by longjmp. */
typedef uintptr_t nesting;
#define NOT_NESTED ((nesting)0)

/* For calls that the current function makes. */
INLINE nesting nesting_here(bool is_second_opinion) {
    return (uintptr_t)__builtin_frame_address(0) + is_second_opinion;
}
INLINE bool is_in_second_opinion(nesting n) { return n & 1; }

/* Of this thread. `here` is nesting_here(false). */
nesting brisk_nesting(nesting here);
void brisk_set_nesting(nesting n);

#endif
