/* The judges of factorizations. */
#include "driver/observe/factors.h"

/* One library's answer. */
typedef struct {
    element_type type;
    matrix_view a, factors, pivots;
    ptrdiff_t info;
} factorization;

/* The row of A that the exchanges bring to row i. */
static ptrdiff_t source_of_row(matrix_view pivots, ptrdiff_t i) {
    for (ptrdiff_t l = pivots.rows - 1; l >= 0; l--) {
        const ptrdiff_t other = integer_in(pivots, l) - 1;
        i = i == l ? other : i == other ? l : i;
    }
    return i;
}

static bool restores_element(const factorization *f, ptrdiff_t source, ptrdiff_t i, ptrdiff_t j) {
    /* Partial pivoting by |re| + |im| keeps a multiplier's own such size under 2. */
    const double largest_multiplier = f->type < TYPE_C ? 1.001 : 2.001;
    if (i > j && size_of(number_in(f->type, f->factors, i, j)) > largest_multiplier)
        return false;
    number sum = {0, 0};
    double size = 0, weights = 1;
    for (ptrdiff_t l = 0; l <= smaller(i, j); l++) {
        const number left = l == i ? (number){1, 0} : number_in(f->type, f->factors, i, l);
        const number right = number_in(f->type, f->factors, l, j);
        sum = plus_product(sum, left, right);
        size += size_of(left) * size_of(right);
        weights += size_of(right);
    }
    const double residual = size_of(minus(sum, number_in(f->type, f->a, source, j)));
    if (!isfinite(size) || !isfinite(residual))
        return !is_tame(f->type, f->a, 0);
    return residual <= allowance(f->type, smaller(i, j), size) + weights * allowance(f->type, 0, 0);
}

static place fault_in_factors(const factorization *f) {
    ptrdiff_t first_zero = 0;
    for (ptrdiff_t l = f->pivots.rows - 1; l >= 0; l--) {
        if (integer_in(f->pivots, l) <= l || integer_in(f->pivots, l) > f->a.rows)
            return (place){l, l};
        first_zero = size_of(number_in(f->type, f->factors, l, l)) == 0 ? l + 1 : first_zero;
    }
    if (f->info != first_zero)
        return (place){0, 0};
    for (ptrdiff_t i = 0; i < f->a.rows; i++)
        for (ptrdiff_t j = 0, source = source_of_row(f->pivots, i); j < f->a.cols; j++)
            if (!restores_element(f, source, i, j))
                return (place){i, j};
    return NOWHERE;
}

verdict brisk_judge_lu(evidence a, evidence pivots, evidence info) {
    place fault =
        fault_in_factors(&(factorization){a.type, a.before, a.ours, pivots.ours, integer_in(info.ours, 0)});
    if (fault.i < 0 && is_tame(a.type, a.before, 0))
        fault = fault_in_factors(
            &(factorization){a.type, a.before, a.theirs, pivots.theirs, integer_in(info.theirs, 0)});
    return verdict_at(&a, fault);
}

/* The rows of L above a bad minor must restore A, and that minor's pivot must not be clearly positive. The
   pivot is found again, since libraries leave different things in its place. */
static place fault_in_cholesky(const evidence *a, matrix_view factor, ptrdiff_t info) {
    const bool is_lower = a->part & PART_LOWER;
    const matrix_view given = is_lower ? a->before : transpose_of(a->before),
                      l = is_lower ? factor : transpose_of(factor);
    if (info < 0 || info > l.rows)
        return (place){0, 0};
    for (ptrdiff_t i = 0; i < (info ? info : l.rows); i++) {
        for (ptrdiff_t j = 0; j <= i; j++) {
            const bool is_bad_pivot = j == info - 1;
            number sum = {0, 0}, entry = number_in(a->type, given, i, j);
            double size = 0;
            for (ptrdiff_t k = 0; k < j + !is_bad_pivot; k++) {
                sum =
                    plus_product(sum, number_in(a->type, l, i, k), conjugate_of(number_in(a->type, l, j, k)));
                size += size_of(number_in(a->type, l, i, k)) * size_of(number_in(a->type, l, j, k));
            }
            entry.im = i == j ? 0 : entry.im;
            const double residual = is_bad_pivot ? entry.re - sum.re : size_of(minus(sum, entry));
            if (!isfinite(size) || !isfinite(residual))
                return is_tame(a->type, a->before, a->part) ? (place){is_lower ? i : j, is_lower ? j : i}
                                                            : NOWHERE;
            if (residual > allowance(a->type, j, size) ||
                (i == j && !is_bad_pivot && !(number_in(a->type, l, i, i).re > 0)))
                return (place){is_lower ? i : j, is_lower ? j : i};
        }
    }
    return NOWHERE;
}

verdict brisk_judge_cholesky(const evidence *a, const evidence *info) {
    place fault = fault_in_cholesky(a, a->ours, integer_in(info->ours, 0));
    if (fault.i < 0 && integer_in(info->theirs, 0) == 0 && is_tame(a->type, a->before, a->part))
        fault = fault_in_cholesky(a, a->theirs, 0);
    return verdict_at(a, fault);
}
