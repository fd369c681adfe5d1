/* One GEMM call of any type through any interface, and its comparison with a plain loop. */
#ifndef TEST_PRODUCT_H
#define TEST_PRODUCT_H

#include "elements.h"
#include "harness.h"

#include <cblas.h>

typedef enum { API_COLUMN_MAJOR, API_ROW_MAJOR, API_FORTRAN, API_BAD_LAYOUT } api;

typedef struct {
    char type;
    api api;
    char trans_a, trans_b; /* N, T, C, or R to conjugate only */
    int m, n, k;
    number alpha, beta;
    int lda, ldb, ldc;
} product;

/* Column-major, alpha 1, beta 0, no gaps. `trans` is two letters. */
product plain_product(char type, const char *trans, int m, int n, int k);
/* Sets the leading dimensions to the least possible, plus `gap`. */
void set_gaps(product *p, int gap);
/* Random gaps, conjugation, alpha and beta, and a random interface to the same column-major problem. */
product varied_product(char type, const char *trans, int m, int n, int k);

/* The elements from the first of an operand to its last. `operand` is 'a', 'b' or 'c'. */
size_t span_of(const product *p, char operand);

enum CBLAS_ORDER cblas_layout(const product *p);
enum CBLAS_TRANSPOSE cblas_trans(char letter);
void call_gemm(const product *p, const void *a, const void *b, void *c);

/* The shape, the seed and the instruction set, for a failure's message. */
const char *describe(const product *p);

/* Calls gemm on small integers, which every order of summation adds exactly. A and B are read-only, with NaN
   in their gaps; C has markers in its gaps, and NaN where it must not be read. Each operand touches an
   unmapped page at its start or its end. With BRISK_VERBOSE, `route` must be the one that ran. */
void check_product(const product *p, const char *route);

/* Random values that do not add exactly, so that the bits of a result show the order of summation. */
void *random_operand(const product *p, char operand);

#endif
