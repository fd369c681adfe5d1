/* Compiler attributes and small helpers that every layer uses. */
#ifndef BRISK_COMPILER_H
#define BRISK_COMPILER_H

#include <stddef.h>
#include <stdint.h>

/* CMake refuses the flags that it can see. This also catches a compiler wrapper's, and a parent project's. */
#if defined __FAST_MATH__ || __FINITE_MATH_ONLY__ || defined __ASSOCIATIVE_MATH__
#error "BriskBLAS cannot be built with fast math: its results depend on IEEE arithmetic"
#endif

#define INLINE static inline __attribute__((always_inline, unused))
#define NOINLINE __attribute__((noinline))
#define EXPORT __attribute__((visibility("default")))
#define INTERNAL __attribute__((visibility("hidden")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

#define JOIN_EXPANDED(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_EXPANDED(a, b, c)
#define QUOTE_EXPANDED(text) #text
#define QUOTE(text) QUOTE_EXPANDED(text)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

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

INLINE ptrdiff_t smaller(ptrdiff_t x, ptrdiff_t y) { return x < y ? x : y; }
INLINE ptrdiff_t larger(ptrdiff_t x, ptrdiff_t y) { return x > y ? x : y; }
/* x y, or the largest number if that overflows. For x, y >= 0. */
INLINE ptrdiff_t capped_product(ptrdiff_t x, ptrdiff_t y) {
    ptrdiff_t product;
    return __builtin_mul_overflow(x, y, &product) ? PTRDIFF_MAX : product;
}
/* For x >= 0 and step > 0. */
INLINE ptrdiff_t divide_down(ptrdiff_t x, ptrdiff_t step) {
    if (step < 1)
        __builtin_unreachable();
    /* Many processors divide 32 bits several times faster than 64. */
    if (!__builtin_constant_p(step) && ((size_t)x | (size_t)step) <= UINT32_MAX)
        return (uint32_t)x / (uint32_t)step;
    return (ptrdiff_t)((size_t)x / (size_t)step);
}
INLINE ptrdiff_t divide_up(ptrdiff_t x, ptrdiff_t step) { return divide_down(x + step - 1, step); }
INLINE ptrdiff_t round_up(ptrdiff_t x, ptrdiff_t step) { return divide_up(x, step) * step; }

/* The size that cuts `total` into the fewest pieces of about `most`, evenly, as a multiple of `step`. */
INLINE ptrdiff_t even_piece(ptrdiff_t total, ptrdiff_t most, ptrdiff_t step) {
    return total <= most ? total : round_up(divide_up(total, divide_up(total, most)), step);
}

#endif
