/* One tensor transposition of any type, and its comparison with a plain loop. */
#ifndef TEST_TENSOR_H
#define TEST_TENSOR_H

#include "elements.h"
#include "harness.h"

#include <briskblas.h>
#include <complex.h>

/* HPTT's C interface, as its users declare it. */
void sTensorTranspose(const int *, int, float, const float *, const int *, const int *, float, float *,
                      const int *, int, int);
void dTensorTranspose(const int *, int, double, const double *, const int *, const int *, double, double *,
                      const int *, int, int);
void cTensorTranspose(const int *, int, float complex, bool, const float complex *, const int *, const int *,
                      float complex, float complex *, const int *, int, int);
void zTensorTranspose(const int *, int, double complex, bool, const double complex *, const int *,
                      const int *, double complex, double complex *, const int *, int, int);

typedef struct {
    char type;
    int rank, perm[BRISK_MAX_RANK];
    int extents[BRISK_MAX_RANK], outer_a[BRISK_MAX_RANK], outer_b[BRISK_MAX_RANK];
    int a_spacing, b_spacing; /* multiply every stride; HPTT's interface needs 1 */
    bool row_major, conjugate;
    number alpha, beta;
    int b_offset; /* in bytes past a page boundary; negative to end on one */
} tensor;

/* Dense and column-major, with alpha 1 and beta 0. */
tensor plain_tensor(char type, int rank, const int *perm, const int *extents);
/* Any rank up to 7, permutation, order and scalars; often a sub-tensor. About `elements` at most. */
tensor random_tensor(char type, int elements);

brisk_status plan_tensor(brisk_transpose_plan **plan, const tensor *t, brisk_effort effort);
/* With `parts` = 0, through the library's threads; else in that many parts, last first. */
brisk_status execute_plan(const brisk_transpose_plan *plan, const tensor *t, const void *a, void *b,
                          int parts);
void call_hptt(const tensor *t, const void *a, void *b);

/* Runs the plan, or HPTT's function if that is NULL, on small integers. A is read-only with NaN in its gaps,
   and B has markers in its gaps and NaN where it must not be read. Both lie against unmapped pages. */
void check_tensor(const tensor *t, const brisk_transpose_plan *plan, int parts);

/* The plan's description. */
const char *plan_text(const brisk_transpose_plan *plan);

/* The wisdom key of a tensor on one thread, found by measuring it. Forgets all wisdom. */
const char *wisdom_key(const tensor *t);
/* Loads that text as a wisdom file. */
brisk_status load_wisdom_text(const char *text, size_t length);

#endif
