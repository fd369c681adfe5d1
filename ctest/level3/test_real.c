/* gemv, syrk and trsm against plain loops, through both interfaces and with every flag. */
#include "support/real_call.h"
#include "support/xerbla.h"

#include <briskblas.h>
#include <cblas.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = IS_SANITIZED || IS_EMULATED ? 250 : 2500, MARKER = 12345 };

static bool turns(const call *c) { return c->trans == 1 || c->trans == 2; }

static int random_size(void) {
    const int kind = random_between(0, 39);
    return random_between(0, kind == 0   ? (IS_SANITIZED || IS_EMULATED ? 150 : 300)
                             : kind < 8  ? 70
                             : kind < 24 ? 20
                                         : 6);
}

static call random_call(void) {
    const double factors[] = {1, 1, 1, 0, -1, 2};
    call c = {
        .type = "sd"[random_between(0, 1)], .layout = random_between(0, 2), .trans = random_between(0, 3)};
    c.side = random_between(0, 1), c.uplo = random_between(0, 1), c.diag = random_between(0, 1);
    c.m = random_size(), c.n = random_size(), c.k = random_size();
    c.alpha = factors[random_between(0, 5)], c.beta = factors[random_between(1, 5)] * random_between(0, 1);
    return c;
}

static void fail_with(const call *c, const char *what) {
    fail_msg(
        "%s: %c layout=%d side=%d uplo=%d trans=%d diag=%d m=%d n=%d k=%d alpha=%g beta=%g, seed %u on %s",
        what, c->type, c->layout, c->side, c->uplo, c->trans, c->diag, c->m, c->n, c->k, c->alpha, c->beta,
        test_seed(), brisk_isa());
}

/* A copy, gaps included, in which to build what is expected. */
static matrix copy_of(const matrix *x) {
    matrix copy = *x;
    copy.data =
        memcpy(calloc(x->span + 1, element_bytes(x->type)), x->data, x->span * element_bytes(x->type));
    return copy;
}

static void expect_equal(const call *c, const matrix *got, matrix expected) {
    for (size_t i = 0; i < got->span; i++)
        if (get(c->type, got->data, i).re != get(c->type, expected.data, i).re)
            fail_with(c, "a wrong element");
    free(expected.data);
    if (fetestexcept(FE_INVALID | FE_DIVBYZERO))
        fail_with(c, "a flag was raised");
}

/* What must not be read. */
static void spoil(const matrix *x) { fill(x->type, x->data, x->span, (number){NAN, 0}); }

static void check_gemv(const call *c) {
    const int rows = turns(c) ? c->n : c->m, depth = turns(c) ? c->m : c->n;
    const matrix a = new_matrix(0, c, c->m, c->n, NAN), x = new_vector(1, c, depth, NAN),
                 y = new_vector(2, c, rows, MARKER);
    const matrix expected = copy_of(&y);
    for (int i = 0; i < rows && depth > 0; i++) {
        double sum = 0;
        for (int l = 0; l < depth; l++)
            sum += (turns(c) ? at(&a, l, i) : at(&a, i, l)) * at(&x, 0, l);
        set(&expected, 0, i, c->alpha * sum + c->beta * at(&y, 0, i));
        if (c->beta == 0)
            set(&y, 0, i, NAN);
    }
    if (c->alpha == 0)
        spoil(&a), spoil(&x);
    feclearexcept(FE_ALL_EXCEPT);
    call_gemv(c, &a, &x, &y);
    expect_equal(c, &y, expected);
}

static void check_syrk(const call *c) {
    const matrix a = new_matrix(0, c, turns(c) ? c->k : c->n, turns(c) ? c->n : c->k, NAN);
    const matrix out = new_matrix(2, c, c->n, c->n, MARKER), expected = copy_of(&out);
    for (int i = 0; i < c->n; i++) {
        for (int j = c->uplo ? 0 : i; j < (c->uplo ? i + 1 : c->n); j++) {
            double sum = 0;
            for (int l = 0; l < c->k; l++)
                sum += turns(c) ? at(&a, l, i) * at(&a, l, j) : at(&a, i, l) * at(&a, j, l);
            set(&expected, i, j, c->alpha * sum + c->beta * at(&out, i, j));
            if (c->beta == 0)
                set(&out, i, j, NAN);
        }
    }
    if (c->alpha == 0)
        spoil(&a);
    feclearexcept(FE_ALL_EXCEPT);
    call_syrk(c, &a, &out);
    expect_equal(c, &out, expected);
}

/* Element (i, j) of op(A), as trsm sees it. */
static double triangle_at(const call *c, const matrix *a, int i, int j) {
    const int row = turns(c) ? j : i, col = turns(c) ? i : j;
    return row == col && c->diag ? 1 : (c->uplo ? row >= col : row <= col) ? at(a, row, col) : 0;
}

