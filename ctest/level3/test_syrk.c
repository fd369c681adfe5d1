/* Real syrk equals a plain loop exactly, at the shapes that have kernels of their own. */
#include "support/real_call.h"

#include <cblas.h>
#include <fenv.h>
#include <math.h>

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

static void powers_of_two_as_leading_dimensions_are_exact(void **state) {
    check_powers_of_two(15, check_syrk);
}

static void sizes_beyond_the_kernels_are_cut_up(void **state) {
    restart_random(4);
    for (int flags = 0; flags < 16; flags++) {
        call c = call_with_flags(flags);
        c.n = c.side ? 140 : 9, c.k = c.side ? 3 : 600;
        check_syrk(&c);
    }
}

/* NumPy turns FE_INVALID into a warning. */
static void an_infinity_meets_no_idle_lane(void **state) {
    restart_random(6);
    for (int round = 0; round < ROUNDS / 5; round++) {
        const call c = call_for_infinities(round);
        const matrix square = new_matrix(0, &c, c.n, c.n, NAN), out = new_matrix(2, &c, c.n, c.n, MARKER);
        set_all(&square, INFINITY), set_all(&out, 1);
        feclearexcept(FE_ALL_EXCEPT);
        call_syrk(&c, &square, &out);
        assert_true(isinf(at(&out, c.n - 1, c.n - 1)) && !fetestexcept(FE_INVALID));
    }
}

static void *use_the_stack(void *is_right) {
    static double a[128 * 128], b[128 * 128];
    fill('d', a, COUNT_OF(a), (number){1, 0});
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, 128, 128, 1, a, 128, 0, b, 128);
    *(bool *)is_right = b[0] == 128 && b[127] == 128 && b[128] == 0;
    return NULL;
}

static void direct_calls_fit_a_small_stack(void **state) {
    assert_true(is_right_on_a_small_stack(use_the_stack));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(syrk_on_a_few_long_lines_is_exact),
        cmocka_unit_test(syrk_equals_a_plain_loop_and_leaves_the_other_triangle),
        cmocka_unit_test(powers_of_two_as_leading_dimensions_are_exact),
        cmocka_unit_test(sizes_beyond_the_kernels_are_cut_up),
        cmocka_unit_test(an_infinity_meets_no_idle_lane),
        cmocka_unit_test(direct_calls_fit_a_small_stack),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
