/* gecon, pocon and trcon against the reference, which is also the fallback. */
#include "support/xerbla.h"
#include "system.h"

#include <fenv.h>
#include <stdlib.h>

static double rcond_of(row_call c) {
    return number_at(real_type_of(c.row->type), array_of(c, "rcond").view.data).re;
}

/* Entries of the diagonal's size make the search take several steps, and some are 0. */
static void check_estimates(const routine_row *row) {
    for (int round = 0; round < (IS_SLOW ? 20 : 200); round++) {
        trial t = draw_system(row, EITHER, random_between(1, 14), 0);
        for (ptrdiff_t j = 0; j < order_of(&t); j++)
            for (ptrdiff_t i = 0; i < order_of(&t); i++)
                if (i != j)
                    set_entry(&t, "a", i, j,
                              round % 4 == 0 && random_between(0, 1)
                                  ? (number){0, 0}
                                  : (number){random_fraction(), random_fraction()});
        run_quietly(&t);
        run_peer(&t);
        expect_the_peers(&t, 256);
    }
}

static void estimates_are_the_references(void **state) {
    restart_random(12);
    for_each_routine("gecon pocon trcon", check_estimates);
}

/* The inverse of 2^-|i - j| is tridiagonal, so the search meets zeros, and goes by their signs. These are its
 * factors. */
static void check_exact_zeros(const routine_row *row) {
    for (int n = 2; n <= 24 && row->type < TYPE_C; n++) {
        trial t = draw_system(row, EITHER, n, 0);
        for (int j = 0; j < n; j++)
            for (int i = 0; i < n; i++)
                set_entry(&t, "a", i, j, (number){ldexp(i <= j && i > 0 ? 0.75 : 1, -abs(i - j)), 0});
        check_values(t);
    }
}

static void an_estimate_takes_the_references_way_past_exact_zeros(void **state) {
    restart_random(19);
    if (!has_reference())
        skip();
    for_each_routine("gecon", check_exact_zeros);
}

static void check_edge_of_range(const routine_row *row) {
    for (int margin = 2; margin < 12; margin++) {
        trial t = draw_system(row, WITH_LAPACK, 35, 0);
        for (int i = 0; i < 35 * 35; i++)
            set_entry(&t, "a", i % 35, i / 35,
                      (number){i % 36 ? 0 : ldexp(is_double_trial(&t) ? DBL_MIN : FLT_MIN, margin), 0});
        run_ours(&t);
        run_peer(&t);
        expect_the_peers(&t, 16);
    }
}

static void a_tiny_triangle_gets_the_references_estimate(void **state) {
    restart_random(20);
    if (!has_reference())
        skip();
    for_each_routine("trcon", check_edge_of_range);
}

static void check_small_estimates_judged(const routine_row *row) {
    trial t = draw_system(row, EITHER, 100, 0);
    set_entry(&t, "a", 50, 50, (number){is_double_trial(&t) ? 1e-13 : 5e-5, 0});
    run_quietly(&t);
    run_peer(&t);
    assert_int_equal(judge_trial(&t).kind, AGREES);
    store_number(real_type_of(row->type), array_of(t.theirs, "rcond").view.data, 0, 0);
    assert_int_equal(judge_trial(&t).kind, DIFFERS);
}

static void the_judge_tells_a_small_estimate_from_0(void **state) {
    restart_random(21);
    for_each_routine("gecon", check_small_estimates_judged);
}

/* With traps on where the processor has them. */
static void check_hopeless_estimates(const routine_row *row) {
    for (int round = 0; round < 4 * SMALL_ROUNDS; round++) {
        trial t = draw_system_call(row, EITHER, 2 + draw_order(round % SMALL_ROUNDS), 0);
        if (argument_of(&t, "diag"))
            *argument_of(&t, "diag") = DIAG_STORED;
        draw_system_arrays(&t);
        const double tiny = is_double_trial(&t) ? 1e-200 : 1e-25;
        for (ptrdiff_t k = 0; k < 3; k++) /* singular, or with an inverse that overflows */
            set_entry(&t, "a", k, k, (number){round % 2 ? tiny : k != 1, 0});
        const bool is_ours = t.through != &interfaces[FORTRAN];
        feenableexcept(is_ours ? FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW : 0);
        const int flags = run_ours(&t);
        fedisableexcept(FE_ALL_EXCEPT);
        run_peer(&t);
        if ((is_ours && flags) || rcond_of(t.ours) != 0 || rcond_of(t.theirs) != 0 || info_of(t.ours) != 0)
            fail_trial(&t, "the estimate is not a quiet 0");
    }
}

