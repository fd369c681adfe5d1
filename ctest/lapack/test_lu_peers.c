/* getrf and gesv beside other LAPACKs. OpenBLAS is the fallback, and BRISK_VERBOSE is set. */
#include "lapack/lu_call.h"

#include <briskblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OPENBLAS "libopenblas.so.0"

typedef void getrf_routine(const int *m, const int *n, void *a, const int *lda, int *pivots, int *info);
typedef void getrs_routine(const char *trans, const int *n, const int *nrhs, const void *a, const int *lda,
                           const int *pivots, void *b, const int *ldb, int *info, size_t trans_length);

/* Each of the smallest, and then fewer. */
static int next_order(int n) { return n <= SMALL_ORDER ? n + 1 : n * 3 / 2; }

/* Returns info, and leaves the factors in `a`. */
static int factor_by_openblas(lu_call *c, void *a, int *pivots) {
    getrf_routine *const getrf = (getrf_routine *)routine_of(OPENBLAS, c->type, "getrf");
    int info = 0;
    store_grid(c->type, a, c->m, c->a, c->m, c->n);
    getrf(&c->m, &c->n, a, &c->m, pivots, &info);
    return info;
}

static void the_references_getrs_solves_with_our_factors(void **state) {
    char type;
    restart_random(1);
    FOR_EACH_TYPE (type) {
        getrs_routine *const getrs = (getrs_routine *)routine_of(REFERENCE_LAPACK, type, "getrs");
        for (int n = 1; n <= MOST_SIZE; n = next_order(n)) {
            lu_call *const c = new_call(type, n, n, 1);
            for (int i = 0; i < n; i++)
                c->a[(i + 1) % n][i] += 4 * n;
            make_call(c, "direct");
            grid factors, x;
            int info = 0;
            store_grid(type, factors, n, c->factors, n, n);
            store_grid(type, x, n, c->b, n, 1);
            begin_trace(); /* it calls our trsm */
            getrs("N", &n, &c->nrhs, factors, &n, c->pivots, x, &n, &info, 1);
            end_trace();
            for (int i = 0; i < n; i++) {
                const number got = get(type, x, (size_t)i);
                if (!(cabs(got.re + got.im * I - c->x[i][0]) < (is_double(type) ? 1e-15 : 1e-6)))
                    fail_with(c, "getrs has another solution");
            }
        }
    }
}

static void check_fallbacks_bits(lu_call *c) {
    const int n = c->n;
    grid theirs, ours;
    int pivots[MOST_SIZE];
    const int info = factor_by_openblas(c, theirs, pivots);
    make_call(c, "fallback");
    store_grid(c->type, ours, n, c->factors, n, n);
    if (info != c->info || memcmp(pivots, c->pivots, (size_t)n * sizeof pivots[0]) != 0 ||
        memcmp(ours, theirs, (size_t)(n * n) * element_bytes(c->type)) != 0)
        fail_with(c, "not what OpenBLAS gives");
}

static void unusual_calls_get_the_fallbacks_bits(void **state) {
    char type;
    restart_random(2);
    FOR_EACH_TYPE (type) {
        for (int n = 1; n <= MOST_SIZE; n = next_order(n)) {
            lu_call *const c = new_call(type, n, n, n % 2 ? 1 : ONLY_FACTOR);
            c->a[n / 2][n - 1] = INFINITY;
            check_fallbacks_bits(c);
        }
    }
}

void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *pivots, double *b, const int *ldb,
            int *info);

/* OpenBLAS would share them among more threads than we have timed it with. */
static void many_right_hand_sides_are_ours_with_few_threads(void **state) {
    enum { N = SMALL_ORDER, SIDES = 60000 };
    static double a[N * N], b[N * SIDES];
    const char *const threads = getenv("BRISK_NUM_THREADS");
    const bool is_timed = strncmp(brisk_isa(), "avx", 3) == 0 && !(threads && strcmp(threads, "3") == 0);
    int pivots[N], info = -1;
    routine_of(OPENBLAS, 'd', "gesv");
    for (int i = 0; i < N; i++)
        a[i * N + N - 1 - i] = 2;
    b[N * (SIDES - 1)] = 6;
    begin_trace();
    dgesv_(&(int){N}, &(int){SIDES}, a, &(int){N}, pivots, b, &(int){N}, &info);
    assert_non_null(strstr(end_trace(), is_timed ? "blocked" : "fallback"));
    assert_true(info == 0 && b[N * SIDES - 1] == 3);
}

typedef enum {
    EQUAL_ROWS,
    EQUAL_COLUMNS,
    SUM_OF_INTEGER_ROWS,
    COUNTING,
    LAPLACIAN,
    SINGULAR_KINDS
} singular_kind;

static void make_singular(lu_call *c, singular_kind kind) {
    const int n = c->n, target = random_between(0, n - 1), source = (target + random_between(1, n - 1)) % n;
    for (int i = 0; i < n * n && kind == SUM_OF_INTEGER_ROWS; i++)
        c->a[i / n][i % n] = random_integer(c->type, 7);
    const int start = random_between(0, 20);
    for (int i = 0; i < n * n && kind == COUNTING; i++)
        c->a[i / n][i % n] = n > 2 ? start + i : start;
    for (int i = 0; i < n && kind == LAPLACIAN; i++) {
        c->a[i][i] = 0;
        for (int j = 0; j < i; j++) {
            const int weight = random_between(0, 3);
            c->a[i][j] = c->a[j][i] = -weight;
            c->a[i][i] += weight, c->a[j][j] += weight;
        }
    }
    for (int i = 0; i < n && kind < COUNTING; i++) {
        if (kind == EQUAL_COLUMNS)
            c->a[i][target] = c->a[i][source];
        else
            c->a[target][i] = c->a[source][i] + (kind == EQUAL_ROWS ? 0 : c->a[(target + 1) % n][i]);
    }
}

