/* Real trsm finds exact solutions, and is stable where a triangle is hard. */
#include "support/real_call.h"

#include <cblas.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

static void trsm_finds_an_exact_solution(void **state) { check_random_calls(3, check_trsm); }

static void powers_of_two_as_leading_dimensions_are_exact(void **state) {
    check_powers_of_two(15, check_trsm);
}

static void sizes_beyond_the_kernels_are_cut_up(void **state) {
    restart_random(4);
    for (int flags = 0; flags < 16; flags++) {
        call c = call_with_flags(flags);
        c.m = c.side ? 5 : 270, c.n = c.side ? 140 : 3;
        check_trsm(&c);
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

static void *use_the_stack(void *is_right) {
    static double a[128 * 128], b[128 * 128];
    fill('d', a, COUNT_OF(a), (number){1, 0});
    fill('d', b, COUNT_OF(b), (number){128, 0});
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 128, 128, 1, a, 128, b,
                128);
    *(bool *)is_right = b[0] == 128 && b[1] == 0;
    return NULL;
}

static void direct_calls_fit_a_small_stack(void **state) {
    assert_true(is_right_on_a_small_stack(use_the_stack));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trsm_finds_an_exact_solution),
        cmocka_unit_test(powers_of_two_as_leading_dimensions_are_exact),
        cmocka_unit_test(sizes_beyond_the_kernels_are_cut_up),
        cmocka_unit_test(trsm_has_the_references_residual_on_ill_conditioned_triangles),
        cmocka_unit_test(trsm_divides_by_a_diagonal_whose_reciprocal_overflows),
        cmocka_unit_test(direct_calls_fit_a_small_stack),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
