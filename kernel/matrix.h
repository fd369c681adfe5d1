/* The contracts of the matrix toolkit's kernels, on the host and on CUDA. Valid C and C++.

   They keep the rules of kernel.h, except that they may raise any floating-point flag. */
#ifndef BRISK_KERNEL_MATRIX_H
#define BRISK_KERNEL_MATRIX_H

#include "kernel/hints.h"
#include "kernel/sizes.h"

#include <stdbool.h>

/* How an element lies in memory. An int64 is one word of double precision. */
typedef enum { NO_OPERAND, ONE_WORD, TWO_WORDS, ONE_FLOAT } element_layout;

INLINE ptrdiff_t bytes_of_layout(element_layout layout, ptrdiff_t word_bytes) {
    return layout == ONE_FLOAT ? 4 : layout == TWO_WORDS ? 2 * word_bytes : word_bytes;
}

/* X(constant, function in matrix/elements.h, layouts of the result and of each operand) */
// clang-format off
#define FUNCTIONS_OF_ANY_PRECISION(X) \
    X(MAP_COPY,             same,               ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_ADD,              real_add,           ONE_WORD,  ONE_WORD,  ONE_WORD) \
    X(MAP_SUBTRACT,         real_subtract,      ONE_WORD,  ONE_WORD,  ONE_WORD) \
    X(MAP_MULTIPLY,         real_multiply,      ONE_WORD,  ONE_WORD,  ONE_WORD) \
    X(MAP_DIVIDE,           real_divide,        ONE_WORD,  ONE_WORD,  ONE_WORD) \
    X(MAP_POWER,            real_power,         ONE_WORD,  ONE_WORD,  ONE_WORD) \
    X(MAP_SIN,              real_sin,           ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_COS,              real_cos,           ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_ABS,              real_abs,           ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_SIGN,             real_sign,          ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_MASK,             real_mask,          ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_ANGLE,            real_angle,         ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_IMAG,             imaginary_part,     ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_TO_COMPLEX,       same,               TWO_WORDS, ONE_WORD,  NO_OPERAND) \
    X(MAP_FROM_PARTS,       from_parts,         TWO_WORDS, ONE_WORD,  ONE_WORD) \
    X(MAP_COMPLEX_COPY,     same,               TWO_WORDS, TWO_WORDS, NO_OPERAND) \
    X(MAP_COMPLEX_ADD,      complex_add,        TWO_WORDS, TWO_WORDS, TWO_WORDS) \
    X(MAP_COMPLEX_SUBTRACT, complex_subtract,   TWO_WORDS, TWO_WORDS, TWO_WORDS) \
    X(MAP_COMPLEX_MULTIPLY, complex_multiply,   TWO_WORDS, TWO_WORDS, TWO_WORDS) \
    X(MAP_COMPLEX_DIVIDE,   complex_divide,     TWO_WORDS, TWO_WORDS, TWO_WORDS) \
    X(MAP_COMPLEX_POWER,    complex_power,      TWO_WORDS, TWO_WORDS, ONE_WORD) \
    X(MAP_COMPLEX_SIN,      complex_sin,        TWO_WORDS, TWO_WORDS, NO_OPERAND) \
    X(MAP_COMPLEX_COS,      complex_cos,        TWO_WORDS, TWO_WORDS, NO_OPERAND) \
    X(MAP_COMPLEX_SIGN,     complex_sign,       TWO_WORDS, TWO_WORDS, NO_OPERAND) \
    X(MAP_COMPLEX_CONJ,     complex_conjugate,  TWO_WORDS, TWO_WORDS, NO_OPERAND) \
    X(MAP_COMPLEX_ABS,      complex_abs,        ONE_WORD,  TWO_WORDS, NO_OPERAND) \
    X(MAP_COMPLEX_MASK,     complex_mask,       ONE_WORD,  TWO_WORDS, NO_OPERAND) \
    X(MAP_COMPLEX_ANGLE,    complex_angle,      ONE_WORD,  TWO_WORDS, NO_OPERAND) \
    X(MAP_COMPLEX_REAL,     same,               ONE_WORD,  TWO_WORDS, NO_OPERAND) \
    X(MAP_COMPLEX_IMAG,     imaginary_part,     ONE_WORD,  TWO_WORDS, NO_OPERAND)

