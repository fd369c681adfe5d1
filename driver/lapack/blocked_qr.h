/* QR and its Q, a block of reflectors at a time. */
#ifndef BRISK_DRIVER_BLOCKED_QR_H
#define BRISK_DRIVER_BLOCKED_QR_H

#include "driver/lapack/block_reflector.h"
#include "driver/lapack/orthogonal.h"
#include "driver/lapack/tall_qr.h"

/* Products use the thread's scratch, so a blocked call has memory of its own. */
typedef struct {
    element_type type;
    tall_plan tall;
    char *memory, *room; /* the second is the first, aligned. Each step uses it in turn */
} qr_workspace;

/* False if the call is not ours. `factored` is the matrix that it factors, if any. */
bool brisk_open_qr_workspace(qr_workspace *w, element_type type, const matrix_view *factored,
                             unsigned standing, call_site *site);
route_id brisk_close_qr_workspace(qr_workspace *w, ptrdiff_t result, ptrdiff_t *info, call_site *site);

void brisk_qr_in_blocks(const qr_workspace *w, matrix_view a, char *tau);
void brisk_form_q_in_blocks(const qr_workspace *w, const form_q_problem *p);
void brisk_apply_q_in_blocks(const qr_workspace *w, const apply_q_problem *p);

INLINE reflectors reflectors_in(matrix_view a, ptrdiff_t count, char *tau) {
    return (reflectors){submatrix_of(a, 0, 0, a.rows, count), tau, a.down};
}

INLINE ptrdiff_t vectors_in(const apply_q_problem *p) { return p->is_from_right ? p->c.rows : p->c.cols; }

#endif
