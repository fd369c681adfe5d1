/* One call of gemv, syrk or trsm through any interface, and its operands. */
#ifndef TEST_REAL_CALL_H
#define TEST_REAL_CALL_H

#include "elements.h"
#include "harness.h"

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

#endif
