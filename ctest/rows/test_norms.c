/* dlange against plain loops, on what test_rows.c does not draw. */
#include "libraries.h"
#include "support/harness.h"
#include "support/xerbla.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_SIDE = 150 };

typedef struct {
    int m, n, lda;
    double *a;
} matrix;

static double work[MOST_SIDE];

static double norm(char kind, matrix x) {
    typedef double lange(const char *, const int *, const int *, const double *, const int *, double *);
    double *const sums = kind == 'I' || kind == 'i' ? work : NULL;
    return ((lange *)function_in(BRISKBLAS, "%s_", "dlange"))(&kind, &x.m, &x.n, x.a, &x.lda, sums);
}

/* Small integers times `scale`, with NaN in the gaps, and against an unmapped page. */
static matrix draw(int m, int n, double scale) {
    static arena memory;
    const int lda = m + random_between(0, 1) * random_between(1, 9);
    const size_t bytes = sizeof(double) * (size_t)((n - 1) * lda + m);
    arena_reserve(&memory, bytes);
    double *const a = memset(memory.writable + memory.bytes - bytes, 0xff, bytes);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++)
            a[j * lda + i] = random_between(-999, 999) * scale;
    return (matrix){m, n, lda, a};
}

static void check(int m, int n, double scale) {
    const matrix x = draw(m, n, scale);
    double entry = 0, column = 0, row = 0, squares = 0, rows[MOST_SIDE] = {0};
    for (int j = 0; j < n; j++) {
        double sum = 0;
        for (int i = 0; i < m; i++) {
            const double size = fabs(x.a[j * x.lda + i]);
            entry = fmax(entry, size), column = fmax(column, sum += size), row = fmax(row, rows[i] += size);
            squares += size / scale * (size / scale);
        }
    }
    const double expected[] = {entry, entry, column, column, column, row, row};
    feclearexcept(FE_ALL_EXCEPT);
    for (const char *const kinds = "Mm1OoIi", *kind = kinds; *kind; kind++)
        if (norm(*kind, x) != expected[kind - kinds])
            fail_msg("%c of %d x %d, lda %d, scale %g, seed %u", *kind, m, n, x.lda, scale, test_seed());
    for (const char *kind = "FfEe"; *kind; kind++)
        if (norm(*kind, x) != sqrt(squares) * scale)
            fail_msg("%c of %d x %d, lda %d, scale %g, seed %u", *kind, m, n, x.lda, scale, test_seed());
    assert_memory_equal(work, rows, (size_t)m * sizeof *rows);
    assert_false(fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO));
}

static void every_norm_is_exact_over_the_whole_range(void **state) {
    static const double scales[] = {1, 0x1p1000, 0x1p295, 0x1p-305, 0x1p-1000, DBL_TRUE_MIN};
    restart_random(1);
    for (int m = 1; m <= 40; m++)
        for (int n = 1; n <= 20; n++)
            check(m, n, scales[random_between(0, COUNT_OF(scales) - 1)]);
    check(MOST_SIDE, MOST_SIDE - 1, 1);
}

static void an_infinity_or_a_nan_anywhere_is_the_norm(void **state) {
    restart_random(2);
    for (int round = 0; round < 500; round++) {
        const matrix x = draw(random_between(1, 40), random_between(1, 12), 1);
        for (int is_nan = 0; is_nan <= 1; is_nan++) {
            x.a[random_between(0, x.n - 1) * x.lda + random_between(0, x.m - 1)] =
                (is_nan ? NAN : INFINITY) * (round % 2 ? -1 : 1);
            for (const char *kind = "M1IF"; *kind; kind++)
                assert_true(is_nan ? isnan(norm(*kind, x)) : norm(*kind, x) == INFINITY);
        }
    }
}

/* The reference checks nothing, and its callers pass any leading dimension with a single column. */
static void no_argument_is_refused(void **state) {
    double a[] = {1, -5, 2, 7};
    assert_true(norm('M', (matrix){3, 1, 1, a}) == 5);
    assert_true(norm('1', (matrix){0, 3, 0, NULL}) == 0);
    assert_true(norm('F', (matrix){3, 0, 3, NULL}) == 0);
    assert_true(norm('M', (matrix){-1, 3, 1, NULL}) == 0);
    assert_string_equal(take_xerbla_report(), "");
    if (!function_in(OPENBLAS, "%s_", "dlange"))
        skip();
    assert_true(norm('1', (matrix){3, 2, 1, a}) == 14); /* columns that overlap are its to add */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_norm_is_exact_over_the_whole_range),
        cmocka_unit_test(an_infinity_or_a_nan_anywhere_is_the_norm),
        cmocka_unit_test(no_argument_is_refused),
    };
    open_briskblas();
    open_peers();
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