static void a_singular_or_overflowing_inverse_gives_0(void **state) {
    restart_random(13);
    for_each_routine("gecon pocon trcon", check_hopeless_estimates);
}

static void check_scaled_estimates(const routine_row *row) {
    for (int round = 0; round < 2 * SMALL_ROUNDS; round++) {
        trial t = draw_round(row, EITHER, round % SMALL_ROUNDS);
        const double scale = pow(is_double_trial(&t) ? 1e290 : 1e30, round % 2 ? 1 : -1);
        const ptrdiff_t n = order_of(&t);
        if (!is_stored(&t, 0, 0))
            continue;
        if (!is_routine(&t, "gecon"))
            scale_array(&t, "a", is_routine(&t, "pocon") ? sqrt(scale) : scale);
        for (ptrdiff_t i = 0; i < n * n && is_routine(&t, "gecon"); i++) {
            const number x = entry_of(&t, "a", i % n, i / n);
            if (i % n <= i / n)
                set_entry(&t, "a", i % n, i / n, (number){x.re * scale, x.im * scale});
        }
        set_norm(&t, 3 * scale);
        check_values(t);
    }
}

static void an_estimate_does_not_depend_on_the_scale(void **state) {
    restart_random(14);
    for_each_routine("gecon pocon trcon", check_scaled_estimates);
}

static void check_given_norms(const routine_row *row) {
    trial t = draw_system(row, EITHER, 3, 0);
    set_norm(&t, 0);
    check_values(t);
    t = draw_system(row, WITH_LAPACK, 3, 0);
    set_norm(&t, -1);
    run_quietly(&t);
    assert_int_equal(info_of(t.ours), -5);
    assert_non_null(strstr(take_xerbla_report(), "CON:5"));
    for (int is_nan = 0; is_nan < 2; is_nan++) {
        t = draw_system(row, WITH_LAPACK, 3, 0);
        set_norm(&t, is_nan ? NAN : INFINITY);
        expect_the_fallbacks_bits(&t);
    }
}

static void a_given_norm_may_be_0_but_not_negative(void **state) {
    restart_random(15);
    for_each_routine("gecon pocon", check_given_norms);
}

static void the_one_norm_may_be_spelled_with_a_digit(void **state) {
    typedef void gecon(const char *, const int *, const double *, const int *, const double *, double *,
                       double *, int *, int *);
    const double factors[] = {1, 0, 0, 0, 1, 0, 3, 4, 1}, norm = 1;
    double rcond = 0, work[12];
    int integers[3], info = -1;
    ((gecon *)function_in(BRISKBLAS, "%s_", "dgecon"))("1", &(int){3}, factors, &(int){3}, &norm, &rcond,
                                                       work, integers, &info);
    assert_true(info == 0 && rcond == 1.0 / 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_are_the_references),
        cmocka_unit_test(an_estimate_takes_the_references_way_past_exact_zeros),
        cmocka_unit_test(a_tiny_triangle_gets_the_references_estimate),
        cmocka_unit_test(the_judge_tells_a_small_estimate_from_0),
        cmocka_unit_test(a_singular_or_overflowing_inverse_gives_0),
        cmocka_unit_test(an_estimate_does_not_depend_on_the_scale),
        cmocka_unit_test(a_given_norm_may_be_0_but_not_negative),
        cmocka_unit_test(the_one_norm_may_be_spelled_with_a_digit),
    };
    open_peers();
    setenv("BRISK_FALLBACK", has_reference() ? SYSTEM_LIBRARIES "/lapack/liblapack.so.3" : "none", 1);
    open_briskblas();
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
