/* For `briskblas verify`: the fallback repeats a call on a copy of its output, and we compare the results. */
#ifndef BRISK_VERIFY_H
#define BRISK_VERIFY_H

#include "driver/level3/real.h"
#include "driver/observe/trace.h"

typedef struct {
    const char *data; /* column-major */
    ptrdiff_t rows, cols, across;
    enum {
        WHOLE_PRODUCT,
        LOWER_PRODUCT,
        UPPER_PRODUCT,
        SOLVED_COLUMNS,
        SOLVED_ROWS,
        MOVED, /* each element is alpha times one of the input */
    } kind;
} output_matrix;

typedef struct {
    char *copy; /* the output without gaps, and then its old values; NULL if the call is not verified */
    struct {
        int64_t wide;
        int narrow;
    } ld; /* of the copy */
    element_type type;
    output_matrix output;
    void *function;
    uint64_t float_modes;
    unsigned float_flags;
    union { /* set by the caller: how much rounding to allow follows from these */
        gemm_problem product;
        trsm_problem systems;
    };
} verification;

/* Copies the output, if there is a fallback for the routine and memory for the copy. */
void brisk_begin_verifying(verification *v, const forwarding *forward, element_type type,
                           output_matrix output);

/* Sets forward->function, and puts the floating-point flags and traps aside until the comparison ends. */
void brisk_before_second_opinion(verification *v, forwarding *forward);

/* Compares, if the fallback has run, and frees the copy. */
verdict brisk_end_verifying(verification *v, bool has_run);

#endif
