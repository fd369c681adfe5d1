/* The judges of what is done with factors: solutions, inverses and estimates of the condition. */
#include "driver/observe/factors.h"

#include <stdlib.h>

/* A number, and the sum of the sizes of the terms that made it. */
typedef struct {
    number x;
    double size;
} traced;

/* Some factors, and room for a column. */
typedef struct {
    element_type type;
    factored_matrix f;
    traced *column;
} workbench;

static factored_matrix stored_in(factored_matrix form, matrix_view a, const matrix_view *pivots) {
    form.a = a.data;
    form.across = a.across;
    form.pivots =
        pivots ? (pivot_list){pivots->data, pivots->down == sizeof(int64_t)} : (pivot_list){NULL, false};
    return form;
}

static void exchange(const workbench *w, bool is_backwards) {
    for (ptrdiff_t step = 0; w->f.pivots.data && step < w->f.n; step++) {
        const ptrdiff_t k = is_backwards ? w->f.n - 1 - step : step;
        const size_t row = (size_t)pivot_at(w->f.pivots, k);
        const traced kept = w->column[k];
        w->column[k] = w->column[row < (size_t)w->f.n ? row : (size_t)k];
        w->column[row < (size_t)w->f.n ? row : (size_t)k] = kept;
    }
}

/* Multiplies the column by the matrix whose factors these are. */
static void multiply(const workbench *w) {
    const ptrdiff_t n = w->f.n;
    if (exchanges_last(&w->f))
        exchange(w, false);
    for (int is_upper = 1; is_upper >= 0; is_upper--) {
        for (ptrdiff_t step = 0; step < n && (is_upper ? w->f.upper : w->f.lower); step++) {
            const ptrdiff_t i = is_upper ? step : n - 1 - step;
            traced sum = {{0, 0}, 0};
            for (ptrdiff_t k = is_upper ? i : 0; k < (is_upper ? n : i + 1); k++) {
                const number entry = factor_entry(w->type, &w->f, is_upper, i, k);
                sum = (traced){plus_product(sum.x, entry, w->column[k].x),
                               sum.size + size_of(entry) * w->column[k].size};
            }
            w->column[i] = sum;
        }
    }
    if (!exchanges_last(&w->f))
        exchange(w, true);
}

/* Multiplies the column by the inverse. There are no pivots. */
static void solve(const workbench *w) {
    const ptrdiff_t n = w->f.n;
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        for (ptrdiff_t step = 0; step < n && (is_upper ? w->f.upper : w->f.lower); step++) {
            const ptrdiff_t i = is_upper ? n - 1 - step : step;
            number sum = {0, 0};
            for (ptrdiff_t k = is_upper ? i + 1 : 0; k < (is_upper ? n : i); k++)
                sum = plus_product(sum, factor_entry(w->type, &w->f, is_upper, i, k), w->column[k].x);
            const number pivot = factor_entry(w->type, &w->f, is_upper, i, i);
            const double modulus = modulus_of(pivot);
            sum = plus_product((number){0, 0}, minus(w->column[i].x, sum),
                               (number){pivot.re / modulus, -pivot.im / modulus});
            w->column[i].x = (number){sum.re / modulus, sum.im / modulus};
        }
    }
}

static void set_unit_column(const workbench *w, ptrdiff_t j) {
    for (ptrdiff_t i = 0; i < w->f.n; i++)
        w->column[i] = (traced){{i == j, 0}, i == j};
}

static double sum_of_moduli(const workbench *w) {
    double sum = 0;
    for (ptrdiff_t i = 0; i < w->f.n; i++)
        sum += modulus_of(w->column[i].x);
    return sum;
}

static ptrdiff_t first_zero_on_diagonal(const workbench *w) {
    for (ptrdiff_t i = 0; i < w->f.n; i++)
        for (int is_upper = 0; is_upper < 2; is_upper++)
            if (size_of(factor_entry(w->type, &w->f, is_upper, i, i)) == 0)
                return i + 1;
    return 0;
}

static place first_change(const evidence *e, matrix_view after) {
    for (ptrdiff_t j = 0; j < after.cols; j++)
        for (ptrdiff_t i = first_row_in(e->part, j); i < end_row_in(e->part, j, after.rows); i++)
            if (memcmp(address_in(e->before, i, j), address_in(after, i, j), (size_t)bytes_of(e->type)) != 0)
                return (place){i, j};
    return NOWHERE;
}

/* ---- Solutions ---- */

/* An element that underflows is wrong by up to the least normal number. */
static traced traced_of(element_type type, number x) {
    return (traced){x, size_of(x) + (is_single(type) ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON)};
}

