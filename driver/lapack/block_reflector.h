/* Several reflectors as one, I - V T V', which is applied by products. */
#ifndef BRISK_DRIVER_BLOCK_REFLECTOR_H
#define BRISK_DRIVER_BLOCK_REFLECTOR_H

#include "driver/lapack/blocks.h"

/* More reflectors make deeper products, and fewer leave less to the kernel that finds them. */
enum { BLOCK_REFLECTORS = 32 };

/* As many rows as `to` has columns. */
INLINE void copy_square(matrix_view to, matrix_view from) {
    for (ptrdiff_t j = 0; j < to.cols; j++)
        memcpy(address_in(to, 0, j), address_in(from, 0, j), (size_t)(to.cols * to.down));
}

/* The workspace of the functions below. */
ptrdiff_t brisk_block_reflector_bytes(element_type type);

/* As the kernel apply_q, for up to BLOCK_REFLECTORS whose columns are contiguous. They may be mirrored. */
void brisk_apply_block(element_type type, const apply_q_problem *p, char *workspace);

/* The same for any number, but one by one and with the problem's own workspace. */
void brisk_apply_singly(element_type type, const apply_q_problem *p);

/* The reflectors become as many of the first columns of their Q, times W unless that is NULL. W is a square
 * with zeros below its diagonal. Of the workspace, this takes only six such squares. */
void brisk_form_block(element_type type, const reflectors *q, const matrix_view *w, char *workspace);

/* The same for one, in a column of its own. */
void brisk_form_singly(element_type type, char *column, ptrdiff_t rows, const char *tau);

#endif
