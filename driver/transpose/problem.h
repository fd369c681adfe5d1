/* A transposition, B = alpha * permute(op(A)) + beta * B, as a list of axes with a step in each tensor. */
#ifndef BRISK_TRANSPOSE_PROBLEM_H
#define BRISK_TRANSPOSE_PROBLEM_H

#include "kernel/kernel.h"

enum { MAX_RANK = 32 };

typedef struct {
    ptrdiff_t extent;
    ptrdiff_t a_step, b_step; /* in bytes, and not negative */
} axis;

/* In its simplest form: no extent is 1 or 0, and the axes are in the order of their steps in B. Where one
   axis continues another without a gap in both tensors, the two are fused into one. Only `rank` axes are
   set. */
typedef struct {
    element_type type;
    int rank;
    axis axes[MAX_RANK];
} transpose_problem;

typedef struct {
    const char *a;
    char *b;
    combination how; /* alpha, beta, and whether to conjugate */
} transpose_operands;

/* Start with a rank of 0, add each axis in any order, then fuse. Extents must be positive. */
void brisk_transpose_add_axis(transpose_problem *p, axis x);
void brisk_transpose_fuse(transpose_problem *p);

/* The bytes of B's elements. */
ptrdiff_t brisk_transpose_bytes(const transpose_problem *p);

/* The bytes from the first element of A, or of B, to past its last. Gaps count too. */
ptrdiff_t brisk_transpose_span(const transpose_problem *p, bool of_b);

/* Whether B's steps keep its elements apart, as those of any part of a dense tensor do. */
bool brisk_transpose_output_is_apart(const transpose_problem *p);

/* False if A and B are apart, or are separate blocks of one larger tensor. */
bool brisk_transpose_may_overlap(const transpose_problem *p, const char *a, const char *b);

#endif
