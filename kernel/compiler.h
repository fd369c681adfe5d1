/* Attributes and preprocessor helpers that every layer uses. */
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
#define COLD __attribute__((cold))
#define EXPORT __attribute__((visibility("default")))
#define INTERNAL __attribute__((visibility("hidden")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

#define JOIN_EXPANDED(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_EXPANDED(a, b, c)
#define QUOTE_EXPANDED(text) #text
#define QUOTE(text) QUOTE_EXPANDED(text)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
