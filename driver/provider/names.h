/* The names under which programs call the routines that we may forward. */
#ifndef BRISK_NAMES_H
#define BRISK_NAMES_H

#include "kernel/types.h"

/* The OpenBLAS in PyPI's SciPy has the prefix scipy_. That in its NumPy also has 64-bit integers, and the
   suffix 64_. */
typedef enum { STANDARD_NAMES, WHEEL_NAMES, WIDE_WHEEL_NAMES, FAMILY_COUNT } name_family;

typedef enum {
    ROUTINE_GEMM,
    ROUTINE_OMATCOPY,
    ROUTINE_GEMV,
    ROUTINE_SYRK,
    ROUTINE_TRSM,
    ROUTINE_KINDS
} routine_kind;

/* A kind, an interface and a type. */
typedef int routine_id;
enum { ROUTINES_OF_A_KIND = 2 * TYPE_COUNT, ROUTINE_COUNT = ROUTINE_KINDS * ROUTINES_OF_A_KIND };

INLINE routine_id routine_of(routine_kind kind, bool is_fortran, element_type type) {
    return (int)kind * ROUTINES_OF_A_KIND + (is_fortran ? TYPE_COUNT : 0) + (int)type;
}

typedef struct {
    char text[48];
} symbol_name;

/* What a family calls the symbol with that standard name. */
symbol_name brisk_name_in(name_family family, const char *standard);
symbol_name brisk_routine_name(name_family family, routine_id routine);

#endif