/* Whether the solution for column j can overflow, as that of a tame system does if it is all but singular. */
static bool may_overflow(const workbench *w, const evidence *a, const evidence *b, ptrdiff_t j) {
    for (ptrdiff_t i = 0; i < w->f.n; i++)
        w->column[i].x = number_in(w->type, b->before, i, j);
    if (!exchanges_last(&w->f))
        exchange(w, false);
    solve(w);
    return !(sum_of_moduli(w) < (is_single(w->type) ? 0x1p64 : 0x1p512)) ||
           !is_tame(a->type, a->before, a->part) || !is_tame(b->type, b->before, 0);
}

/* An equation's error is a small multiple of its row of |L| |U| |x|. */
static place fault_in_solution(const workbench *w, const evidence *a, const evidence *b, matrix_view x) {
    for (ptrdiff_t j = 0; j < x.cols; j++) {
        for (ptrdiff_t i = 0; i < x.rows; i++)
            w->column[i] = traced_of(w->type, number_in(w->type, x, i, j));
        multiply(w);
        for (ptrdiff_t i = 0; i < x.rows; i++) {
            const traced sum = w->column[i];
            if (!isfinite(sum.size) || is_huge(w->type, sum.size)) {
                if (may_overflow(w, a, b, j))
                    break;
                return (place){i, j};
            }
            if (size_of(minus(sum.x, number_in(w->type, b->before, i, j))) >
                allowance(w->type, 2 * x.rows, sum.size))
                return (place){i, j};
        }
    }
    return NOWHERE;
}

verdict brisk_judge_solution(factored_matrix form, const evidence *a, const evidence *pivots,
                             const evidence *b, const evidence *info) {
    workbench w = {a->type, stored_in(form, a->ours, pivots ? &pivots->ours : NULL),
                   calloc((size_t)form.n + 1, sizeof(traced))};
    if (!w.column)
        return (verdict){.kind = UNCHECKED};
    place fault =
        integer_in(info->ours, 0) != 0 ? first_change(b, b->ours) : fault_in_solution(&w, a, b, b->ours);
    const bool has_factored = a->before.data != a->ours.data; /* and then that judge has seen to info */
    if (!has_factored &&
        integer_in(info->ours, 0) != (form.lower && form.upper ? 0 : first_zero_on_diagonal(&w)))
        fault = (place){0, 0};
    w.f = stored_in(form, a->theirs, pivots ? &pivots->theirs : NULL);
    if (fault.i < 0 && integer_in(info->theirs, 0) == 0 && is_tame(a->type, a->before, a->part))
        fault = fault_in_solution(&w, a, b, b->theirs);
    free(w.column);
    return verdict_at(b, fault);
}

/* ---- Inverses ---- */

static number entry_of_inverse(const evidence *a, matrix_view x, ptrdiff_t i, ptrdiff_t j) {
    if (i >= first_row_in(a->part, j) && i < end_row_in(a->part, j, x.rows))
        return number_in(a->type, x, i, j);
    return a->part & PART_MIRRORED ? conjugate_of(number_in(a->type, x, j, i)) : (number){i == j, 0};
}

/* Of A X - I, or with `turns` of X A - I. It is small beside the largest entry of |A| |X|. */
static place fault_in_residual(workbench w, const evidence *a, matrix_view x, bool turns) {
    double worst = 0, most = 0, largest = 0;
    place where = NOWHERE;
    w.f = changed_factors(w.f, turns ? FACTOR_TURNED : 0);
    for (ptrdiff_t j = 0; j < x.rows; j++) {
        for (ptrdiff_t i = 0; i < x.rows; i++)
            w.column[i] =
                traced_of(w.type, turns ? entry_of_inverse(a, x, j, i) : entry_of_inverse(a, x, i, j));
        multiply(&w);
        for (ptrdiff_t i = 0; i < x.rows; i++) {
            const double residual = size_of(minus(w.column[i].x, (number){i == j, 0}));
            most = w.column[i].size > most ? w.column[i].size : most;
            if (!(residual <= worst) && !isnan(worst))
                worst = residual, where = (place){j, j};
        }
    }
    for (ptrdiff_t j = 0; j < x.rows && !isfinite(worst); j++) {
        set_unit_column(&w, j);
        solve(&w);
        largest += sum_of_moduli(&w);
    }
    if (!isfinite(worst))
        return largest < (is_single(w.type) ? 0x1p64 : 0x1p512) && is_tame(a->type, a->before, a->part)
                   ? where
                   : NOWHERE;
    /* A product of two inverses has the residual of one, times the condition of the other. */
    most *= a->part & PART_MIRRORED ? __builtin_sqrt(most) : 1;
    return worst <= allowance(w.type, 2 * x.rows, most) ? NOWHERE : where;
}

