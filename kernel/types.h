/* The element types. */
#ifndef BRISK_KERNEL_TYPES_H
#define BRISK_KERNEL_TYPES_H

#include "kernel/hints.h"
#include "kernel/sizes.h"

#include <stdbool.h>

typedef enum { TYPE_S, TYPE_D, TYPE_C, TYPE_Z, TYPE_COUNT } element_type;
enum { REAL_TYPE_COUNT = TYPE_C };

/* A real or complex number in the precision of the problem. */
typedef union {
    float s[2];
    double d[2];
} scalar;

INLINE ptrdiff_t bytes_of(element_type type) { return type == TYPE_S ? 4 : type == TYPE_Z ? 16 : 8; }

INLINE char letter_of_type(element_type type) { return "sdcz"[type]; }

INLINE scalar real_scalar(element_type type, float x) {
    return type == TYPE_S || type == TYPE_C ? (scalar){.s = {x, 0}} : (scalar){.d = {x, 0}};
}

INLINE scalar one_of(element_type type) { return real_scalar(type, 1); }

/* The type of an element's parts. */
INLINE element_type real_type_of(element_type type) { return (element_type)(type % REAL_TYPE_COUNT); }

#endif
