/* A routine's row as data, for one element type. It drives the general path, the tests and the benchmark.
   Arrays of arguments, operands and evidence all have one entry for each argument, in the row's order. */
#ifndef BRISK_ROW_H
#define BRISK_ROW_H

#include "driver/forwarding/policy.h"
#include "driver/observe/judge.h"
#include "interface/entry/arguments.h"

/* What a row's NAMES is made of. Every routine has its standard Fortran name. */
#define WITH_CBLAS 1
#define WITH_WHEELS 2       /* the Fortran name as PyPI's NumPy and SciPy spell it */
#define WITH_WHEELS_CBLAS 4 /* only if one of them imports it */
#define OF_LAPACK 8
#define IN_NUMPY 16            /* a routine of LAPACK that NumPy calls */
#define NEVER_BRIEF 32         /* no call is so short that a copy of the short path for each name would pay */
#define SIGNS_BY_REFLECTORS 64 /* see sign_source */
#define SIGNS_BY_ROTATIONS 128
#define IS_ORTHOGONAL 256 /* it works by reflections or rotations */
#define IS_FUNCTION 512   /* it has a RESULT, writes no integer, and as in LAPACK refuses no argument */
#define BLAS_NAMES (WITH_CBLAS | WITH_WHEELS)
#define LAPACK_NAMES (OF_LAPACK | WITH_WHEELS)
#define ORTHOGONAL_NAMES (LAPACK_NAMES | IS_ORTHOGONAL)

enum { MOST_ARGUMENTS = 16 };

typedef struct {
    char name[8];
    unsigned char kind;  /* an argument_kind */
    unsigned char array; /* the index of the array that a leading dimension or an increment belongs to */
} argument_facts;

/* A call as it came. */
typedef struct {
    const argument *given;
    bool is_fortran, is_wide;
} arrival;

/* Calls a function that has the routine's signature. */
typedef void invoker(void *function, const argument *given);

typedef struct {
    const char *name; /* such as "dgemv" */
    element_type type;
    unsigned names;
    int count;
    const argument_facts *arguments;
    const char *trace_suffix;
    invoker *invoke_fortran, *invoke_cblas;
    /* Writes the flags and then the sizes, as the caller gave them. Returns how many those are. */
    int (*shape)(const arrival *in, ptrdiff_t *integers);
    /* Describes the scalars and arrays of the column-major call, in which two inputs may have changed places.
       Returns the position of the first bad argument, or ARGUMENTS_OK. */
    int (*describe)(const arrival *in, operand *operands);
    /* NULL if no other library has a sound routine to compare with. */
    verdict (*judge)(const arrival *in, const evidence *all);
    /* Runs a small call, or returns false having done nothing. NULL if the routine has no short path. */
    bool (*ran_short_path)(const arrival *in);
    /* Whether the call has good arguments and something to do. */
    bool (*is_forwardable)(const arrival *in);
    /* Checks the call and runs it, or returns ROUTE_INVALID or ROUTE_FALLBACK having done nothing. */
    route_id (*serve)(const arrival *in, call_site *site);
} routine_row;

#define SIGN_SOURCE(names)                                                                                   \
    ((names)&SIGNS_BY_ROTATIONS ? ROTATIONS : (names)&SIGNS_BY_REFLECTORS ? REFLECTORS : NO_CHOICE)

/* For the third extent of an array that is a triangle. */
INLINE unsigned part_of_flags(unsigned uplo, unsigned diag) {
    return (uplo == UPLO_LOWER ? PART_LOWER : PART_UPPER) | (diag == DIAG_UNIT ? PART_WITHOUT_DIAGONAL : 0);
}

/* For one that holds half of a symmetric or a Hermitian matrix. */
INLINE unsigned half_of_flags(unsigned uplo, bool is_hermitian) {
    return part_of_flags(uplo, DIAG_STORED) | PART_MIRRORED | (is_hermitian ? PART_REAL_DIAGONAL : 0);
}

/* With BRISK_ROW_ONLY, a routine's file exports nothing, and passes this to brisk_register_row at start-up.
   The program defines that function. */
typedef struct registered_row {
    const routine_row *row;
    /* Makes so many calls, through CBLAS if the routine has that. Each array moves on by its stride in bytes.
     */
    void (*repeat)(void *function, const argument *first, const ptrdiff_t *strides, long calls);
    double (*flops)(const arrival *in); /* NULL for a routine that only moves elements */
    struct registered_row *next;        /* for the program's use */
} registered_row;

void brisk_register_row(registered_row *new_row);

#endif
