/* gebrd, bdsqr and gesdd. A wide matrix is copied as its adjoint, so the copy is never wide. */
#include "kernel/generic/orthogonal/reflectors.h"
#include "kernel/generic/orthogonal/rotations.h"

/* A = Q B P', where B is upper bidiagonal. Q's reflectors stay in A. Reflector k of P, from 1 on, goes to
   column k of `p`, and its tau to the place before k. */
static void reduce(const padded *a, const padded *p, const diagonals *b, char *tau_q, char *tau_p) {
    const ptrdiff_t n = a->cols;
    for (ptrdiff_t k = 0; k < n; k++) {
        element tau = KERNEL(make_reflector)(column_of(a, k), k, a->rows);
        element_store(tau_q + k * ELEMENT_BYTES, tau);
        *(unaligned_real *)(b->d + k * REAL_BYTES) = real_at(entry_of(a, k, k));
        if (k == n - 1)
            break;
        KERNEL(reflect_columns)
        (column_of(a, k), k, element_conjugate(tau), (padded[]){columns_of(a, k + 1, n)});
        char *const row = column_of(p, k + 1);
        vec_store(row + head_of(k + 1), vec_zero());
        vec_store(row + head_of(n - 1), vec_zero());
        for (ptrdiff_t j = k + 1; j < n; j++)
            element_store(row + j * ELEMENT_BYTES, element_conjugate(element_at(entry_of(a, k, j))));
        tau = KERNEL(make_reflector)(row, k + 1, n);
        element_store(tau_p + k * ELEMENT_BYTES, tau);
        *(unaligned_real *)(b->e + k * REAL_BYTES) = real_at(row + (k + 1) * ELEMENT_BYTES);
        KERNEL(reflect_rows)(row, k + 1, tau, a, k + 1);
    }
    element_store(tau_p + (n - 1) * ELEMENT_BYTES, element_of(0, 0));
}

/* The caller's matrix as its copy sees it. */
typedef struct {
    matrix_view a;
    bool is_wide;
    unsigned how;
} upright;

INLINE upright upright_of(matrix_view a) {
    const bool is_wide = a.rows < a.cols;
    return (upright){is_wide ? transpose_of(a) : a, is_wide, is_wide ? CONJUGATED : 0};
}

ptrdiff_t KERNEL(bidiagonalise)(const bidiagonalise_problem *p, char *room, bool may_doubt) {
    const upright given = upright_of(p->a);
    const ptrdiff_t n = given.a.cols;
    const padded a = take(&room, given.a.rows, n), rows = take(&room, n, n);
    if (!is_moderate(KERNEL(load_padded)(&a, &given.a, given.how)))
        return DECLINED;
    reduce(&a, &rows, &p->b, given.is_wide ? p->tau_p : p->tau_q, given.is_wide ? p->tau_q : p->tau_p);
    if (may_doubt && (have_met_zero(p->tau_q, n) || have_met_zero(p->tau_p, n)) &&
        KERNEL(has_negative_zero)(&p->a, 0))
        return DOUBTFUL;
    for (ptrdiff_t k = 0; k < n - 1; k++)
        for (ptrdiff_t j = k + 1; j < n; j++)
            element_store(entry_of(&a, k, j), element_conjugate(element_at(entry_of(&rows, j, k + 1))));
    KERNEL(store_padded)(&given.a, &a, given.how);
    return 0;
}

ptrdiff_t KERNEL(bidiagonal_svd)(const bidiagonal_svd_problem *p, char *room) {
    const ptrdiff_t n = p->b.n;
    if (!REAL_KERNEL(are_moderate_diagonals)(&p->b))
        return DECLINED;
    if (p->left[0].rows + p->left[1].rows + p->right.rows == 0) {
        const diagonals copy = {room, room + n * REAL_BYTES, n};
        memcpy(copy.d, p->b.d, (size_t)(n * REAL_BYTES));
        if (n > 1)
            memcpy(copy.e, p->b.e, (size_t)((n - 1) * REAL_BYTES));
        if (REAL_KERNEL(iterate_bidiagonal)(&copy, &(svd_options){0}) != 0)
            return DECLINED;
        memcpy(p->b.d, copy.d, (size_t)(n * REAL_BYTES));
        return 0;
    }
    agenda left = agenda_for(p->left, 2, false, &room), right = agenda_for(&p->right, 1, false, &room);
    const ptrdiff_t info =
        REAL_KERNEL(iterate_bidiagonal)(&p->b, &(svd_options){&left, &right, p->is_lower, false, false});
    KERNEL(carry_out)(&left);
    KERNEL(carry_out)(&right);
    return info;
}

/* ---- gesdd ---- */

