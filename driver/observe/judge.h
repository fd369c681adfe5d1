/* Whether our result and another library's agree, as far as rounding allows. A routine's judge is a call or
   two of these. */
#ifndef BRISK_JUDGE_H
#define BRISK_JUDGE_H

#include "driver/observe/trace.h"
#include "kernel/orthogonal.h"

/* Which elements of a matrix a routine may touch, and what the others are. 0 is all of them. */
enum {
    PART_UPPER = 1,
    PART_LOWER = 2,
    PART_WITHOUT_DIAGONAL = 4, /* which is 1 */
    PART_MIRRORED = 8,       /* the other triangle has the same elements, or their conjugates. Else it is 0 */
    PART_REAL_DIAGONAL = 16, /* its imaginary parts are not read */
    PART_SPOILED = 32,       /* what it holds afterwards is not judged */
};

/* The rows of column j that belong to that part. */
INLINE ptrdiff_t first_row_in(unsigned part, ptrdiff_t j) {
    return part & PART_LOWER ? j + (part & PART_WITHOUT_DIAGONAL ? 1 : 0) : 0;
}
INLINE ptrdiff_t end_row_in(unsigned part, ptrdiff_t j, ptrdiff_t rows) {
    return part & PART_UPPER ? j + (part & PART_WITHOUT_DIAGONAL ? 0 : 1) : rows;
}

/* An array or a scalar of a call. */
typedef struct {
    matrix_view view;
    unsigned part;
    ptrdiff_t bytes; /* of an element, which for pivots and info is an integer */
} operand;

/* An operand before the call, after ours, and after the other library's. For an input the three are the same.
   An output that is not read counts as 0 before. Integers are `down` bytes wide. */
typedef struct {
    element_type type;
    unsigned part;
    matrix_view before, ours, theirs;
} evidence;

INLINE evidence transposed_if(bool turns, evidence e) {
    const unsigned part = e.part ? e.part ^ (PART_UPPER | PART_LOWER) : 0;
    return turns ? (evidence){e.type, part, transpose_of(e.before), transpose_of(e.ours),
                              transpose_of(e.theirs)}
                 : e;
}

bool brisk_is_zero(element_type type, const void *address);

/* C = alpha A B + beta C, where either factor may be conjugated, and B may be C itself. A NULL beta is 1. */
verdict brisk_judge_product(const void *alpha, evidence a, evidence b, const void *beta, evidence c);

/* The same, but the product's transpose is added too. */
verdict brisk_judge_two_products(const void *alpha, evidence a, evidence b, const void *beta, evidence c);

/* Each element of B is a multiple of one element of the input. */
verdict brisk_judge_copy(evidence b);

/* The columns of X solve systems with the triangle T. */
verdict brisk_judge_triangular(evidence t, evidence x);

/* A has been replaced by its LU factors. */
verdict brisk_judge_lu(evidence a, evidence pivots, evidence info);

/* One triangle of A has been replaced by its Cholesky factor. */
verdict brisk_judge_cholesky(const evidence *a, const evidence *info);

/* In these, `form` says how the factors are made of what is stored. They are taken from the evidence. */

/* Each library has used its factors to replace B by a solution, unless its info is positive. */
verdict brisk_judge_solution(factored_matrix form, const evidence *a, const evidence *pivots,
                             const evidence *b, const evidence *info);

/* Factors have been replaced by the inverse of their product, unless they are singular. */
verdict brisk_judge_inverse(factored_matrix form, const evidence *a, const evidence *pivots,
                            const evidence *info);

/* The result is a sum of so many terms that are not negative, or its root. */
verdict brisk_judge_norm(const evidence *result, ptrdiff_t terms);

/* The result estimates the reciprocal of the factors' condition. `norm` is as in a condition_problem. */
verdict brisk_judge_condition(factored_matrix f, const char *norm, const evidence *result,
                              const evidence *info);

/* ---- Reflections and rotations. Where both answers are right, but a vector of ours is the negative of
   theirs, the verdict is FLIPPED ---- */

/* A has been replaced by its QR factors. */
verdict brisk_judge_qr(const evidence *a, const evidence *tau, const evidence *info);

/* C holds those vectors after so many reflectors. */
typedef enum { GIVEN_COLUMNS, GIVEN_ROWS, UNIT_COLUMNS } reflected_vectors;
verdict brisk_judge_reflected(const evidence *c, ptrdiff_t count, reflected_vectors which,
                              const evidence *info);

verdict brisk_judge_least_squares(const evidence *a, bool is_adjoint, const evidence *b,
                                  const evidence *info);

/* A has been replaced by the reflectors that reduce it to the diagonals d and e. */
verdict brisk_judge_tridiagonal(const evidence *a, const evidence *d, const evidence *e, const evidence *tau,
                                const evidence *info);
verdict brisk_judge_bidiagonal(const evidence *a, const evidence *d, const evidence *e, const evidence *tau_q,
                               const evidence *tau_p, const evidence *info);

/* That part of A has those eigenvalues. Unless A is spoiled, it has become their vectors. */
verdict brisk_judge_eigen(const evidence *a, unsigned part, const evidence *values, const evidence *info);

/* U and V' may be empty. */
verdict brisk_judge_svd(const evidence *a, const evidence *values, const evidence *u,
                        const evidence *v_adjoint, const evidence *info);

/* As their kernels' problems. The matrices of the second are its two left ones and its right one. */
verdict brisk_judge_tridiagonal_eigen(const evidence *d, const evidence *e, const evidence *z,
                                      bool sets_identity, const evidence *info);
verdict brisk_judge_bidiagonal_svd(const evidence *d, const evidence *e, bool is_lower,
                                   const evidence turned[3], const evidence *info);

#endif
