/* The judges of eigenvalues, singular values and their vectors. */
#include "driver/observe/probes.h"

/* Each vector has been through a few rotations for each value. */
static ptrdiff_t terms_of_order(ptrdiff_t n, ptrdiff_t length) { return 4 * n + terms_of_sum(length); }

static double value_at(const evidence *values, witness who, ptrdiff_t i) {
    return brisk_entry((matrix[]){matrix_in(values, who)}, i, 0).re;
}

/* They are sorted, so they agree one by one. */
static bool are_as_theirs(const evidence *values, ptrdiff_t length, double norm) {
    const ptrdiff_t n = values->ours.rows;
    for (ptrdiff_t i = 0; i < n && isfinite(norm); i++)
        if (!(__builtin_fabs(value_at(values, OURS, i) - value_at(values, THEIRS, i)) <=
              allowance(values->type, n + terms_of_sum(length), norm)))
            return false;
    return true;
}

/* The first vector that is theirs but for its sign or phase. One whose value is close to another, or for the
   SVD to 0, has no direction of its own. */
static verdict with_signs(verdict found, const evidence *values, bool is_singular, const evidence *vectors) {
    const ptrdiff_t n = smaller(values->ours.rows, vectors->ours.cols), m = vectors->ours.rows;
    const double near = least_significant(values->type, brisk_norm((matrix[]){matrix_in(values, OURS)}));
    for (ptrdiff_t j = 0; found.kind == AGREES && j < n && m > 0; j++) {
        const double value = value_at(values, OURS, j);
        if ((j > 0 && !(__builtin_fabs(value - value_at(values, OURS, j - 1)) > near)) ||
            (j < n - 1 && !(__builtin_fabs(value - value_at(values, OURS, j + 1)) > near)) ||
            (is_singular && !(value > near)))
            continue;
        number dot = {0, 0};
        ptrdiff_t largest = 0;
        for (ptrdiff_t i = 0; i < m; i++) {
            const number ours = number_in(vectors->type, vectors->ours, i, j);
            dot = plus_product(dot, conjugate_of(ours), number_in(vectors->type, vectors->theirs, i, j));
            largest =
                size_of(ours) > size_of(number_in(vectors->type, vectors->ours, largest, j)) ? i : largest;
        }
        if (dot.re < 0.9 * modulus_of(dot))
            return flipped_at(vectors, largest, j);
    }
    return found;
}

static bool has_orthonormal_columns(probe *p, matrix q) {
    const ptrdiff_t n = q.view.cols;
    brisk_start_probe(p, n);
    brisk_multiply_probe(p, &q);
    brisk_multiply_probe(p, (matrix[]){adjoint_of(q)});
    brisk_keep_probe(p);
    brisk_start_probe(p, n);
    return brisk_is_as_kept(p, n, q.type, terms_of_order(n, q.view.rows), brisk_probe_length(p, n));
}

/* ---- A = U S V', where for a Hermitian A both are its eigenvectors ---- */

typedef struct {
    matrix a;
    const evidence *values, *u;
    const evidence *v_adjoint; /* NULL if V is U */
} decomposition;

static bool is_decomposition(const void *context, witness who, probe *p) {
    const decomposition *d = context;
    const ptrdiff_t m = d->a.view.rows, n = d->a.view.cols, count = smaller(m, n);
    const double norm = brisk_norm(&d->a);
    if (count == 0 || !isfinite(norm))
        return true;
    if (!are_as_theirs(d->values, larger(m, n), norm))
        return false;
    if (d->u->ours.cols == 0)
        return true;
    const matrix u = matrix_in(d->u, who),
                 v_adjoint = d->v_adjoint ? matrix_in(d->v_adjoint, who) : adjoint_of(u);
    brisk_start_probe(p, n);
    brisk_multiply_probe(p, &d->a);
    brisk_keep_probe(p);
    brisk_start_probe(p, n);
    brisk_multiply_probe(p, (matrix[]){block_of(v_adjoint, 0, 0, count, n)});
    brisk_multiply_by_diagonals(p, (matrix[]){matrix_in(d->values, who)}, NULL, 0);
    brisk_multiply_probe(p, (matrix[]){block_of(u, 0, 0, m, count)});
    return brisk_is_as_kept(p, m, u.type, terms_of_order(count, larger(m, n)), norm) &&
           has_orthonormal_columns(p, u) && has_orthonormal_columns(p, adjoint_of(v_adjoint));
}

verdict brisk_judge_eigen(const evidence *a, unsigned part, const evidence *values, const evidence *info) {
    const evidence *const vectors = a->part & PART_SPOILED ? &(evidence){0} : a;
    const decomposition d = {with_part(part, matrix_in(a, BEFORE)), values, vectors, NULL};
    return with_signs(brisk_judge_both(is_decomposition, &d, a->ours.rows, values, info), values, false,
                      vectors);
}

