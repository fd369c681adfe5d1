/* Makes a call of any routine from its row alone. The benchmark and ctest/rows/ are built on this. */
#ifndef BENCH_ROW_CALL_H
#define BENCH_ROW_CALL_H

#include "interface/entry/row.h"

/* All the rows, by routine and then by type. */
const registered_row *first_row(void);

INLINE argument_kind kind_at(const routine_row *row, int i) { return row->arguments[i].kind; }
INLINE bool is_array(argument_kind kind) { return kind >= KIND_INPUT; }

/* The index of the first argument of that kind, or -1. */
int index_of_kind(const routine_row *row, argument_kind kind);

/* Whether the routine takes a matrix of LU factors, which wants a heavy diagonal as a triangle does. */
INLINE bool takes_factors(const routine_row *row) {
    return row->names & OF_LAPACK && !(row->names & (SIGNS_BY_REFLECTORS | SIGNS_BY_ROTATIONS)) &&
           index_of_kind(row, KIND_PIVOTS) < 0;
}

typedef struct {
    const routine_row *row;
    bool is_fortran, is_wide, has_small_letters;
    struct {
        ptrdiff_t integer; /* a flag's value, a size or a step */
        scalar factor;
        char *array; /* its lowest address */
    } at[MOST_ARGUMENTS];
    /* Written by arrival_of: the arguments as they are passed, and what Fortran's point to. */
    argument given[MOST_ARGUMENTS];
    int64_t stored[MOST_ARGUMENTS];
} row_call;

/* It points into the call. */
arrival arrival_of(row_call *c);

/* The position of the first bad argument, or ARGUMENTS_OK. */
int first_fault(row_call c);

/* Array i as a column-major matrix, or as a column from its lowest address up. Its extents are right once the
   flags and sizes are set, and the rest once its step is. */
operand array_at(row_call c, int i);

/* The least good value of step i, given the arguments before it. */
ptrdiff_t least_step(row_call c, int i);

#define FOR_EACH_ELEMENT(x, i, j)                                                                            \
    for (ptrdiff_t j = 0; j < (x).view.cols; j++)                                                            \
        for (ptrdiff_t i = first_row_in((x).part, j); i < end_row_in((x).part, j, (x).view.rows); i++)

/* From the first byte of an array to its last. */
ptrdiff_t span_of(operand x);

/* A real type drops the imaginary part. */
void store_number(element_type type, void *address, double re, double im);

#endif
