/* The judges of the routines that make reflectors or apply them. */
#include "driver/observe/probes.h"

typedef struct {
    const evidence *a, *d, *e, *tau, *tau_p;
} reduction;

/* The first entry of a diagonal that the libraries give opposite signs, as far as its entries are
 * significant.
 */
static verdict with_signs(verdict found, const evidence *diagonal, double norm) {
    for (ptrdiff_t i = 0; found.kind == AGREES && i < diagonal->ours.rows; i++) {
        const double ours = number_in(diagonal->type, diagonal->ours, i, 0).re,
                     theirs = number_in(diagonal->type, diagonal->theirs, i, 0).re;
        if (!(__builtin_fabs(ours) > least_significant(diagonal->type, norm)))
            break;
        if ((ours < 0) != (theirs < 0))
            return flipped_at(diagonal, i, 0);
    }
    return found;
}

static double norm_before(const evidence *a) { return brisk_norm((matrix[]){matrix_in(a, BEFORE)}); }

/* Whether the probe, which has been through the factors of A, has become A times it. */
static bool is_product_with(probe *p, const matrix *a) {
    const ptrdiff_t m = a->view.rows, n = a->view.cols;
    brisk_keep_probe(p);
    brisk_start_probe(p, n);
    brisk_multiply_probe(p, a);
    return brisk_is_as_kept(p, m, a->type, 2 * (smaller(m, n) + terms_of_sum(larger(m, n))), brisk_norm(a));
}

static bool is_unitary(probe *p, const matrix *v, const matrix *tau) {
    const ptrdiff_t m = v->view.rows;
    brisk_start_probe(p, m);
    brisk_reflect_probe(p, 0, v, tau, false);
    brisk_reflect_probe(p, 0, v, tau, true);
    brisk_keep_probe(p);
    brisk_start_probe(p, m);
    return brisk_is_as_kept(p, m, v->type, 2 * (v->view.cols + terms_of_sum(m)), brisk_probe_length(p, m));
}

static bool is_qr(const void *context, witness who, probe *p) {
    const reduction *r = context;
    const matrix a = matrix_in(r->a, who), tau = matrix_in(r->tau, who),
                 v = block_of(a, 0, 0, a.view.rows, tau.view.rows);
    brisk_start_probe(p, a.view.cols);
    brisk_multiply_probe(p, (matrix[]){with_part(PART_UPPER, a)});
    brisk_reflect_probe(p, 0, &v, &tau, false);
    return is_product_with(p, (matrix[]){matrix_in(r->a, BEFORE)}) &&
           (!isfinite(norm_before(r->a)) || is_unitary(p, &v, &tau));
}

static matrix_view diagonal_of(matrix_view a) {
    return (matrix_view){a.data, smaller(a.rows, a.cols), 1, a.down + a.across, 0};
}

verdict brisk_judge_qr(const evidence *a, const evidence *tau, const evidence *info) {
    const verdict found = brisk_judge_both(is_qr, &(reduction){.a = a, .tau = tau},
                                           larger(a->ours.rows, a->ours.cols), a, info);
    return with_signs(found, &(evidence){a->type, 0, {0}, diagonal_of(a->ours), diagonal_of(a->theirs)},
                      norm_before(a));
}

/* Whether a reduced matrix holds the real entries that were also given apart, from (i, j) on. */
static bool holds_diagonal(const matrix *a, ptrdiff_t i, ptrdiff_t j, const matrix *entries) {
    for (ptrdiff_t k = 0; k < entries->view.rows; k++)
        if (size_of(minus(brisk_entry(a, i + k, j + k), brisk_entry(entries, k, 0))) > 0)
            return false;
    return true;
}

static matrix mirrored_if(bool mirrors, matrix a) {
    a.view = mirrors ? mirror_of(a.view) : a.view;
    a.part ^= mirrors && a.part ? PART_UPPER | PART_LOWER : 0;
    return a;
}

static bool is_tridiagonal_form(const void *context, witness who, probe *p) {
    const reduction *r = context;
    const bool mirrors = r->a->part & PART_UPPER;
    const ptrdiff_t n = r->a->ours.rows;
    if (n == 0)
        return true;
    const matrix a = mirrored_if(mirrors, matrix_in(r->a, who)),
                 d = mirrored_if(mirrors, matrix_in(r->d, who)),
                 e = mirrored_if(mirrors, matrix_in(r->e, who)),
                 tau = mirrored_if(mirrors, matrix_in(r->tau, who)),
                 v = block_of(with_part(0, a), 1, 0, n - 1, n - 1);
    brisk_start_probe(p, n);
    brisk_reflect_probe(p, 1, &v, &tau, true);
    brisk_multiply_by_diagonals(p, &d, &e, PART_UPPER | PART_LOWER);
    brisk_reflect_probe(p, 1, &v, &tau, false);
    return !isfinite(norm_before(r->a)) ||
           (is_product_with(p, (matrix[]){mirrored_if(mirrors, matrix_in(r->a, BEFORE))}) &&
            is_unitary(p, &v, &tau) && holds_diagonal(&a, 0, 0, &d) && holds_diagonal(&a, 1, 0, &e));
}

verdict brisk_judge_tridiagonal(const evidence *a, const evidence *d, const evidence *e, const evidence *tau,
                                const evidence *info) {
    evidence in_order = *e;
    if (a->part & PART_UPPER)
        in_order.ours = upside_down(e->ours), in_order.theirs = upside_down(e->theirs);
    return with_signs(
        brisk_judge_both(is_tridiagonal_form, &(reduction){a, d, e, tau, NULL}, a->ours.rows, a, info),
        &in_order, norm_before(a));
}

