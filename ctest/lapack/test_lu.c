/* getrf and gesv with no LAPACK to forward to. With BRISK_VERBOSE, the route of every call is checked too. */
#include "lapack/lu_call.h"

#include <briskblas.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { ROUNDS = IS_SANITIZED || IS_EMULATED ? 2 : 12, PAST_SMALL = SMALL_ORDER + 2 };

static double size_of(double complex x) { return fabs(creal(x)) + fabs(cimag(x)); }
static int steps_of(const lu_call *c) { return c->m < c->n ? c->m : c->n; }

/* Whether `error` could come from rounding terms whose sizes add up to `size`, subnormal ones included. */
static bool is_rounding(const lu_call *c, double complex error, double size) {
    const double epsilon = is_double(c->type) ? DBL_EPSILON : FLT_EPSILON;
    const double least = is_double(c->type) ? DBL_MIN : FLT_MIN;
    return size_of(error) <= 4 * (steps_of(c) + 1) * epsilon * (size + least);
}

static void exchange_rows(grid g, int i, int j) {
    double complex row[MOST_SIZE];
    memcpy(row, g[i], sizeof row);
    memmove(g[i], g[j], sizeof row);
    memcpy(g[j], row, sizeof row);
}

/* The textbook's bounds, element by element: P A - L U is small beside |L| |U|, and P (B - A X) beside
   |L| |U| |X|. This leaves the input's rows in the pivots' order. */
static void check_backward_error(lu_call *c) {
    for (int k = 0; k < steps_of(c); k++) {
        exchange_rows(c->a, k, c->pivots[k] - 1);
        if (c->info == 0)
            exchange_rows(c->b, k, c->pivots[k] - 1);
    }
    for (int i = 0; i < c->m; i++) {
        double sizes[MOST_SIZE] = {0};
        for (int j = 0; j < c->n; j++) {
            double complex error = c->a[i][j];
            for (int k = 0; k <= i && k <= j; k++) {
                const double complex l = k == i ? 1 : c->factors[i][k];
                error -= l * c->factors[k][j];
                sizes[j] += size_of(l) * size_of(c->factors[k][j]);
            }
            if (!is_rounding(c, error, sizes[j]))
                fail_with(c, "L U is not P A");
        }
        for (int r = 0; r < c->nrhs && c->info == 0; r++) {
            double complex error = c->b[i][r];
            double size = 0;
            for (int j = 0; j < c->n; j++) {
                error -= c->a[i][j] * c->x[j][r];
                size += (sizes[j] + (is_double(c->type) ? DBL_MIN : FLT_MIN)) * size_of(c->x[j][r]);
            }
            if (!is_rounding(c, error, size))
                fail_with(c, "A X is not B");
        }
    }
}

/* For finite input whose results are finite too. */
static void check(lu_call *c) {
    c->has_no_lapack = true;
    make_call(c, "direct");
    if (c->flags)
        fail_with(c, "a flag was raised");
    int first_zero = 0;
    for (int k = steps_of(c) - 1; k >= 0; k--) {
        const double complex pivot = c->factors[k][k];
        first_zero = pivot == 0 ? k + 1 : first_zero;
        for (int i = k + 1; i < c->m; i++)
            if (!is_rounding(c, fmax(0, size_of(c->factors[i][k] * pivot) - size_of(pivot)), size_of(pivot)))
                fail_with(c, "a pivot is not the largest");
    }
    if (c->info != first_zero)
        fail_with(c, "info is not the first zero pivot");
    for (int i = 0; i < c->m && c->info > 0 && c->nrhs > 0; i++)
        if (memcmp(c->x[i], c->b[i], (size_t)c->nrhs * sizeof c->b[0][0]) != 0)
            fail_with(c, "B was written");
    check_backward_error(c);
}

/* Runs `test` on random calls of each type and shape: getrf, and on the squares also gesv. */
static void for_each_shape(void (*test)(lu_call *)) {
    char type;
    restart_random(1);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < ROUNDS; round++) {
            for (int m = 1; m <= PAST_SMALL; m++) {
                for (int n = 1; n <= PAST_SMALL; n++)
                    test(new_call(type, m, n, ONLY_FACTOR));
                for (int nrhs = 0; nrhs <= 3; nrhs++)
                    test(new_call(type, m, m, nrhs < 2 ? nrhs : random_between(2, 18)));
            }
            const int m = random_between(PAST_SMALL, MOST_SIZE); /* several panels */
            test(new_call(type, m, random_between(1, MOST_SIZE), ONLY_FACTOR));
            test(new_call(type, m, m, random_between(1, 4)));
        }
    }
}

static void random_matrices_are_factored_and_solved(void **state) {
    for_each_shape(check);
    for (int round = 0; round < 4 * ROUNDS; round++) {
        const int m = random_between(1, MOST_SIZE), n = random_between(1, MOST_SIZE);
        check(new_call("sdcz"[round % 4], m, n, ONLY_FACTOR));
        check(new_call("sdcz"[round % 4], m, m, n));
    }
}

/* Elimination by hand, for as long as every pivot's squared modulus is a power of 2, so that all is exact. */
static void check_ties(lu_call *c) {
    static grid a;
    for (int i = 0; i < c->m; i++)
        for (int j = 0; j < c->n; j++)
            a[i][j] = c->a[i][j] = random_integer(c->type, 1);
    check(c);
    for (int k = 0, exponent; k < steps_of(c); k++) {
        int first = k;
        for (int i = k; i < c->m; i++)
            first = size_of(a[i][k]) > size_of(a[first][k]) ? i : first;
        if (c->pivots[k] != first + 1)
            fail_with(c, "a pivot is not the first of the largest");
        exchange_rows(a, k, first);
        const double square = creal(a[k][k] * conj(a[k][k]));
        if (frexp(square, &exponent) > 0.5)
            break;
        for (int i = k + 1; i < c->m && square != 0; i++)
            for (int j = k + 1; j < c->n; j++)
                a[i][j] -= a[i][k] * conj(a[k][k]) / square * a[k][j];
    }
}

