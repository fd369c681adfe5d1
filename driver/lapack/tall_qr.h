/* The QR factorization of a few columns that are too long for the caches, in two passes over them. */
#ifndef BRISK_DRIVER_TALL_QR_H
#define BRISK_DRIVER_TALL_QR_H

#include "driver/lapack/blocks.h"

/* For columns of up to so many rows. */
typedef struct {
    ptrdiff_t most_cols, block_rows;
    ptrdiff_t stack_bytes, room_bytes; /* there is a room for each thread */
    int threads;
} tall_plan;

tall_plan brisk_plan_tall_qr(element_type type, ptrdiff_t rows, ptrdiff_t cols);

INLINE ptrdiff_t tall_workspace_bytes(const tall_plan *plan) {
    return plan->stack_bytes + plan->threads * plan->room_bytes;
}

/* A is part of a moderate matrix, and has at least twice as many rows as columns. */
void brisk_tall_qr(element_type type, const tall_plan *plan, matrix_view a, char *tau, char *workspace);

#endif
