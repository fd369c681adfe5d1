/* Transposition for callers without a plan. Each route_id tells, for tracing, which route a call took. */
#ifndef BRISK_TRANSPOSE_H
#define BRISK_TRANSPOSE_H

#include "driver/runtime/settings.h"
#include "driver/transpose/problem.h"

/* `most_threads` is 0 for the library's limit. alpha must not be 0. */
route_id brisk_transpose(const transpose_problem *p, const transpose_operands *o, int most_threads);

/* B = beta * B, which is what alpha = 0 asks for. It cuts B into `parts`, and does one of them. */
void brisk_transpose_scale(const transpose_problem *p, char *b, scalar beta, int part, int parts);

/* How many threads are worth waking for a tensor of that size. */
int brisk_transpose_threads(ptrdiff_t bytes, int most_threads);

/* A column-major matrix, copied or transposed. The steps are the bytes from one column to the next. */
typedef struct {
    element_type type;
    bool transposes;
    ptrdiff_t rows, cols; /* of A */
    ptrdiff_t a_step, b_step;
} matrix_copy;

void brisk_matrix_problem(transpose_problem *p, const matrix_copy *m);

/* Up to this size, one call of a kernel moves a matrix, without a schedule or threads. */
enum { SMALL_MATRIX_BYTES = 256 << 10 };

INLINE bool is_small_matrix(const matrix_copy *m) {
    return capped_product(m->rows, m->cols) <= SMALL_MATRIX_BYTES / bytes_of(m->type);
}

/* Whether the columns of A and of B, with their gaps, share any address. */
INLINE bool are_nearby(const matrix_copy *m, const void *a, const void *b) {
    return (uintptr_t)b - (uintptr_t)a < (uintptr_t)(m->cols * m->a_step) ||
           (uintptr_t)a - (uintptr_t)b < (uintptr_t)((m->transposes ? m->rows : m->cols) * m->b_step);
}

/* `change` is what to do to each element on its way; NULL copies the bits. */
INLINE void copy_directly(const matrix_copy *m, const char *a, char *b, const combination *change) {
    brisk_active_kernels->transpose[m->type]->move_matrix[m->transposes](a, m->a_step, b, m->b_step, m->cols,
                                                                         m->rows, change);
}

/* Whether, in place, each element stays where it is or changes places with one other. */
INLINE bool keeps_its_places(const matrix_copy *m) {
    return m->a_step == m->b_step && (!m->transposes || m->rows == m->cols);
}

/* For a matrix that keeps_its_places. */
INLINE void copy_directly_in_place(const matrix_copy *m, char *matrix, const combination *change) {
    if (m->transposes)
        brisk_active_kernels->transpose[m->type]->exchange(
            &(square_part){matrix, m->a_step, 0, m->rows, 0, m->rows}, change);
    else if (change)
        copy_directly(m, matrix, matrix, change);
}

/* omatcopy and imatcopy, at any size. beta must be 0, and alpha must not. */
route_id brisk_copy_matrix(const matrix_copy *m, const transpose_operands *o);
route_id brisk_copy_matrix_in_place(const matrix_copy *m, char *matrix, const combination *change);

/* For operands that are_nearby. If they overlap, B gets what A held before the call. */
route_id brisk_copy_matrix_nearby(const matrix_copy *m, const transpose_operands *o);

#endif
