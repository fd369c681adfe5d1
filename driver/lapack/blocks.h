/* What LAPACK's drivers share: room for the kernels, the policy, and level 3 on the blocks of a matrix. */
#ifndef BRISK_DRIVER_BLOCKS_H
#define BRISK_DRIVER_BLOCKS_H

#include "driver/lapack/lapack.h"

/* Serves any small call, so that none but a thread's first allocates. */
enum { SMALL_ROOM_BYTES = 288 << 10 };

/* For a kernel's copy of that matrix, in the thread's scratch. NULL if there is none to be had. */
char *brisk_room_for(element_type type, const matrix_view *a);

/* Whether a call that the short path has declined goes to site->function. A small one was unusual. */
bool brisk_leaves_to_lapack(call_site *site, bool is_small, tuned_route route, element_type type,
                            ptrdiff_t work);

/* The multiply-adds of a solve, for brisk_leaves_to_lapack. */
INLINE ptrdiff_t work_of_solve(ptrdiff_t n, ptrdiff_t sides) {
    return capped_product(capped_product(n, n), sides);
}

/* Whether no entry of the triangle, beside its diagonal, is NaN or near overflow. */
bool brisk_is_ordinary_triangle(element_type type, matrix_view a, bool is_lower);

INLINE matrix_view share_of_columns(matrix_view a, ptrdiff_t index, ptrdiff_t shares) {
    const ptrdiff_t first = a.cols * index / shares;
    return submatrix_of(a, 0, first, a.rows, a.cols * (index + 1) / shares - first);
}

/* As on every instruction set but AVX-512. */
INLINE bool has_short_vectors(element_type type) {
    return brisk_active_kernels->gemm[type]->lanes * bytes_of(type) < CACHE_LINE;
}

/* For contiguous columns. */
INLINE void clear_matrix(matrix_view a) {
    for (ptrdiff_t j = 0; j < a.cols && a.rows > 0; j++)
        memset(address_in(a, 0, j), 0, (size_t)(a.rows * a.down));
}

/* The order of the first half of a triangle. It fills whole tiles, if it is large enough. */
INLINE ptrdiff_t first_half(ptrdiff_t n) { return round_up(n / 2, n > 32 ? 16 : 1); }

/* A square matrix in halves. `beside` is the block that a triangle has between them. */
typedef struct {
    matrix_view first, second, beside;
} halves;

INLINE halves halves_of(matrix_view a, bool is_lower) {
    const ptrdiff_t half = first_half(a.rows), rest = a.rows - half;
    return (halves){submatrix_of(a, 0, 0, half, half), submatrix_of(a, half, half, rest, rest),
                    is_lower ? submatrix_of(a, half, 0, rest, half) : submatrix_of(a, 0, half, half, rest)};
}

typedef enum { MULTIPLY, MULTIPLY_AND_NEGATE, SOLVE } factor_use;

/* Applies the lower or the upper factor to the columns of x, whose rows may be contiguous instead. To apply
   one from the right, turn both. */
void brisk_apply_factor(element_type type, factor_use use, const factored_matrix *f, bool is_upper,
                        matrix_view x);

/* As the kernel, but threads share the columns. */
void brisk_exchange_rows(element_type type, const matrix_view *a, pivot_list pivots, ptrdiff_t first,
                         ptrdiff_t end);

/* C = alpha A B + beta C, where C's rows may be contiguous instead. With no terms, beta must be 1. */
typedef struct {
    matrix_view c, a, b;
    float alpha, beta;
    unsigned conjugate;
} product;

void brisk_multiply_blocks(element_type type, const product *p);

INLINE void subtract_product(element_type type, matrix_view c, matrix_view a, matrix_view b) {
    brisk_multiply_blocks(type, &(product){c, a, b, -1, 1, 0});
}

/* One triangle of C gains `sign` times A A', or with `turns` A' A, where ' also conjugates. */
void brisk_add_square(element_type type, float sign, matrix_view c, bool is_lower, matrix_view a, bool turns);

/* brisk_run_solve's own route, at any size. */
void brisk_solve_in_blocks(element_type type, const solve_problem *p);

#endif