static void the_first_of_equal_candidates_is_the_pivot(void **state) { for_each_shape(check_ties); }

static void check_zero_columns(lu_call *c) {
    const int first = random_between(0, steps_of(c) - 1), second = random_between(first, c->n - 1);
    for (int i = 0; i < c->m; i++)
        c->a[i][first] = c->a[i][second] = 0;
    check(c);
    if (c->info != first + 1)
        fail_with(c, "info is not the first zero column");
}

static void a_zero_pivot_is_reported_and_passed(void **state) { for_each_shape(check_zero_columns); }

/* OpenBLAS says so too. */
static void textbook_matrices_are_singular(void **state) {
    const int most = strcmp(brisk_isa(), "portable") == 0 ? 3 : 4;
    char type;
    FOR_EACH_TYPE (type) {
        for (int n = 3; n <= most && is_double(type); n++) {
            lu_call *const c = new_call(type, n, n, 1);
            for (int i = 0; i < n * n; i++)
                c->a[i / n][i % n] = i + 1;
            check(c);
            if (c->info == 0)
                fail_with(c, "1, 2, 3 and so on, by rows, was solved");
        }
    }
}

/* The last row is almost a multiple of the first, and the rows' sizes differ widely. */
static void check_ill_conditioned(lu_call *c) {
    for (int j = 0; j < c->n; j++) {
        c->a[c->m - 1][j] = c->a[0][j] / 3 + c->a[c->m - 1][j] * (is_double(c->type) ? 1e-12 : 1e-5);
        for (int i = 0; i < c->m; i++)
            c->a[i][j] *= i % 3 == 1 ? 1e-9 : 1;
    }
    check(c);
}

static void ill_conditioning_leaves_the_backward_error_small(void **state) {
    for_each_shape(check_ill_conditioned);
}

/* With a heavy diagonal, X stays near 1. */
static void scale(lu_call *c, double factor) {
    for (int i = 0; i < c->m; i++) {
        for (int j = 0; j < c->n; j++)
            c->a[i][j] = (c->a[i][j] / 16 + (j == c->m - 1 - i)) * factor;
        for (int j = 0; j < c->nrhs; j++)
            c->b[i][j] *= factor;
    }
}

static void check_subnormal(lu_call *c) {
    scale(c, is_double(c->type) ? 1e-310 : 1e-40);
    check(c);
}

static void subnormal_pivots_are_divided_by(void **state) { for_each_shape(check_subnormal); }

/* The square of either size overflows. The second is left to the kernel for any input. */
static void check_huge(lu_call *c) {
    const bool is_extreme = random_between(0, 1);
    scale(c, is_double(c->type) ? (is_extreme ? 1e307 : 1e250) : (is_extreme ? 1e37 : 1e25));
    check(c);
}

static void huge_entries_do_not_overflow(void **state) { for_each_shape(check_huge); }

static void check_huge_solution(lu_call *c) {
    scale(c, 1);
    const double near_most = (is_double(c->type) ? DBL_MAX : FLT_MAX) / 4;
    for (int i = 0; i < c->m && c->nrhs > 0; i++)
        c->b[i][0] = i == 0 ? near_most : 1;
    make_call(c, "direct");
    if (c->flags || (c->nrhs > 0 && !(cabs(c->x[c->m - 1][0] / near_most - 1) < 0.25)))
        fail_with(c, "a finite solution overflowed");
}

static void a_huge_solution_does_not_overflow(void **state) { for_each_shape(check_huge_solution); }

static void check_nan(lu_call *c) {
    const int column = random_between(0, c->n - 1);
    c->a[random_between(0, c->m - 1)][column] = NAN;
    c->has_no_lapack = true;
    make_call(c, "direct");
    bool has_nan = false;
    for (int i = 0; i < c->m; i++)
        has_nan |= isnan(size_of(c->factors[i][column]));
    if (c->info != 0 || !has_nan)
        fail_with(c, "NaN was lost, or taken for 0");
}

static void nan_stays_and_pivots_are_in_range(void **state) { for_each_shape(check_nan); }

static void check_infinite_side(lu_call *c) {
    if (c->nrhs < 2)
        return;
    c->b[c->m - 1][c->nrhs - 1] = INFINITY;
    make_call(c, "direct");
    if (isfinite(size_of(c->x[c->m - 1][--c->nrhs])))
        fail_with(c, "an infinity was lost");
    check_backward_error(c);
}

static void an_infinity_in_b_stays_in_its_column(void **state) { for_each_shape(check_infinite_side); }

int main(void) {
    require_requested_isa();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_matrices_are_factored_and_solved),
        cmocka_unit_test(the_first_of_equal_candidates_is_the_pivot),
        cmocka_unit_test(a_zero_pivot_is_reported_and_passed),
        cmocka_unit_test(textbook_matrices_are_singular),
        cmocka_unit_test(ill_conditioning_leaves_the_backward_error_small),
        cmocka_unit_test(subnormal_pivots_are_divided_by),
        cmocka_unit_test(huge_entries_do_not_overflow),
        cmocka_unit_test(a_huge_solution_does_not_overflow),
        cmocka_unit_test(nan_stays_and_pivots_are_in_range),
        cmocka_unit_test(an_infinity_in_b_stays_in_its_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