/* Element (i, j) of op(A) X or X op(A), and the sum of its terms' sizes. */
static double product_at(const call *c, const matrix *a, const matrix *x, int i, int j, double *size) {
    double sum = *size = 0;
    for (int l = 0; l < a->rows; l++) {
        const double term =
            c->side ? at(x, i, l) * triangle_at(c, a, l, j) : triangle_at(c, a, i, l) * at(x, l, j);
        sum += term;
        *size += fabs(term);
    }
    return sum;
}

/* Whatever trsm must not read is NaN. */
static matrix new_triangle(const call *c, double (*element)(bool is_diagonal)) {
    const int size = c->side ? c->n : c->m;
    const matrix a = new_matrix(0, c, size, size, NAN);
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++)
            set(&a, i, j, (i == j ? c->diag : (i > j) != c->uplo) ? NAN : element(i == j));
    return a;
}

static double exact_element(bool is_diagonal) {
    return is_diagonal ? (double[]){1, -1, 2, -4}[random_between(0, 3)] : random_between(-2, 2);
}

static void check_trsm(const call *c) {
    const matrix a = new_triangle(c, exact_element), b = new_matrix(2, c, c->m, c->n, MARKER);
    const matrix solution = copy_of(&b), expected = copy_of(&b);
    for (int i = 0; i < c->m; i++) {
        for (int j = 0; j < c->n; j++) {
            set(&b, i, j, c->alpha == 0 ? NAN : product_at(c, &a, &solution, i, j, &(double){0}));
            set(&expected, i, j, c->alpha * at(&solution, i, j));
        }
    }
    free(solution.data);
    if (c->alpha == 0)
        spoil(&a);
    feclearexcept(FE_ALL_EXCEPT);
    call_trsm(c, &a, &b);
    expect_equal(c, &b, expected);
}

static void check_random_calls(unsigned stream, void (*check)(const call *)) {
    restart_random(stream);
    for (int round = 0; round < ROUNDS; round++)
        check((call[]){random_call()});
}

static void gemv_equals_a_plain_loop(void **state) {
    check_random_calls(1, check_gemv);
    for (int round = 0; round < 40; round++) {
        call c = random_call();
        *(round % 2 ? &c.m : &c.n) = 1100;
        *(round % 2 ? &c.n : &c.m) %= 40;
        check_gemv(&c);
    }
}

/* Each length of a row up to 8 has a kernel of its own, and another if the rows are dense. */
static void gemv_on_a_list_of_points_is_exact(void **state) {
    restart_random(7);
    for (int round = 0; round < 9 * 48; round++) {
        call c = random_call();
        c.alpha = c.alpha ? c.alpha : 2, c.ld_step = round % 4 > 0;
        *(c.layout ? &c.m : &c.n) = 1 + round / 48;
        *(c.layout ? &c.n : &c.m) = random_between(15, round % 3 ? 70 : 1500);
        check_gemv(&c);
    }
}

static void gemv_on_a_few_long_lines_is_exact(void **state) {
    restart_random(8);
    for (int round = 0; round < 200; round++) {
        call c = random_call();
        *(c.layout ? &c.n : &c.m) = 1 + round % 7;
        *(c.layout ? &c.m : &c.n) = random_between(8, round % 5 ? 200 : 9000);
        check_gemv(&c);
    }
}

/* One running sum for each lane would be off by 1e-5 to 1e-4. */
static void a_long_float_gemv_rounds_little(void **state) {
    enum { ROWS = 3, TERMS = IS_SANITIZED || IS_EMULATED ? 500000 : 4000000 };
    float *const a = malloc(sizeof(float[ROWS][TERMS])), y[ROWS];
    restart_random(20);
    for (int i = 0; i < ROWS * TERMS; i++)
        a[i] = (float)random_between(1, 9999) / 9999;
    for (int by_rows = 0; by_rows < 2; by_rows++) {
        cblas_sgemv(by_rows ? CblasRowMajor : CblasColMajor, CblasNoTrans, ROWS, TERMS, 1, a,
                    by_rows ? TERMS : ROWS, a, 1, 0, y, 1);
        for (int i = 0; i < ROWS; i++) {
            double sum = 0;
            for (int l = 0; l < TERMS; l++)
                sum += (double)a[by_rows ? i * TERMS + l : l * ROWS + i] * a[l];
            if (fabs(y[i] / sum - 1) > 2e-6)
                fail_msg("y[%d] is %.9g, not %.9g, on %s", i, y[i], sum, brisk_isa());
        }
    }
    free(a);
}

static void powers_of_two_as_leading_dimensions_are_exact(void **state) {
    restart_random(9);
    for (int round = 0; round < 60; round++) {
        call c = random_call();
        c.m = random_between(1, 128), c.n = random_between(1, 128), c.k = random_between(1, 128);
        c.ld_step = 256 << round % 3;
        (round % 2 ? check_gemv : round % 4 ? check_syrk : check_trsm)(&c);
    }
}

