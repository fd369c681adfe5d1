/* The contracts of the kernels for triangles. Part of kernel.h. Each uses little more than GEMM_STACK_BYTES
   of stack. */
#ifndef BRISK_KERNEL_TRIANGLE_H
#define BRISK_KERNEL_TRIANGLE_H

#include "kernel/gemm.h"

#define TRIANGLE_KERNELS(X) X(syrk, ALL_TYPES) X(trsm, ALL_TYPES) X(trmm, ALL_TYPES)

/* alpha A B, where A has n rows and B has n columns. */
typedef struct {
    gemm_terms terms;
    const char *a, *b;
} update_product;

/* One triangle of C = beta C + one product or two, whose sum is symmetric or Hermitian. They have the same k
   and transpositions, and the second has a beta of 1. A Hermitian diagonal's imaginary parts are not read,
   and become 0. */
typedef struct {
    update_product products[2];
    char *c;
    ptrdiff_t n;
    int count;
    bool is_lower, is_hermitian;
} rank_update;

/* Computes some strips of rows, at any size. A strip has gemm's panel_rows, and the first has the longest
   rows. Strips beyond the triangle are ignored. */
typedef void syrk_kernel(const rank_update *p, ptrdiff_t first_strip, ptrdiff_t end_strip);

/* Up to this order, long contiguous rows may be multiplied as they lie. */
enum { SYRK_MOST_DOTS = 16 };

enum { TRIANGLE_MOST_SIZE = 128 };

/* A lower triangle, with T(i, l) at first + i * down + l * across. An upper one is walked from its far end,
   by negative steps. */
typedef struct {
    const char *first;
    ptrdiff_t down, across;
    ptrdiff_t size;
    bool has_unit_diagonal; /* which is then not read */
    bool conjugates;        /* the memory holds the conjugate of T. Read for complex types only */
    scalar alpha;
} triangle;

/* trsm replaces each vector b with the x for which T x = alpha b, and trmm with alpha T b, for a size up to
   TRIANGLE_MOST_SIZE. Element i of vector j is at x + i * step + j * next_vector. Either next_vector is one
   element, or step is plus or minus one. Among at least TRIANGLE_MANY_VECTORS, a vector gets the same bits
   wherever it stands. */
typedef void triangle_kernel(const triangle *t, char *x, ptrdiff_t step, ptrdiff_t next_vector,
                             ptrdiff_t vectors);
enum { TRIANGLE_MANY_VECTORS = 32 };
typedef triangle_kernel trsm_kernel, trmm_kernel;

#endif