/* A wide matrix is reduced as its adjoint is. */
static bool is_bidiagonal_form(const void *context, witness who, probe *p) {
    const reduction *r = context;
    const bool is_wide = r->a->ours.rows < r->a->ours.cols;
    const matrix a = is_wide ? adjoint_of(matrix_in(r->a, who)) : matrix_in(r->a, who),
                 given = is_wide ? adjoint_of(matrix_in(r->a, BEFORE)) : matrix_in(r->a, BEFORE);
    const ptrdiff_t m = a.view.rows, n = a.view.cols;
    if (n == 0 || !isfinite(brisk_norm(&given)))
        return true;
    const matrix d = matrix_in(r->d, who), e = matrix_in(r->e, who),
                 rows = adjoint_of(block_of(a, 0, 1, n - 1, n - 1)),
                 of_columns = matrix_in(is_wide ? r->tau_p : r->tau, who),
                 of_rows = matrix_in(is_wide ? r->tau : r->tau_p, who);
    brisk_start_probe(p, n);
    brisk_reflect_probe(p, 1, &rows, &of_rows, true);
    brisk_multiply_by_diagonals(p, &d, &e, PART_UPPER);
    memset(p->x + n, 0, (size_t)(m - n) * sizeof(number));
    brisk_reflect_probe(p, 0, &a, &of_columns, false);
    return is_product_with(p, &given) && is_unitary(p, &a, &of_columns) && is_unitary(p, &rows, &of_rows) &&
           holds_diagonal(&a, 0, 0, &d) && holds_diagonal(&a, 0, 1, &e) &&
           size_of(brisk_entry(&of_rows, n - 1, 0)) == 0;
}

verdict brisk_judge_bidiagonal(const evidence *a, const evidence *d, const evidence *e, const evidence *tau_q,
                               const evidence *tau_p, const evidence *info) {
    const verdict found = brisk_judge_both(is_bidiagonal_form, &(reduction){a, d, e, tau_q, tau_p},
                                           larger(a->ours.rows, a->ours.cols), a, info);
    return with_signs(found, d, norm_before(a));
}

typedef struct {
    evidence c;
    ptrdiff_t count;
    bool is_formed;
} reflection;

static matrix column_in(const evidence *e, witness who, ptrdiff_t j) {
    return block_of(matrix_in(e, who), 0, j, e->ours.rows, 1);
}

/* There is only one right answer. */
static bool is_as_theirs(const void *context, witness who, probe *p) {
    const reflection *r = context;
    const ptrdiff_t m = r->c.ours.rows;
    for (ptrdiff_t j = 0; who == OURS && j < r->c.ours.cols; j++) {
        brisk_load_probe(p, (matrix[]){column_in(&r->c, THEIRS, j)});
        const double size = brisk_probe_length(p, m) +
                            (r->is_formed ? 1 : brisk_norm((matrix[]){column_in(&r->c, BEFORE, j)}));
        brisk_keep_probe(p);
        brisk_load_probe(p, (matrix[]){column_in(&r->c, OURS, j)});
        if (!brisk_is_as_kept(p, m, r->c.type, r->count + terms_of_sum(m), size))
            return false;
    }
    return true;
}

verdict brisk_judge_reflected(const evidence *c, ptrdiff_t count, reflected_vectors which,
                              const evidence *info) {
    const reflection r = {transposed_if(which == GIVEN_ROWS, *c), count, which == UNIT_COLUMNS};
    return brisk_judge_both(is_as_theirs, &r, r.c.ours.rows, c, info);
}

typedef struct {
    const evidence *a, *b;
    bool is_adjoint;
} fit;

/* The residual is orthogonal to the matrix's columns, and has the norm of the entries below the solution. */
static bool is_best_fit(const void *context, witness who, probe *p) {
    const fit *f = context;
    const matrix a = f->is_adjoint ? adjoint_of(matrix_in(f->a, BEFORE)) : matrix_in(f->a, BEFORE);
    const ptrdiff_t m = a.view.rows, n = a.view.cols,
                    terms = 2 * (smaller(m, n) + terms_of_sum(larger(m, n)));
    const double norm = brisk_norm(&a);
    for (ptrdiff_t j = 0; j < f->b->ours.cols && norm > 0; j++) {
        const matrix b = block_of(matrix_in(f->b, BEFORE), 0, j, m, 1),
                     x = block_of(matrix_in(f->b, who), 0, j, n, 1),
                     below = block_of(matrix_in(f->b, who), n, j, larger(m - n, 0), 1);
        const double size = norm * brisk_norm(&x) + brisk_norm(&b);
        brisk_load_probe(p, &x);
        brisk_multiply_probe(p, &a);
        for (ptrdiff_t i = 0; i < m; i++)
            p->x[i] = minus(p->x[i], brisk_entry(&b, i, 0));
        if (__builtin_fabs(brisk_probe_length(p, m) - brisk_norm(&below)) > allowance(a.type, terms, size))
            return false;
        brisk_multiply_probe(p, (matrix[]){adjoint_of(a)});
        memset(p->kept, 0, (size_t)n * sizeof(number));
        if (!brisk_is_as_kept(p, n, a.type, terms, norm * size))
            return false;
    }
    return true;
}

/* Rounding decides whether a dependent column leaves an exact 0. */
verdict brisk_judge_least_squares(const evidence *a, bool is_adjoint, const evidence *b,
                                  const evidence *info) {
    const ptrdiff_t zero = integer_in(info->ours, 0) - 1;
    if (zero >= 0 && zero < smaller(a->ours.rows, a->ours.cols) &&
        size_of(number_in(a->type, a->ours, zero, zero)) == 0)
        return (verdict){.kind = AGREES};
    return brisk_judge_both(is_best_fit, &(fit){a, b, is_adjoint}, b->ours.rows, b, info);
}