static void syrk_on_a_few_long_lines_is_exact(void **state) {
    restart_random(10);
    for (int round = 0; round < 160; round++) {
        call c = random_call();
        c.n = 1 + round % 20, c.k = random_between(16, round % 3 ? 128 : 2000);
        check_syrk(&c);
    }
}

static void syrk_equals_a_plain_loop_and_leaves_the_other_triangle(void **state) {
    check_random_calls(2, check_syrk);
}
static void trsm_finds_an_exact_solution(void **state) { check_random_calls(3, check_trsm); }

static void sizes_beyond_the_kernels_are_cut_up(void **state) {
    restart_random(4);
    for (int flags = 0; flags < 16; flags++) {
        call c = random_call();
        c.side = flags & 1, c.uplo = flags >> 1 & 1, c.trans = flags >> 2 & 1, c.layout = flags >> 3;
        c.alpha = 2;
        c.m = c.side ? 5 : 270, c.n = c.side ? 140 : 3, c.k = 3;
        check_trsm(&c);
        c.n = c.side ? 140 : 9, c.k = c.side ? 3 : 600;
        check_syrk(&c);
    }
}

static double rough_element(bool is_diagonal) {
    return (is_diagonal ? random_between(200, 1000) : random_between(-1000, 1000)) * 1e-3 / 3;
}

/* Substitution is backward stable however ill-conditioned the triangle is, unlike using an inverse. */
static void trsm_has_the_references_residual_on_ill_conditioned_triangles(void **state) {
    restart_random(5);
    for (int round = 0; round < ROUNDS / 25; round++) {
        call c = random_call();
        c.alpha = 1, c.diag = 0, c.m = random_between(20, 50), c.n = random_between(20, 50);
        const matrix a = new_triangle(&c, rough_element), b = new_matrix(2, &c, c.m, c.n, MARKER),
                     given = copy_of(&b);
        for (int i = 0; i < c.m * c.n; i++) /* a small solution, so that an unstable method shows */
            set(&b, i / c.n, i % c.n, product_at(&c, &a, &given, i / c.n, i % c.n, &(double){0}));
        memcpy(given.data, b.data, b.span * element_bytes(c.type));
        call_trsm(&c, &a, &b);
        for (int i = 0; i < c.m * c.n; i++) {
            double size;
            const double residual =
                product_at(&c, &a, &b, i / c.n, i % c.n, &size) - at(&given, i / c.n, i % c.n);
            if (!(fabs(residual) <= 6 * (c.type == 's' ? FLT_EPSILON : DBL_EPSILON) * size))
                fail_with(&c, "a large residual");
        }
        free(given.data);
    }
}

static void trsm_divides_by_a_diagonal_whose_reciprocal_overflows(void **state) {
    for (int size = 1; size <= 40; size += 13) {
        const call c = {.type = 's', .layout = 1, .m = size, .n = size, .alpha = 1};
        const matrix a = new_matrix(0, &c, size, size, NAN), b = new_matrix(2, &c, size, size, MARKER),
                     expected = copy_of(&b);
        for (int i = 0; i < size * size; i++) {
            set(&a, i / size, i % size, i / size == i % size ? 0x1p-140 : 0);
            set(&b, i / size, i % size, at(&b, i / size, i % size) * 0x1p-140);
        }
        feclearexcept(FE_ALL_EXCEPT);
        call_trsm(&c, &a, &b);
        expect_equal(&c, &b, expected);
    }
}

static void set_all(const matrix *x, double value) {
    for (int i = 0; i < x->rows * x->cols; i++)
        set(x, i / x->cols, i % x->cols, value);
}

/* NumPy turns FE_INVALID into a warning. */
static void an_infinity_meets_no_idle_lane(void **state) {
    restart_random(6);
    for (int round = 0; round < ROUNDS / 5; round++) {
        call c = random_call();
        c.m = c.m % 40 + 1, c.n = c.k = c.n % 40 + 1, c.alpha = 1,
        c.beta = round % 3 ? round % 3 - 1 : INFINITY;
        const matrix a = new_matrix(0, &c, c.m, c.n, NAN), x = new_vector(1, &c, turns(&c) ? c.m : c.n, NAN),
                     y = new_vector(2, &c, turns(&c) ? c.n : c.m, MARKER), expected = copy_of(&y);
        set_all(&a, round % 2 ? 1 : INFINITY), set_all(&x, round % 2 ? INFINITY : 1), set_all(&y, 1),
            set_all(&expected, INFINITY);
        feclearexcept(FE_ALL_EXCEPT);
        call_gemv(&c, &a, &x, &y);
        expect_equal(&c, &y, expected);
        const matrix square = new_matrix(0, &c, c.n, c.n, NAN), out = new_matrix(2, &c, c.n, c.n, MARKER);
        set_all(&square, INFINITY), set_all(&out, 1);
        call_syrk(&c, &square, &out);
        assert_true(isinf(at(&out, c.n - 1, c.n - 1)) && !fetestexcept(FE_INVALID));
    }
}

