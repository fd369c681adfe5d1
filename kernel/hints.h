/* Hints to the optimiser and to the caches. None changes a result. */
#ifndef BRISK_HINTS_H
#define BRISK_HINTS_H

#include "kernel/compiler.h"

/* Unrolls a loop of constant length, so that the arrays it indexes become registers. Sanitizer builds keep
   the loops: unrolled and instrumented, the tiles take many minutes to compile. */
#if defined BRISK_KEEP_LOOPS
#define UNROLL
#elif defined __clang__
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif

enum { CACHE_LINE = 64 };

/* Hides where a pointer came from, at no cost in instructions. Otherwise the optimiser gives each column of a
   tile a running address of its own, and runs out of registers. */
INLINE const char *opaque(const char *pointer) {
    __asm__("" : "+r"(pointer));
    return pointer;
}

INLINE ptrdiff_t opaque_offset(ptrdiff_t offset) {
    __asm__("" : "+r"(offset));
    return offset;
}

/* A prefetch is a hint: it never faults, and its address may lie outside the operands. */
INLINE void prefetch_to_l1(const char *address) { __builtin_prefetch(address, 0, 3); }
INLINE void prefetch_to_l2(const char *address) { __builtin_prefetch(address, 0, 2); }

#endif