/* Copies the R of a long matrix, or for a wide one, the L of its LQ factorization. */
static void copy_triangle(const padded *to, const padded *factors, bool is_wide) {
    const ptrdiff_t n = to->rows;
    const matrix_view r = submatrix_of(view_of(factors), 0, 0, n, n);
    if (is_wide) {
        KERNEL(load_padded)(to, (matrix_view[]){transpose_of(r)}, LOWER_PART | CONJUGATED);
        return;
    }
    for (ptrdiff_t j = 0; j < n; j++) {
        const ptrdiff_t head = head_of(j);
        for (ptrdiff_t at = 0; at < n * ELEMENT_BYTES; at += VECTOR_BYTES) {
            const vec_bits kept = at < head ? lanes_from(0) : at == head ? ~lanes_after(j) : ~lanes_from(0);
            vec_store(column_of(to, j) + at, vec_keep(kept, vec_load(column_of(factors, j) + at)));
        }
    }
}

/* `vectors` becomes the long matrix's Q times those of its triangle, with an identity after them. */
static void lengthen(const padded *vectors, const padded *of_triangle, const reflectors *q) {
    KERNEL(load_padded)(vectors, (matrix_view[]){view_of(of_triangle)}, 0);
    for (ptrdiff_t j = of_triangle->cols; j < vectors->cols; j++)
        set_unit_column(column_of(vectors, j), vectors->rows, j);
    KERNEL(apply_padded)(q, false, vectors);
}

ptrdiff_t KERNEL(svd)(const svd_problem *p, char *room, bool may_doubt) {
    const upright given = upright_of(p->a);
    const ptrdiff_t m = given.a.rows, n = given.a.cols, long_cols = larger(p->u.cols, p->v_adjoint.rows);
    const bool factors_first = is_long_for_svd(ELEMENT_TYPE, m, n), has_vectors = long_cols > 0;
    const padded a = take(&room, m, n), long_side = take(&room, m, long_cols),
                 triangle_part = take(&room, n, n), rows = take(&room, n, n), beside = take(&room, n, 6);
    const reflectors first = {view_of(&a), column_of(&beside, 0), ELEMENT_BYTES};
    char *const tau_q = column_of(&beside, 1), *const tau_p = column_of(&beside, 4); /* which has n + 1 */
    const diagonals b = {column_of(&beside, 2), column_of(&beside, 3), n};
    if (!is_moderate(KERNEL(load_padded)(&a, &given.a, given.how)))
        return DECLINED;
    if (factors_first) {
        KERNEL(factor_padded)(&a, first.tau);
        copy_triangle(&triangle_part, &a, given.is_wide);
    }
    /* If A is reduced itself, its copy grows into the room of the long side's vectors. */
    const padded reduced = factors_first ? triangle_part : a,
                 q = factors_first ? reduced : columns_of(&a, 0, long_cols);
    reduce(&reduced, &rows, &b, tau_q, tau_p + ELEMENT_BYTES);
    if (may_doubt && has_vectors &&
        (have_met_zero(tau_q, n) || have_met_zero(tau_p + ELEMENT_BYTES, n) ||
         (factors_first && have_met_zero(first.tau, n))) &&
        KERNEL(has_negative_zero)(&p->a, 0))
        return DOUBTFUL;
    const bool is_lower = given.is_wide && !factors_first;
    const padded *const left = is_lower ? &rows : &q, *const right = is_lower ? &q : &rows;
    const matrix_view targets[] = {submatrix_of(view_of(left), 0, 0, left->rows, n),
                                   submatrix_of(view_of(right), 0, 0, right->rows, n)};
    agenda of_left = agenda_for(targets, 1, true, &room), of_right = agenda_for(targets + 1, 1, true, &room);
    if (has_vectors) {
        element_store(tau_p, element_of(0, 0));
        clear_vectors(rows.data, 0, n * ELEMENT_BYTES);
        KERNEL(expand_padded)(&q, n, tau_q);
        KERNEL(expand_padded)(&rows, n, tau_p);
    }
    const bool is_quick = have_rounded(tau_q, n) || have_rounded(tau_p + ELEMENT_BYTES, n - 1);
    const svd_options options = {has_vectors ? &of_left : NULL, has_vectors ? &of_right : NULL, is_lower,
                                 is_quick, true};
    if (REAL_KERNEL(iterate_bidiagonal)(&b, &options) != 0)
        return DECLINED;
    for (ptrdiff_t k = 0; k < n; k++)
        *(unaligned_real *)opaque(p->values + k * REAL_BYTES) = real_at(b.d + k * REAL_BYTES);
    if (!has_vectors)
        return 0;
    KERNEL(carry_out)(&of_left);
    KERNEL(carry_out)(&of_right);
    if (factors_first)
        lengthen(&long_side, given.is_wide ? right : left, &first);
    KERNEL(store_padded)(&p->u, factors_first && !given.is_wide ? &long_side : left, 0);
    KERNEL(store_padded)
    ((matrix_view[]){transpose_of(p->v_adjoint)}, factors_first && given.is_wide ? &long_side : right,
     CONJUGATED);
    return 0;
}
