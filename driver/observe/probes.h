/* What the judges of reflections and rotations share. They hold both sides of an identity between matrices
   against one vector, a probe, which takes about as long as reading the matrices. */
#ifndef BRISK_OBSERVE_PROBES_H
#define BRISK_OBSERVE_PROBES_H

#include "driver/observe/factors.h"

/* One library's, or the input. */
typedef enum { BEFORE, OURS, THEIRS } witness;

typedef struct {
    element_type type;
    unsigned part;
    matrix_view view;
    bool is_conjugated;
} matrix;

static inline matrix matrix_in(const evidence *e, witness who) {
    return (matrix){e->type, e->part, who == BEFORE ? e->before : who == OURS ? e->ours : e->theirs, false};
}

static inline matrix with_part(unsigned part, matrix a) {
    a.part = part;
    return a;
}

static inline matrix block_of(matrix a, ptrdiff_t i, ptrdiff_t j, ptrdiff_t rows, ptrdiff_t cols) {
    a.view = submatrix_of(a.view, i, j, rows, cols);
    return a;
}

static inline matrix adjoint_of(matrix a) {
    const unsigned halves = PART_UPPER | PART_LOWER;
    return (matrix){a.type, a.part & halves ? a.part ^ halves : a.part, transpose_of(a.view),
                    !a.is_conjugated};
}

/* With what its part implies. */
number brisk_entry(const matrix *a, ptrdiff_t i, ptrdiff_t j);

/* Frobenius's. */
double brisk_norm(const matrix *a);

/* Three vectors that are long enough for any of a call's matrices. The functions below work on x.
 */
typedef struct {
    number *x, *spare, *kept;
} probe;

/* Runs `holds` for each library. A fault of the other library counts only if its info is 0 too. Returns the
   verdict, which names the first entry of `shown` that differs. */
typedef bool identity_check(const void *context, witness who, probe *p);
verdict brisk_judge_both(identity_check *holds, const void *context, ptrdiff_t length, const evidence *shown,
                         const evidence *info);

/* Always the same entries, each about 1 in size. */
void brisk_start_probe(probe *p, ptrdiff_t length);
void brisk_load_probe(probe *p, const matrix *column);

void brisk_multiply_probe(probe *p, const matrix *a);

/* By the diagonal d, and by e above it, below it, or both, as the PART bits say. */
void brisk_multiply_by_diagonals(probe *p, const matrix *d, const matrix *e, unsigned sides);

/* By the Q, or its adjoint, whose reflectors are in v. They act on the probe's entries from `first` on. */
void brisk_reflect_probe(probe *p, ptrdiff_t first, const matrix *v, const matrix *tau, bool is_adjoint);

double brisk_probe_length(const probe *p, ptrdiff_t length);

/* Sets x aside. */
void brisk_keep_probe(probe *p);

/* Whether x is what was set aside, within the rounding of so many terms that have that size. */
bool brisk_is_as_kept(const probe *p, ptrdiff_t length, element_type type, ptrdiff_t terms, double size);

/* The rounding of a long sum grows with about the root of its length. */
static inline ptrdiff_t terms_of_sum(ptrdiff_t length) { return (ptrdiff_t)__builtin_sqrt((double)length); }

/* Anything smaller beside the norm, rounding may give either sign or direction. */
static inline double least_significant(element_type type, double norm) {
    return norm * (is_single(type) ? 0x1p-10 : 0x1p-26);
}

static inline verdict flipped_at(const evidence *e, ptrdiff_t i, ptrdiff_t j) {
    verdict v = differs_at(e, i, j);
    v.kind = FLIPPED;
    return v;
}

#endif
