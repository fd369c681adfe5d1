#include "driver/lapack/blocked_qr.h"

#include <errno.h>
#include <stdlib.h>

bool brisk_open_qr_workspace(qr_workspace *w, element_type type, const matrix_view *factored,
                             unsigned standing, call_site *site) {
    if (brisk_forwards(site, standing))
        return false;
    *w = (qr_workspace){.type = type};
    if (factored)
        w->tall = brisk_plan_tall_qr(type, factored->rows, factored->cols);
    const ptrdiff_t of_blocks = brisk_block_reflector_bytes(type);
    const int saved_errno = errno;
    w->memory = malloc((
        size_t)(CACHE_LINE + larger(of_blocks, larger(NARROW_KERNEL_BYTES, tall_workspace_bytes(&w->tall)))));
    errno = saved_errno;
    w->room = (char *)round_up((ptrdiff_t)w->memory, CACHE_LINE);
    return w->memory;
}

route_id brisk_close_qr_workspace(qr_workspace *w, ptrdiff_t result, ptrdiff_t *info, call_site *site) {
    free(w->memory);
    return outcome_of(result, ROUTE_BLOCKED, info, site);
}

/* Those from `first` on, within the rows that they change. */
static reflectors panel_of(const reflectors *q, ptrdiff_t first, ptrdiff_t most) {
    return (reflectors){submatrix_of(q->v, first, first, q->v.rows - first, smaller(most, q->v.cols - first)),
                        q->tau + first * q->tau_step, q->tau_step};
}

/* Applies a panel that starts at the diagonal entry `first` of A to the columns after it. */
static void reflect_rest(const qr_workspace *w, const reflectors *panel, matrix_view a, ptrdiff_t first,
                         bool is_adjoint) {
    const ptrdiff_t end = first + panel->v.cols;
    if (end < a.cols)
        brisk_apply_block(w->type,
                          &(apply_q_problem){*panel,
                                             submatrix_of(a, first, end, a.rows - first, a.cols - end),
                                             .is_adjoint = is_adjoint},
                          w->room);
}

void brisk_qr_in_blocks(const qr_workspace *w, matrix_view a, char *tau) {
    const reflectors q = reflectors_in(a, smaller(a.rows, a.cols), tau);
    for (ptrdiff_t first = 0, width; first < q.v.cols; first += width) {
        qr_problem part = {submatrix_of(a, first, first, a.rows - first, a.cols - first),
                           tau + first * a.down, .is_a_moderate = true};
        const bool is_last = suits_kernel(room_of_qr(w->type, &part), part.a.rows, part.a.cols);
        if (!is_last)
            part.a.cols = smaller(q.v.cols - first, BLOCK_REFLECTORS);
        if (room_of_qr(w->type, &part) > NARROW_KERNEL_BYTES)
            part.a.cols = smaller(part.a.cols, w->tall.most_cols);
        if (room_of_qr(w->type, &part) > NARROW_KERNEL_BYTES)
            brisk_tall_qr(w->type, &w->tall, part.a, part.tau, w->room);
        else
            kernels_of(w->type)->qr(&part, w->room, false);
        width = part.a.cols;
        reflect_rest(w, (reflectors[]){reflectors_in(part.a, width, part.tau)}, a, first, true);
    }
}

/* From the last panel back, so that each meets only the rows and columns from its own on. */
void brisk_form_q_in_blocks(const qr_workspace *w, const form_q_problem *p) {
    const matrix_view a = p->a;
    const reflectors q = reflectors_in(a, p->count, p->tau);
    const scalar one = one_of(w->type);
    clear_matrix(submatrix_of(a, 0, p->count, a.rows, a.cols - p->count));
    for (ptrdiff_t j = p->count; j < a.cols; j++)
        memcpy(address_in(a, j, j), &one, (size_t)a.down);
    for (ptrdiff_t first = round_up(p->count, BLOCK_REFLECTORS); (first -= BLOCK_REFLECTORS) >= 0;) {
        const reflectors panel = panel_of(&q, first, BLOCK_REFLECTORS);
        reflect_rest(w, &panel, a, first, false);
        brisk_form_block(w->type, &panel, NULL, w->room);
        clear_matrix(submatrix_of(a, 0, first, first, panel.v.cols));
    }
}

/* Joining w reflectors costs as much as w further vectors, and applying their triangles as much as w further
 * rows. So w is a fraction of the vectors. With short SIMD vectors, whose shallow products lose little, it is
 * one of the rows too. */
void brisk_apply_q_in_blocks(const qr_workspace *w, const apply_q_problem *p) {
    enum { VECTORS_EACH = 4, ROWS_EACH = 16 };
    const ptrdiff_t fraction = smaller(divide_up(vectors_in(p), VECTORS_EACH),
                                       has_short_vectors(w->type) ? divide_up(p->q.v.rows, ROWS_EACH)
                                                                  : BLOCK_REFLECTORS),
                    width = smaller(round_up(fraction, BLOCK_REFLECTORS / 4), BLOCK_REFLECTORS),
                    panels = divide_up(p->q.v.cols, width);
    for (ptrdiff_t done = 0; done < panels; done++) {
        const ptrdiff_t first = (p->is_adjoint != p->is_from_right ? done : panels - 1 - done) * width;
        const matrix_view c = p->is_from_right ? submatrix_of(p->c, 0, first, p->c.rows, p->c.cols - first)
                                               : submatrix_of(p->c, first, 0, p->c.rows - first, p->c.cols);
        brisk_apply_block(w->type,
                          &(apply_q_problem){panel_of(&p->q, first, width), c, p->is_from_right,
                                             .is_adjoint = p->is_adjoint},
                          w->room);
    }
}