#define EXPECT_REPORT(change, calling, name, number)                                                         \
    do {                                                                                                     \
        call c = {.type = 'd', .layout = layout, .m = 2, .n = 2, .k = 2, .alpha = 1};                        \
        double out[4] = {7, 7, 7, 7};                                                                        \
        matrix a = {.ld = 2}, x = {.ld = 1}, y = {.ld = 2, .data = (char *)out};                             \
        char report[16];                                                                                     \
        (void)x, (change), (calling);                                                                        \
        snprintf(report, sizeof report, "%s :%d", name, number);                                             \
        assert_string_equal(take_xerbla_report(), report);                                                   \
        assert_true(out[0] == 7);                                                                            \
    } while (0)
#define BAD_GEMV(change, number) EXPECT_REPORT(change, call_gemv(&c, &a, &x, &y), "DGEMV", number)
#define BAD_SYRK(change, number) EXPECT_REPORT(change, call_syrk(&c, &a, &y), "DSYRK", number)
#define BAD_TRSM(change, number) EXPECT_REPORT(change, call_trsm(&c, &a, &y), "DTRSM", number)

/* A row-major call is numbered after the swap to column-major. */
static void bad_arguments_get_openblas_numbers(void **state) {
    for (int layout = 0; layout < 3; layout++) {
        BAD_GEMV(c.layout = 5, 0);
        BAD_GEMV((c.trans = 4, c.m = -1), 1);
        BAD_GEMV(c.m = -1, layout ? 2 : 3);
        BAD_GEMV(c.n = -1, layout ? 3 : 2);
        BAD_GEMV(a.ld = 1, 6);
        BAD_GEMV(x.ld = 0, 8);
        BAD_GEMV(y.ld = 0, 11);
        BAD_SYRK(c.layout = 5, 0);
        BAD_SYRK(c.uplo = 2, 1);
        BAD_SYRK(c.trans = 4, 2);
        BAD_SYRK(c.n = -1, 3);
        BAD_SYRK(c.k = -1, 4);
        BAD_SYRK(a.ld = 1, 7);
        BAD_SYRK(y.ld = 1, 10);
        BAD_TRSM(c.layout = 5, 0);
        BAD_TRSM(c.side = 2, 1);
        BAD_TRSM(c.uplo = 2, 2);
        BAD_TRSM(c.trans = 4, 3);
        BAD_TRSM(c.diag = 2, 4);
        BAD_TRSM(c.m = -1, layout ? 5 : 6);
        BAD_TRSM(c.n = -1, layout ? 6 : 5);
        BAD_TRSM(a.ld = 1, 9);
        BAD_TRSM(y.ld = 1, 11);
    }
}

static void *use_the_stack(void *is_right) {
    static double a[128 * 128], b[128 * 128];
    fill('d', a, COUNT_OF(a), (number){1, 0});
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, 128, 128, 1, a, 128, 0, b, 128);
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 128, 128, 1, a, 128, b,
                128);
    cblas_dgemv(CblasColMajor, CblasTrans, 60, 60, 1, a, 60, a, 2, 0, b + 2, 2);
    *(bool *)is_right = b[0] == 128 && b[1] == 0 && b[2] == 60;
    return NULL;
}

static void direct_calls_fit_a_small_stack(void **state) {
    assert_true(is_right_on_a_small_stack(use_the_stack));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemv_equals_a_plain_loop),
        cmocka_unit_test(gemv_on_a_list_of_points_is_exact),
        cmocka_unit_test(gemv_on_a_few_long_lines_is_exact),
        cmocka_unit_test(a_long_float_gemv_rounds_little),
        cmocka_unit_test(powers_of_two_as_leading_dimensions_are_exact),
        cmocka_unit_test(syrk_on_a_few_long_lines_is_exact),
        cmocka_unit_test(syrk_equals_a_plain_loop_and_leaves_the_other_triangle),
        cmocka_unit_test(trsm_finds_an_exact_solution),
        cmocka_unit_test(sizes_beyond_the_kernels_are_cut_up),
        cmocka_unit_test(trsm_has_the_references_residual_on_ill_conditioned_triangles),
        cmocka_unit_test(trsm_divides_by_a_diagonal_whose_reciprocal_overflows),
        cmocka_unit_test(an_infinity_meets_no_idle_lane),
        cmocka_unit_test(bad_arguments_get_openblas_numbers),
        cmocka_unit_test(direct_calls_fit_a_small_stack),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
