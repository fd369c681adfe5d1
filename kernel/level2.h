/* The contracts of the kernels for a matrix and vectors. Part of kernel.h. */
#ifndef BRISK_LEVEL2_H
#define BRISK_LEVEL2_H

#include "kernel/gemm.h"
#include "kernel/view.h"

#define LEVEL2_KERNELS(X)                                                                                    \
    X(gemv, ALL_TYPES)                                                                                       \
    X(ger, ALL_TYPES)                                                                                        \
    X(symv, ALL_TYPES) X(trmv, ALL_TYPES) X(trsv, ALL_TYPES) X(syr, ALL_TYPES) X(syr2, ALL_TYPES)

/* y = alpha A x + beta y. One step of A is a single element. With beta = 0, y is not read. */
typedef struct {
    matrix_view a;
    const char *x; /* their first elements */
    char *y;
    ptrdiff_t x_step, y_step; /* either may be negative */
    scalar alpha, beta;
    bool conjugates_a; /* read for complex types only */
} gemv_problem;

/* Uses little more than GEMM_STACK_BYTES of stack. */
typedef void gemv_kernel(const gemv_problem *p);

/* A += alpha x y', at any size. A's columns are contiguous. */
typedef struct {
    matrix_view a;
    const char *x, *y;               /* their first elements */
    ptrdiff_t x_step, y_step;        /* either may be negative */
    scalar alpha;                    /* not 0 */
    bool conjugates_x, conjugates_y; /* read for complex types only */
} ger_problem;

/* A block of A gets the same bits as within the whole, if it has all the rows or at least GER_TALL_ROWS. */
typedef void ger_kernel(const ger_problem *p);
enum { GER_TALL_ROWS = 128 };

/* One triangle of a square A whose columns are contiguous, and two vectors. Only that triangle is touched.

     symv   y = alpha A x + beta y                          A is Hermitian, and so symmetric if it is real
     syr    A += alpha x conj(x)'                           likewise; alpha is real
     syr2   A += alpha x conj(y)' + conj(alpha) y conj(x)'  likewise
     trmv   x = op(A) x                                     A is 0 outside its triangle; y is x
     trsv   x = the inverse of op(A) times x                likewise

   A Hermitian diagonal's imaginary parts are not read, and an update leaves them 0. */
typedef struct {
    char *a;
    ptrdiff_t n, across;
    char *x, *y;              /* their first elements */
    ptrdiff_t x_step, y_step; /* either may be negative */
    scalar alpha, beta;       /* alpha is not 0. With beta = 0, y is not read */
    bool is_lower;
    bool conjugates_a;                  /* the memory holds the conjugate of A */
    bool transposes, has_unit_diagonal; /* of trmv and trsv. A unit diagonal is not read */
} half_problem;

/* For symv, syr and syr2: the columns of the triangle that count, as if the others were 0, and room for
   copies of the vectors. The room is aligned to a cache line, and has half_room_bytes. If it is NULL, the
   kernel does all columns by slow loops. */
typedef struct {
    ptrdiff_t first, end;
    char *room;
} half_share;

INLINE ptrdiff_t half_room_bytes(ptrdiff_t vector_bytes) { return 2 * round_up(vector_bytes, CACHE_LINE); }

/* Without a share, it does all columns with room on the stack, for vectors of up to HALF_STACK_BYTES. */
typedef void half_kernel(const half_problem *p, const half_share *share);
enum { HALF_STACK_BYTES = GEMM_STACK_BYTES / 2 };
typedef half_kernel symv_kernel, trmv_kernel, trsv_kernel, syr_kernel, syr2_kernel;

#endif
