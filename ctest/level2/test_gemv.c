/* Real gemv equals a plain loop exactly, at the shapes that have kernels of their own. */
#include "support/real_call.h"

#include <briskblas.h>
#include <cblas.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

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
    check_powers_of_two(30, check_gemv);
}

/* NumPy turns FE_INVALID into a warning. */
static void an_infinity_meets_no_idle_lane(void **state) {
    restart_random(6);
    for (int round = 0; round < ROUNDS / 5; round++) {
        const call c = call_for_infinities(round);
        const matrix a = new_matrix(0, &c, c.m, c.n, NAN), x = new_vector(1, &c, turns(&c) ? c.m : c.n, NAN),
                     y = new_vector(2, &c, turns(&c) ? c.n : c.m, MARKER), expected = copy_of(&y);
        set_all(&a, round % 2 ? 1 : INFINITY), set_all(&x, round % 2 ? INFINITY : 1), set_all(&y, 1),
            set_all(&expected, INFINITY);
        feclearexcept(FE_ALL_EXCEPT);
        call_gemv(&c, &a, &x, &y);
        expect_equal(&c, &y, expected);
    }
}

static void *use_the_stack(void *is_right) {
    static double a[128 * 128], b[128 * 128];
    fill('d', a, COUNT_OF(a), (number){1, 0});
    cblas_dgemv(CblasColMajor, CblasTrans, 60, 60, 1, a, 60, a, 2, 0, b, 2);
    *(bool *)is_right = b[0] == 60 && b[1] == 0 && b[2] == 60;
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
        cmocka_unit_test(an_infinity_meets_no_idle_lane),
        cmocka_unit_test(direct_calls_fit_a_small_stack),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
