/* The kinds of argument that a BLAS or LAPACK routine has, and how each is read. */
#ifndef BRISK_ARGUMENTS_H
#define BRISK_ARGUMENTS_H

#include "kernel/types.h"

/* A row names each argument as X(KIND, name, what the comment here shows). `rows`, `cols`, `part` and `least`
   are expressions in the other arguments' names, for the column-major call. A vector is one column. */
typedef enum {
    KIND_CBLAS_LAYOUT, /* which the Fortran routine lacks */
    KIND_LAYOUT,
    KIND_OP,
    KIND_UPLO,
    KIND_SIDE,
    KIND_NORM,
    KIND_ANY_NORM,  /* a norm_kind */
    KIND_TRANSPOSE, /* these two are 1 for the adjoint, and take no third letter */
    KIND_ADJOINT,
    KIND_JOB,
    KIND_TRIDIAGONAL_JOB,
    KIND_SVD_JOB,
    KIND_DIAG,
    KIND_SIZE,          /* optionally, a comparison that is true if it is too large */
    KIND_LEADING,       /* array. It must be at least 1, and at least the array's rows */
    KIND_LOOSE_LEADING, /* array, least */
    KIND_NEW_LEADING,   /* array, least: what the array has after the call */
    KIND_WORK_SIZE,     /* array, least: its length, or WORKSPACE_QUERY */
    KIND_INCREMENT,     /* array */
    KIND_SCALAR,
    KIND_REAL_SCALAR,
    KIND_BETA, /* a scalar which, if 0, says that the updated array is not read */
    KIND_REAL_BETA,
    KIND_GIVEN_NORM,   /* a real that is not negative */
    KIND_INPUT,        /* rows, cols, and optionally the part of them: see part_of_flags */
    KIND_GIVEN_PIVOTS, /* rows, 1: an input of integers */
    KIND_WORK,         /* rows, 1: elements that hold no input and no result */
    KIND_REAL_WORK,
    KIND_INTEGER_WORK,
    KIND_OUTPUT,  /* as an input, but written and not read */
    KIND_UPDATED, /* likewise; read and written */
    KIND_REAL_OUTPUT,
    KIND_REAL_UPDATED,
    KIND_RESULT, /* 1, 1: the real that a function returns. It comes last, and is 0 until it is written */
    KIND_PIVOTS, /* rows, 1: an output of integers */
    KIND_INFO,
} argument_kind;

INLINE bool is_flag(argument_kind kind) { return kind <= KIND_DIAG; }
INLINE bool is_step(argument_kind kind) { return kind >= KIND_LEADING && kind <= KIND_INCREMENT; }
INLINE bool is_alpha(argument_kind kind) { return kind == KIND_SCALAR || kind == KIND_REAL_SCALAR; }
INLINE bool is_beta(argument_kind kind) { return kind == KIND_BETA || kind == KIND_REAL_BETA; }
INLINE bool is_scalar(argument_kind kind) { return kind >= KIND_SCALAR && kind <= KIND_GIVEN_NORM; }
INLINE bool is_written(argument_kind kind) { return kind >= KIND_OUTPUT; }
INLINE bool is_work(argument_kind kind) { return kind >= KIND_WORK && kind <= KIND_INTEGER_WORK; }
INLINE bool is_updated(argument_kind kind) { return kind == KIND_UPDATED || kind == KIND_REAL_UPDATED; }
INLINE bool holds_integers(argument_kind kind) {
    return kind == KIND_GIVEN_PIVOTS || kind == KIND_INTEGER_WORK || kind >= KIND_PIVOTS;
}

enum { WORKSPACE_QUERY = -1 };

/* Of such an argument, in a routine of that type. */
INLINE element_type type_of_argument(argument_kind kind, element_type type) {
    const bool is_real = kind == KIND_REAL_SCALAR || kind == KIND_REAL_BETA || kind == KIND_GIVEN_NORM ||
                         kind == KIND_REAL_WORK || kind == KIND_REAL_OUTPUT || kind == KIND_REAL_UPDATED ||
                         kind == KIND_RESULT;
    return is_real ? real_type_of(type) : type;
}

/* A flag's value counts from 0, in the order of CBLAS's enumeration. */
enum { ROW_MAJOR, COLUMN_MAJOR };
enum { OP_NONE, OP_TRANSPOSE, OP_CONJUGATE_TRANSPOSE, OP_CONJUGATE, OP_INVALID };
enum { UPLO_UPPER, UPLO_LOWER };
enum { SIDE_LEFT, SIDE_RIGHT };
enum { DIAG_STORED, DIAG_UNIT };
enum { NORM_ONE, NORM_INFINITY };
enum { JOB_VALUES, JOB_VECTORS, JOB_FROM_IDENTITY };
enum { SVD_SOME = JOB_VECTORS, SVD_ALL, SVD_OVERWRITE };