verdict brisk_judge_svd(const evidence *a, const evidence *values, const evidence *u,
                        const evidence *v_adjoint, const evidence *info) {
    const decomposition d = {matrix_in(a, BEFORE), values, u, v_adjoint};
    const verdict found =
        brisk_judge_both(is_decomposition, &d, larger(a->ours.rows, a->ours.cols), values, info);
    return with_signs(found, values, true, u);
}

/* ---- Matrices that have been multiplied by the vectors of two diagonals. The vectors themselves are not
   known, but they drop out of L M R', for a middle M that is the diagonals' matrix before and the values
   after ---- */

typedef struct {
    const evidence *d, *e;
    unsigned sides;         /* on which e stands */
    const evidence *turned; /* the left ones, and last the right one */
    int count;
    bool starts_as_identity;
} iteration;

/* How M is made of the diagonals' matrix. */
enum { OF_NONE = 0, OF_ADJOINT = 1, OF_MATRIX = 2, MATRIX_FIRST = 4 };

static void multiply_by_middle(const iteration *it, witness who, unsigned middle, probe *p) {
    const matrix d = matrix_in(it->d, who), e = matrix_in(it->e, who);
    for (unsigned turn = 0; turn < 2; turn++) {
        const bool is_adjoint = (turn == 0) != ((middle & MATRIX_FIRST) != 0);
        if (middle & (is_adjoint ? OF_ADJOINT : OF_MATRIX))
            brisk_multiply_by_diagonals(p, &d, &e,
                                        who != BEFORE ? 0
                                        : is_adjoint  ? it->sides ^ (PART_UPPER | PART_LOWER)
                                                      : it->sides);
    }
}

static double norm_of_diagonals(const iteration *it) {
    return brisk_norm((matrix[]){matrix_in(it->d, BEFORE)}) +
           2 * brisk_norm((matrix[]){matrix_in(it->e, BEFORE)});
}

static bool keeps_form(const iteration *it, witness who, const evidence *left, unsigned middle,
                       const evidence *right, probe *p) {
    const ptrdiff_t n = it->d->ours.rows;
    if (left->ours.rows == 0 || right->ours.rows == 0 || n == 0)
        return true;
    double size =
        (middle & OF_ADJOINT ? norm_of_diagonals(it) : 1) * (middle & OF_MATRIX ? norm_of_diagonals(it) : 1);
    for (int is_after = 0; is_after < 2; is_after++) {
        const witness when = is_after ? who : BEFORE;
        const bool is_identity = !is_after && it->starts_as_identity;
        const matrix l = matrix_in(left, when), r = adjoint_of(matrix_in(right, when));
        brisk_keep_probe(p);
        brisk_start_probe(p, r.view.cols);
        if (!is_identity)
            brisk_multiply_probe(p, &r);
        multiply_by_middle(it, when, middle, p);
        if (!is_identity)
            brisk_multiply_probe(p, &l);
        size *= is_after ? 1 : is_identity ? __builtin_sqrt((double)n) : brisk_norm(&l) * brisk_norm(&r);
    }
    /* The iteration for singular values drops entries that are some tens of roundings in size. */
    return brisk_is_as_kept(p, left->ours.rows, left->type, terms_of_order(n, 0) + (it->count > 1 ? 32 : 0),
                            size);
}

static bool keeps_all_forms(const void *context, witness who, probe *p) {
    const iteration *it = context;
    const evidence *const right = &it->turned[it->count - 1];
    bool holds = are_as_theirs(it->d, it->count > 1 ? 1000 : 0, norm_of_diagonals(it));
    for (const evidence *x = it->turned; x <= right && holds; x++)
        holds = keeps_form(it, who, x, OF_NONE, x, p) &&
                (it->count == 1 ||
                 keeps_form(it, who, x, OF_ADJOINT | OF_MATRIX | (x == right ? MATRIX_FIRST : 0), x, p)) &&
                ((x == right && it->count > 1) || keeps_form(it, who, x, OF_MATRIX, right, p));
    return holds;
}

static verdict judge_iteration(const iteration *it, const evidence *info) {
    ptrdiff_t length = it->d->ours.rows;
    for (int i = 0; i < it->count; i++)
        length = larger(length, it->turned[i].ours.rows);
    verdict found = brisk_judge_both(keeps_all_forms, it, length, it->d, info);
    for (int i = 0; i < it->count; i++)
        found = with_signs(found, it->d, it->count > 1, &it->turned[i]);
    return found;
}

verdict brisk_judge_tridiagonal_eigen(const evidence *d, const evidence *e, const evidence *z,
                                      bool sets_identity, const evidence *info) {
    return judge_iteration(&(iteration){d, e, PART_UPPER | PART_LOWER, z, 1, sets_identity}, info);
}

verdict brisk_judge_bidiagonal_svd(const evidence *d, const evidence *e, bool is_lower,
                                   const evidence turned[3], const evidence *info) {
    return judge_iteration(&(iteration){d, e, is_lower ? PART_LOWER : PART_UPPER, turned, 3, false}, info);
}
