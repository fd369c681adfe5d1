/* One column-major product, C = alpha A B + beta C, of any element type. */
#ifndef BRISK_GEMM_PROBLEM_H
#define BRISK_GEMM_PROBLEM_H

#include "kernel/gemm.h"

typedef struct {
    gemm_terms terms;
    ptrdiff_t m, n;
    const char *a, *b;
    char *c;
} gemm_problem;

#endif