#define FUNCTIONS_OF_DOUBLE_PRECISION(X) \
    X(MAP_INTEGER_ADD,      integer_add,        ONE_WORD,  ONE_WORD,  ONE_WORD) \
    X(MAP_INTEGER_SUBTRACT, integer_subtract,   ONE_WORD,  ONE_WORD,  ONE_WORD) \
    X(MAP_INTEGER_MULTIPLY, integer_multiply,   ONE_WORD,  ONE_WORD,  ONE_WORD) \
    X(MAP_INTEGER_ABS,      integer_abs,        ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_INTEGER_SIGN,     integer_sign,       ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_INTEGER_MASK,     integer_mask,       ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_FROM_INTEGER,     from_integer,       ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_TO_INTEGER,       to_integer,         ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_FROM_FLOAT,       same,               ONE_WORD,  ONE_FLOAT, NO_OPERAND) \
    X(MAP_TO_FLOAT,         same,               ONE_FLOAT, ONE_WORD,  NO_OPERAND) \
    X(MAP_SORT_KEY,         sort_key,           ONE_WORD,  ONE_WORD,  NO_OPERAND) \
    X(MAP_FROM_SORT_KEY,    from_sort_key,      ONE_WORD,  ONE_WORD,  NO_OPERAND)

#define MAP_CONSTANT(constant, function, result, a, b) constant,
typedef enum {
    FUNCTIONS_OF_ANY_PRECISION(MAP_CONSTANT)
    FUNCTIONS_OF_DOUBLE_PRECISION(MAP_CONSTANT)
    MAP_COUNT
} map_function;
// clang-format on

typedef struct {
    const char *data;
    ptrdiff_t row_step; /* 0 repeats one row */
    bool repeats;       /* a row has one element, which meets every column */
} map_operand;

/* result(i, j) = f(a(i, j), b(i, j)). The result is dense, and may be an operand of its shape and layout. */
typedef struct {
    ptrdiff_t rows, cols;
    char *result;
    map_operand a, b;
} map_job;

/* `count` lines of `bytes`, a multiple of 4, which do not overlap. */
typedef struct {
    char *to;
    const char *from;
    ptrdiff_t to_step, from_step;
    ptrdiff_t count, bytes;
} copy_job;

/* Line i of `to` is line indices[i] of the `limit` lines of `from`. Lines may have 0 bytes. */
typedef struct {
    char *to;
    const char *from;
    const int64_t *indices;
    ptrdiff_t count, limit, bytes;
} gather_job;

/* The bytes of one element of any type. */
typedef union {
    float s[2];
    double d[2];
    int64_t integer;
    uint32_t words[4];
} any_element;

/* ---- On the host ---- */

typedef void map_kernel(const map_job *job);
/* Stores the greatest of `count` words, or a NaN from among them. */
typedef void maximum_kernel(char *result, const char *from, ptrdiff_t count, bool are_integers);

typedef enum { OF_INTEGERS, OF_REALS, OF_COMPLEX_NUMBERS } element_kind;

/* Lists the elements that are not 0, and returns their number. `to` has room for all. */
typedef ptrdiff_t nonzero_kernel(int64_t *to, const char *from, ptrdiff_t count, element_kind kind);

/* Sorts each row of words as MAP_SORT_KEY would order them. `to` may be `from`. */
typedef void sort_kernel(char *to, const char *from, ptrdiff_t rows, ptrdiff_t cols, bool are_integers);

/* Of one instruction set and precision. */
typedef struct {
    map_kernel *map[MAP_COUNT];
    maximum_kernel *maximum;
    nonzero_kernel *nonzero;
    sort_kernel *sort;
} matrix_kernels;

void brisk_fill_elements(char *to, ptrdiff_t count, ptrdiff_t bytes, const any_element *element);
void brisk_copy_lines(const copy_job *job);
/* Stops at an index that is out of range, and returns its position; else the count. */
ptrdiff_t brisk_gather_lines(const gather_job *job);

/* For each set of 8 lanes, given by its bits: the numbers of its lanes, and then of the others, as nibbles
   from the lowest up. */
extern INTERNAL const int32_t brisk_front_orders[256];

#endif