/* Rounding decides whether a pivot is exactly 0, and programs count on the error that follows. An
   ill-conditioned block before the pivot can magnify that rounding, so a rare one escapes. */
static void we_find_singular_what_openblas_does(void **state) {
    enum { TRIALS = IS_EMULATED ? 30 : 200 };
    char type;
    restart_random(3);
    FOR_EACH_TYPE (type) {
        for (singular_kind kind = 0; kind < SINGULAR_KINDS; kind++) {
            for (int n = 2; n <= MOST_SIZE; n = next_order(n)) {
                for (int trial = 0, differing = 0, pivots[MOST_SIZE]; trial < TRIALS; trial++) {
                    grid factors;
                    lu_call *const c = new_call(type, n, n, ONLY_FACTOR);
                    make_singular(c, kind);
                    make_call(c, ANY_ROUTE);
                    if (c->flags)
                        fail_with(c, "a flag was raised");
                    differing += c->info != factor_by_openblas(c, factors, pivots);
                    if (differing > 3)
                        fail_with(c, "info is not OpenBLAS's for several such");
                }
            }
        }
    }
}

/* The last row is the first but for one rounding error. */
static void a_matrix_that_is_all_but_singular_reaches_the_fallback_as_it_was(void **state) {
    char type;
    restart_random(4);
    FOR_EACH_TYPE (type) {
        for (int n = 2; n <= MOST_SIZE; n = next_order(n)) {
            lu_call *const c = new_call(type, n, n, n % 2 ? 1 : ONLY_FACTOR);
            for (int i = 0; i < n * n; i++)
                c->a[i / n][i % n] = i < n || i >= n * (n - 1) ? 1 : i / n == i % n ? 2 : 0;
            c->a[n - 1][n - 1] += is_double(type) ? DBL_EPSILON : FLT_EPSILON;
            check_fallbacks_bits(c);
        }
    }
}

/* Rows and columns of very different sizes are no sign of that. */
static void a_badly_scaled_matrix_is_ours(void **state) {
    char type;
    restart_random(5);
    FOR_EACH_TYPE (type) {
        for (int n = 2; n <= MOST_SIZE; n = next_order(n)) {
            lu_call *const c = new_call(type, n, n, 1);
            for (int i = 0; i < n * n; i++)
                c->a[i / n][i % n] = (c->a[i / n][i % n] + (i / n == i % n) * 2 * n) * (i < n ? 1e20 : 1);
            make_call(c, "direct");
            assert_int_equal(c->info, 0);
        }
    }
}

/* OpenBLAS would multiply by its reciprocal, which overflows. */
static void a_subnormal_pivot_is_ours(void **state) {
    char type;
    FOR_EACH_TYPE (type) {
        for (int n = 2; n <= MOST_SIZE; n = next_order(n)) {
            lu_call *const c = new_call(type, n, n, 1);
            const double tiny = is_double(type) ? 0x1p-1030 : 0x1p-133;
            for (int i = 0; i < n * n; i++)
                c->a[i / n][i % n] = i / n == i % n, c->b[i % n][0] = 1;
            c->a[0][0] = c->b[0][0] = tiny, c->a[1][0] = tiny / 2;
            make_call(c, ANY_ROUTE);
            if (c->flags || c->info != 0 || c->factors[1][0] != 0.5 || c->x[0][0] != 1)
                fail_with(c, "the pivot was not divided by");
        }
    }
}

/* OpenBLAS's own gesv returns at once. */
static void a_gesv_without_right_hand_sides_factors_its_matrix(void **state) {
    lu_call *const c = new_call('d', MOST_SIZE, MOST_SIZE, 0);
    grid theirs;
    int pivots[MOST_SIZE];
    factor_by_openblas(c, theirs, pivots);
    make_call(c, ANY_ROUTE);
    assert_memory_equal(pivots, c->pivots, (size_t)c->n * sizeof pivots[0]);
    assert_true(fabs(creal(c->factors[c->n - 1][c->n - 1]) - get('d', theirs, (size_t)(c->n * c->n - 1)).re) <
                1e-9);
}

int main(void) {
    require_requested_isa();
    pin_openblas_kernels();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unusual_calls_get_the_fallbacks_bits),
        cmocka_unit_test(many_right_hand_sides_are_ours_with_few_threads),
        cmocka_unit_test(we_find_singular_what_openblas_does),
        cmocka_unit_test(a_matrix_that_is_all_but_singular_reaches_the_fallback_as_it_was),
        cmocka_unit_test(a_subnormal_pivot_is_ours),
        cmocka_unit_test(a_badly_scaled_matrix_is_ours),
        cmocka_unit_test(a_gesv_without_right_hand_sides_factors_its_matrix),
        cmocka_unit_test(the_references_getrs_solves_with_our_factors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
