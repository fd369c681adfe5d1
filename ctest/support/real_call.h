/* One call of gemv, syrk or trsm through any interface, and its operands. */
#ifndef TEST_REAL_CALL_H
#define TEST_REAL_CALL_H

#include "elements.h"
#include "harness.h"

enum { ROUNDS = IS_SANITIZED || IS_EMULATED ? 250 : 2500, MARKER = 12345 };

/* One call. Flags count from 0 in CBLAS's order.
   `layout` is 0 for row-major, 1 for column-major, and 2 for Fortran. */
typedef struct {
    char type;
    int layout, side, uplo, trans, diag;
    int m, n, k;
    int ld_step; /* if not 0, leading dimensions are the least multiple of this */
    double alpha, beta;
} call;

/* A matrix that touches an unmapped page. A vector is one row, whose leading dimension is its increment. */
typedef struct {
    char type;
    int rows, cols, ld;
    bool by_rows;
    size_t span;
    char *data;
    const char *read_only;
} matrix;

double at(const matrix *x, int i, int j);
void set(const matrix *x, int i, int j, double value);

/* Small integers, with `gap` between them. A slot, 0 to 2, holds one operand at a time. */
matrix new_matrix(int slot, const call *c, int rows, int cols, double gap);
matrix new_vector(int slot, const call *c, int length, double gap);

void call_gemv(const call *c, const matrix *a, const matrix *x, const matrix *y);
void call_syrk(const call *c, const matrix *a, const matrix *out);
void call_trsm(const call *c, const matrix *a, const matrix *b);

static inline bool turns(const call *c) { return c->trans == 1 || c->trans == 2; }

call random_call(void);
/* Small, with alpha = 1, and a beta of infinity, 0 or 1 by turns. */
call call_for_infinities(int round);
/* The four bits give the side, the triangle, the transposition and the layout. Alpha is not 0. */
call call_with_flags(int flags);

void check_random_calls(unsigned stream, void (*check)(const call *));
/* With such leading dimensions. */
void check_powers_of_two(int rounds, void (*check)(const call *));

void set_all(const matrix *x, double value);
/* For what must not be read. */
void spoil(const matrix *x);
/* A copy, gaps included, in which to build what is expected. expect_equal frees it, and also requires that
   neither FE_INVALID nor FE_DIVBYZERO is set. */
matrix copy_of(const matrix *x);
void expect_equal(const call *c, const matrix *got, matrix expected);
void fail_with(const call *c, const char *what);

#endif
