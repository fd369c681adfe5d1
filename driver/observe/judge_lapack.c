/* The judges of LAPACK routines. Rounding can decide between two pivots, and then two right answers have
   nothing in common. So each library's answer is put back into the problem, and must leave a small residual.
 */
#include "driver/observe/number.h"

static ptrdiff_t integer_in(matrix_view v, ptrdiff_t i) {
    const void *address = address_in(v, i, 0);
    return v.down == sizeof(int64_t) ? (ptrdiff_t) * (const int64_t *)address : *(const int *)address;
}

/* Whether all elements are so far from the ends of the range that elimination cannot overflow by its order
   alone. If not, libraries may differ at will. */
static bool is_tame(element_type type, matrix_view v) {
    const double root = is_single(type) ? 0x1p50 : 0x1p480;
    for (ptrdiff_t j = 0; j < v.cols; j++) {
        for (ptrdiff_t i = 0; i < v.rows; i++) {
            const double size = size_of(number_in(type, v, i, j));
            if (size != 0 && !(size < root && size > 1 / root))
                return false;
        }
    }
    return true;
}

/* One library's answer. */
typedef struct {
    element_type type;
    matrix_view a, factors, pivots;
    ptrdiff_t info;
} factorization;

typedef struct {
    ptrdiff_t i, j; /* where the answer is wrong; i is negative if nowhere */
} place;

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
        return !is_tame(f->type, f->a);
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
    return (place){-1, 0};
}

/* The other library is held to account only on tame input: some overflow in the reciprocal of a tiny pivot.
 */
verdict brisk_judge_lu(evidence a, evidence pivots, evidence info) {
    place fault =
        fault_in_factors(&(factorization){a.type, a.before, a.ours, pivots.ours, integer_in(info.ours, 0)});
    if (fault.i < 0 && is_tame(a.type, a.before))
        fault = fault_in_factors(
            &(factorization){a.type, a.before, a.theirs, pivots.theirs, integer_in(info.theirs, 0)});
    return fault.i < 0 ? (verdict){.kind = AGREES} : differs_at(&a, fault.i, fault.j);
}

/* An equation's error is a small multiple of |L| |U| |x|, and the multipliers in L are small. */
static place fault_in_solution(const factorization *f, matrix_view b, matrix_view x) {
    const ptrdiff_t n = b.rows;
    for (ptrdiff_t j = 0; j < b.cols; j++) {
        double size = 0, weights = 1;
        for (ptrdiff_t l = 0; l < n; l++) {
            for (ptrdiff_t i = 0; i <= l; i++) {
                const double weight = size_of(number_in(f->type, f->factors, i, l));
                size += weight * size_of(number_in(f->type, x, l, j));
                weights += weight;
            }
        }
        /* Even a tame system's solution can overflow, if its matrix is all but singular. */
        if (!isfinite(size) || is_huge(f->type, size)) {
            double least = INFINITY;
            for (ptrdiff_t l = 0; l < n; l++) {
                const double pivot = size_of(number_in(f->type, f->factors, l, l));
                least = pivot < least ? pivot : least;
            }
            if (least > allowance(f->type, n, weights) && is_tame(f->type, f->a) && is_tame(f->type, b))
                return (place){0, j};
            continue;
        }
        for (ptrdiff_t i = 0; i < n; i++) {
            number sum = {0, 0};
            for (ptrdiff_t l = 0; l < n; l++)
                sum = plus_product(sum, number_in(f->type, f->a, i, l), number_in(f->type, x, l, j));
            if (size_of(minus(sum, number_in(f->type, b, i, j))) >
                allowance(f->type, 3 * n, size) + weights * allowance(f->type, 0, 0))
                return (place){i, j};
        }
    }
    return (place){-1, 0};
}

static place first_change(element_type type, matrix_view before, matrix_view after) {
    for (ptrdiff_t j = 0; j < before.cols; j++)
        for (ptrdiff_t i = 0; i < before.rows; i++)
            if (memcmp(address_in(before, i, j), address_in(after, i, j), (size_t)bytes_of(type)) != 0)
                return (place){i, j};
    return (place){-1, 0};
}

verdict brisk_judge_solution(evidence a, evidence b, evidence info) {
    factorization f = {.type = a.type, .a = a.before, .factors = a.ours};
    place fault = integer_in(info.ours, 0) > 0 ? first_change(b.type, b.before, b.ours)
                                               : fault_in_solution(&f, b.before, b.ours);
    f.factors = a.theirs;
    if (fault.i < 0 && integer_in(info.theirs, 0) == 0 && is_tame(a.type, a.before))
        fault = fault_in_solution(&f, b.before, b.theirs);
    return fault.i < 0 ? (verdict){.kind = AGREES} : differs_at(&b, fault.i, fault.j);
}