/* A method keeps only one of the two residuals small. */
static place fault_in_inverse(const workbench *w, const evidence *a, matrix_view x) {
    return fault_in_residual(*w, a, x, true).i < 0 ? NOWHERE : fault_in_residual(*w, a, x, false);
}

verdict brisk_judge_inverse(factored_matrix form, const evidence *a, const evidence *pivots,
                            const evidence *info) {
    const workbench w = {a->type, stored_in(form, a->before, pivots ? &pivots->before : NULL),
                         calloc((size_t)form.n + 1, sizeof(traced))};
    if (!w.column)
        return (verdict){.kind = UNCHECKED};
    const ptrdiff_t singular = first_zero_on_diagonal(&w);
    place fault = integer_in(info->ours, 0) != singular ? (place){0, 0}
                  : singular                            ? first_change(a, a->ours)
                                                        : fault_in_inverse(&w, a, a->ours);
    if (fault.i < 0 && !singular && is_tame(a->type, a->before, a->part))
        fault = fault_in_inverse(&w, a, a->theirs);
    free(w.column);
    return verdict_at(a, fault);
}

/* ---- Estimates ---- */

/* The reciprocal of a condition number is wrong by a few rounding errors of 1, times the factors' growth.
   Even so, a small one keeps its order of magnitude for as long as it is above those few. */
static bool is_near(element_type type, ptrdiff_t n, double growth, double x, double y) {
    const double gap = __builtin_fabs(x - y), most = x > y ? x : y;
    return gap <= allowance(type, 0, growth) ||
           (gap <= allowance(type, 2 * n, growth + most) && gap <= most / 2);
}

/* The norm of the factors' product, and that of the product of their sizes. */
static traced norms_of_product(const workbench *w) {
    traced most = {{0, 0}, 0};
    for (ptrdiff_t j = 0; j < w->f.n; j++) {
        double size = 0;
        set_unit_column(w, j);
        multiply(w);
        for (ptrdiff_t i = 0; i < w->f.n; i++)
            size += w->column[i].size;
        most.x.re = sum_of_moduli(w) > most.x.re ? sum_of_moduli(w) : most.x.re;
        most.size = size > most.size ? size : most.size;
    }
    return most;
}

/* Whether the estimate comes from one of the vectors that may be tried: a column of the identity, or the one
   whose signs alternate. */
static bool is_attained(const workbench *w, double norm, double growth, double estimate) {
    const ptrdiff_t n = w->f.n;
    for (ptrdiff_t j = 0; j <= n; j++) {
        set_unit_column(w, j);
        for (ptrdiff_t i = 0; i < n && j == n; i++)
            w->column[i].x.re =
                (i % 2 ? -2 : 2) * (1 + (double)i / (double)larger(n - 1, 1)) / (double)(3 * n);
        solve(w);
        if (is_near(w->type, n, growth, 1 / sum_of_moduli(w) / norm, estimate))
            return true;
    }
    return false;
}

/* Rounding may have led the two searches to different vectors. */
verdict brisk_judge_condition(factored_matrix f, const char *norm, const evidence *result,
                              const evidence *info) {
    const double ours = number_in(result->type, result->ours, 0, 0).re,
                 theirs = number_in(result->type, result->theirs, 0, 0).re;
    bool agrees = is_near(result->type, f.n, 1, ours, theirs) || (isnan(ours) && isnan(theirs));
    if (!agrees) {
        const workbench w = {info->type, f, calloc((size_t)f.n + 1, sizeof(traced))};
        if (!w.column)
            return (verdict){.kind = UNCHECKED};
        const traced norms = norms_of_product(&w);
        const double size = norm ? number_at(result->type, norm).re : norms.x.re, growth = norms.size / size;
        agrees = is_attained(&w, size, growth, ours) && is_attained(&w, size, growth, theirs);
        free(w.column);
    }
    return verdict_at(result, agrees && integer_in(info->ours, 0) == 0 ? NOWHERE : (place){0, 0});
}

verdict brisk_judge_norm(const evidence *result, ptrdiff_t terms) {
    const double ours = number_in(result->type, result->ours, 0, 0).re,
                 theirs = number_in(result->type, result->theirs, 0, 0).re;
    const bool agrees = ours == theirs || (isnan(ours) && isnan(theirs)) ||
                        (terms > 0 && isfinite(theirs) &&
                         __builtin_fabs(ours - theirs) <= allowance(result->type, terms, theirs));
    return verdict_at(result, agrees ? NOWHERE : (place){0, 0});
}