typedef struct {
    const char *letters; /* Fortran's, for each value */
    unsigned count;      /* any value from here up is a bad argument */
    unsigned first;      /* CBLAS's number for the value 0 */
} flag_spelling;

INLINE flag_spelling spelling_of(argument_kind kind) {
    return kind == KIND_OP                ? (flag_spelling){"NTCR", 4, 111}
           : kind == KIND_UPLO            ? (flag_spelling){"UL", 2, 121}
           : kind == KIND_DIAG            ? (flag_spelling){"NU", 2, 131}
           : kind == KIND_NORM            ? (flag_spelling){"OI", 2, 0}
           : kind == KIND_ANY_NORM        ? (flag_spelling){"OIMF", 4, 0}
           : kind == KIND_TRANSPOSE       ? (flag_spelling){"NT", 2, 0}
           : kind == KIND_ADJOINT         ? (flag_spelling){"NC", 2, 0}
           : kind == KIND_JOB             ? (flag_spelling){"NV", 2, 0}
           : kind == KIND_TRIDIAGONAL_JOB ? (flag_spelling){"NVI", 3, 0}
           : kind == KIND_SVD_JOB         ? (flag_spelling){"NSAO", 4, 0}
           : kind == KIND_SIDE            ? (flag_spelling){"LR", 2, 141}
                                          : (flag_spelling){"RC", 2, 101};
}

INLINE unsigned flag_of_cblas(argument_kind kind, int given) {
    return (unsigned)given - spelling_of(kind).first;
}

/* One copy serves all routines. */
extern INTERNAL const unsigned char brisk_ops_plus_one[256];

INLINE unsigned flag_of_letter(argument_kind kind, char letter) {
    if (kind == KIND_OP)
        return brisk_ops_plus_one[(unsigned char)letter] - 1U;
    const int capital = (kind == KIND_NORM || kind == KIND_ANY_NORM) && letter == '1' ? 'O'
                        : kind == KIND_ANY_NORM && (letter & ~0x20) == 'E'            ? 'F'
                                                                                      : letter & ~0x20;
    const flag_spelling s = spelling_of(kind);
    return capital == s.letters[0]                   ? 0
           : capital == s.letters[1]                 ? 1
           : s.count == 2 || capital == s.letters[2] ? 2
           : s.count == 3 || capital == s.letters[3] ? 3
                                                     : 4;
}

INLINE char letter_of_flag(argument_kind kind, ptrdiff_t flag) {
    return (char)((size_t)flag < spelling_of(kind).count ? spelling_of(kind).letters[flag] : '?');
}

INLINE bool transposes(unsigned op) { return op == OP_TRANSPOSE || op == OP_CONJUGATE_TRANSPOSE; }
INLINE bool conjugates(unsigned op) { return op & OP_CONJUGATE_TRANSPOSE; }

/* What a flag becomes when its matrix is transposed: the other triangle or side, or an op with or without the
   transposition. A bad value stays bad. */
INLINE unsigned opposite(unsigned flag) { return flag ^ 1; }

/* An integer that CBLAS passes by value. It fills a register or a stack slot whether the caller gave it 32 or
   64 bits, so we take the whole word. Its upper half counts only for a caller with 64-bit integers (a wide
   one), and is forwarded untouched. */
typedef intptr_t blas_word;

INLINE ptrdiff_t word_value(blas_word word, bool is_wide) { return is_wide ? word : (int)word; }

/* Element `index` of an array of the caller's integers. */
INLINE ptrdiff_t integer_at(const void *array, ptrdiff_t index, bool is_wide) {
    return is_wide ? (ptrdiff_t)((const int64_t *)array)[index] : ((const int *)array)[index];
}

INLINE void set_integer(void *to, ptrdiff_t value, bool is_wide) {
    if (is_wide)
        *(int64_t *)to = value;
    else
        *(int *)to = (int)value;
}

#define WHY_WIDTH_IS_UNKNOWN                                                                                 \
    "the process has libraries with 32-bit and with 64-bit integers, and the caller is linked to neither"

/* An argument as it was passed. Fortran passes only pointers. CBLAS passes flags and integers as words, and a
   real scalar as itself. */
typedef union {
    blas_word word;
    float s;
    double d;
    const void *pointer;
} argument;

/* In place of the position of a bad argument. */
enum { ARGUMENTS_OK = -1 };

#endif
