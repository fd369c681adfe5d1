/* geqrf, orgqr and ormqr on copies. */
#include "kernel/generic/orthogonal/reflectors.h"

static bool has_dependent_column(const padded *r, ptrdiff_t cols) {
    for (ptrdiff_t j = 1; j < cols; j++) {
        vec largest = vec_abs(vec_keep(~lanes_from(j), vec_load(column_of(r, j) + head_of(j))));
        for (ptrdiff_t at = 0; at < head_of(j); at += VECTOR_BYTES)
            largest = vec_max(largest, vec_abs(vec_load(column_of(r, j) + at)));
        if (mask_any(largest * DEPENDENCE > real_magnitude(real_at(entry_of(r, j, j)))))
            return true;
    }
    return false;
}

ptrdiff_t KERNEL(qr)(const qr_problem *p, char *room, bool may_doubt) {
    const padded a = take(&room, p->a.rows, p->a.cols), b = take(&room, p->a.rows, p->b.cols);
    const unsigned how = p->is_conjugated ? CONJUGATED : 0;
    if ((!is_moderate(KERNEL(load_padded)(&a, &p->a, how)) && !p->is_a_moderate) ||
        (b.cols > 0 && !is_moderate(KERNEL(load_padded)(&b, &p->b, 0))))
        return DECLINED;
    const ptrdiff_t count = smaller(p->a.rows, p->a.cols);
    KERNEL(factor_padded)(&a, p->tau);
    if (may_doubt && (p->solves ? has_dependent_column(&a, count)
                                : have_met_zero(p->tau, count) && KERNEL(has_negative_zero)(&p->a, 0)))
        return DOUBTFUL;
    KERNEL(store_padded)(&p->a, &a, how);
    if (b.cols > 0) {
        KERNEL(apply_padded)
        (&(reflectors){submatrix_of(view_of(&a), 0, 0, a.rows, count), p->tau, ELEMENT_BYTES}, true, &b);
        KERNEL(store_padded)(&p->b, &b, 0);
    }
    return 0;
}

/* For what is not squared, and so may be as small as it likes. */
INLINE bool is_not_large(magnitude size) { return size < REAL_LIMIT(MAX_EXP) || is_moderate(size); }

static bool are_taus_usual(const char *tau, ptrdiff_t step, ptrdiff_t count) {
    real_unsigned largest = 0;
    for (ptrdiff_t k = 0; k < count; k++) {
        const real_unsigned size = size_bits(real_at(tau + k * step));
        largest = size > largest ? size : largest;
    }
    return is_not_large(magnitude_of_bits(largest));
}

ptrdiff_t KERNEL(form_q)(const form_q_problem *p, char *room) {
    const padded a = take(&room, p->a.rows, p->a.cols);
    const matrix_view given = submatrix_of(p->a, 0, 0, a.rows, p->count);
    const magnitude size = KERNEL(load_padded)(&a, &given, BELOW_DIAGONAL);
    if (!is_not_large(size) || !are_taus_usual(p->tau, ELEMENT_BYTES, p->count))
        return DECLINED;
    KERNEL(expand_padded)(&a, p->count, p->tau);
    KERNEL(store_padded)(&p->a, &a, 0);
    return 0;
}

/* The reflectors pass over as many rows at a time as stay in L1. */
static void apply_from_right(const reflectors *q, bool is_adjoint, const padded *c) {
    enum { STRIP_ROWS = 4 * LANES };
    const ptrdiff_t height =
        larger(divide_down(GEMM_NEAR_BYTES / ELEMENT_BYTES, c->cols) & -STRIP_ROWS, STRIP_ROWS);
    for (ptrdiff_t first = 0; first < c->rows; first += height) {
        const padded part = {entry_of(c, first, 0), smaller(height, c->rows - first), c->cols, c->step};
        for (ptrdiff_t done = 0; done < q->v.cols; done++) {
            const ptrdiff_t k = is_adjoint ? q->v.cols - 1 - done : done;
            const element tau = element_conjugate_if(is_adjoint, element_at(q->tau + k * q->tau_step));
            KERNEL(reflect_rows)(address_in(q->v, 0, k), k, tau, &part, 0);
        }
    }
}

ptrdiff_t KERNEL(apply_q)(const apply_q_problem *p, char *room) {
    const padded v = take(&room, p->q.v.rows, p->q.v.cols), c = take(&room, p->c.rows, p->c.cols);
    const magnitude of_v = KERNEL(load_padded)(&v, &p->q.v,
                                               BELOW_DIAGONAL | (p->is_v_conjugated ? CONJUGATED : 0)),
                    of_c = KERNEL(load_padded)(&c, &p->c, 0);
    if (!(is_not_large(of_v) && is_not_large(of_c) && are_taus_usual(p->q.tau, p->q.tau_step, v.cols)) &&
        !p->are_moderate)
        return DECLINED;
    const reflectors q = {view_of(&v), p->q.tau, p->q.tau_step};
    (p->is_from_right ? apply_from_right : KERNEL(apply_padded))(&q, p->is_adjoint, &c);
    KERNEL(store_padded)(&p->c, &c, 0);
    return 0;
}
