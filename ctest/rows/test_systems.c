/* LAPACK's linear systems against the reference, which is also the fallback. So every ordinary call is ours.
 */
#include "support/xerbla.h"
#include "system.h"

#include <fenv.h>
#include <stdlib.h>

static void check_sizes(const routine_row *row) {
    const bool is_getrf = strcmp(row->name + 1, "getrf") == 0;
    for (int n = 1; n <= (IS_SLOW ? 19 : 52); n++)
        for (int repeat = 0; repeat < (IS_SLOW ? 1 : 3); repeat++)
            check_values(draw_system(row, EITHER, n, is_getrf && repeat == 0 ? n : draw_sides()));
    for (int round = SMALL_ROUNDS - 1; round < ROUNDS; round++)
        check_values(draw_round(row, EITHER, round));
    if (is_getrf || index_of(row, "nrhs") >= 0) {
        check_values(draw_system(row, EITHER, random_between(1, 3), 17000));
        check_values(draw_system(row, EITHER, random_between(9, 20), IS_SLOW ? 200 : 2000));
        for (int sides = 1; sides <= 3; sides++)
            check_values(draw_system(row, EITHER, random_between(129, 150), sides));
    }
    for (int cols = 1; cols <= 24 && is_getrf; cols += 1 + cols / 4)
        check_values(draw_system(row, EITHER, random_between(300, IS_SLOW ? 1500 : 6000), cols));
}

static void results_are_the_references_at_every_size(void **state) {
    restart_random(1);
    for_each_routine(NULL, check_sizes);
}

/* The copy of a matrix of signalling NaNs stays in the thread's scratch. */
static void check_with_spoiled_scratch(const routine_row *row) {
    enum { ORDER = 32 };
    typedef void getrf(const int *, const int *, void *, const int *, int *, int *);
    static uint64_t a[2 * ORDER * ORDER];
    int pivots[ORDER], info;
    for (int n = 5; n <= 20; n += 1 + 2 * IS_SLOW) {
        for (size_t i = 0; i < COUNT_OF(a); i++)
            a[i] = is_single(row->type) ? 0x7fa000017fa00001 : 0x7ff4000000000001;
        ((getrf *)function_in(BRISKBLAS, "scipy_%s_", "zgetrf"))(&(int){ORDER}, &(int){ORDER}, a,
                                                                 &(int){ORDER}, pivots, &info);
        check_values(draw_system(row, EITHER, n, draw_sides()));
    }
}

static void what_an_earlier_call_left_raises_no_flag(void **state) {
    restart_random(18);
    for_each_routine("getrf gesv getri potrf posv potri trtri", check_with_spoiled_scratch);
}

/* R conjugates without transposing, as it does in OpenBLAS. */
static void check_conjugation(const routine_row *row) {
    for (int round = 0; round < ROUNDS; round++) {
        trial t = draw_round(row, WITHOUT_LAPACK, round);
        const int trans = index_of(row, "trans");
        const operand a = array_of(t.theirs, "a");
        t.ours.at[trans].integer = OP_CONJUGATE;
        t.theirs.at[trans].integer = OP_NONE;
        FOR_EACH_ELEMENT (a, i, j)
            store_number(row->type, address_in(a.view, i, j), number_in(row->type, a.view, i, j).re,
                         -number_in(row->type, a.view, i, j).im);
        check_values(t);
    }
}

static void a_solve_may_only_conjugate(void **state) {
    restart_random(2);
    for_each_routine("getrs trtrs", check_conjugation);
}

static void check_first_of_equals(const routine_row *row) {
    for (int round = 0; round < 12; round++) {
        trial t = draw_system(row, EITHER, random_between(9, round % 2 ? 100 : 3000), random_between(1, 3));
        for (int i = 0; i < 4; i++)
            set_entry(&t, "a", i == 0 && round < 2 ? order_of(&t) - 1 : random_row(&t), 0,
                      (number){i % 2 ? 64 : -64, 0});
        run_quietly(&t);
        run_peer(&t);
        if (integer_at(array_of(t.ours, "ipiv").view.data, 0, t.ours.is_wide) !=
            *(int *)array_of(t.theirs, "ipiv").view.data)
            fail_trial(&t, "the pivot is not the first of the largest");
    }
}

static void a_long_columns_pivot_is_the_first_of_equals(void **state) {
    restart_random(3);
    for_each_routine("getrf", check_first_of_equals);
}

static void check_each_place(const routine_row *row) {
    const int rows = 2100 / (int)bytes_of(row->type) + 11; /* long enough for the widest vectors' bundles */
    for (int place = 0; place < rows; place += 1 + (IS_SLOW && place < rows - 70) * 6) {
        trial t = draw_system(row, EITHER, rows, 1);
        set_entry(&t, "a", place, 0, (number){-64, 0});
        check_values(t);
    }
}

static void a_long_columns_pivot_is_found_wherever_it_is(void **state) {
    restart_random(24);
    for_each_routine("getrf", check_each_place);
}

static void check_zero_pivots(const routine_row *row) {
    for (int round = 0; round < ROUNDS; round++) {
        trial t = draw_round(row, EITHER, round);
        const ptrdiff_t places[] = {random_row(&t), random_row(&t)};
        for (int p = 0; p < 2; p++)
            for (ptrdiff_t i = 0; i < order_of(&t); i++)
                if (i == places[p] || !takes_factors(row))
                    set_entry(&t, "a", i, places[p], (number){p ? -0.0 : 0, 0});
        run_quietly(&t);
        const bool is_unit = !is_stored(&t, 0, 0);
        if (info_of(t.ours) != (is_unit ? 0 : smaller(places[0], places[1]) + 1))
            fail_trial(&t, "info is not the first zero");
        run_peer(&t);
        if (judge_trial(&t).kind != AGREES)
            fail_trial(&t, "the factorization is unfinished, or an output was written");
    }
}

static void the_first_zero_pivot_is_reported(void **state) {
    restart_random(4);
    for_each_routine("getrf gesv getri potri trtrs trtri", check_zero_pivots);
}

static void expect_bad_minor(trial *t, ptrdiff_t k) {
    run_quietly(t);
    run_peer(t);
    if (info_of(t->ours) != k + 1 || info_of(t->theirs) != k + 1 || judge_trial(t).kind != AGREES ||
        !are_gaps_untouched(t))
        fail_trial(t, "the first bad minor was missed, or its leading factor is wrong");
    if (number_in(t->ours.row->type, array_of(t->ours, "a").view, k, k).re > 0)
        fail_trial(t, "the bad pivot is not in its place");
}

static void check_indefinite(const routine_row *row) {
    for (int round = 0; round < 2 * ROUNDS; round++) {
        trial t = draw_round(row, EITHER, round % ROUNDS);
        const ptrdiff_t k = random_row(&t);
        if (k > 0 && round % 3) { /* with a positive diagonal */
            set_entry(&t, "a", k, k - 1, (number){5, 1});
            set_entry(&t, "a", k - 1, k, (number){5, 1});
        } else {
            set_entry(&t, "a", k, k, (number){-(round % 2), 0});
        }
        expect_bad_minor(&t, k);
    }
}

static void an_indefinite_matrix_gives_its_first_bad_minor(void **state) {
    restart_random(5);
    for_each_routine("potrf posv", check_indefinite);
}

static void check_imaginary_diagonal(const routine_row *row) {
    for (int round = 0; round < ROUNDS; round++) {
        trial t = draw_round(row, WITHOUT_LAPACK, round);
        const matrix_view a = array_of(t.ours, "a").view;
        for (ptrdiff_t j = 0; j < a.rows; j++)
            store_number(row->type, address_in(a, j, j), number_in(row->type, a, j, j).re, NAN);
        check_values(t);
    }
}

static void a_hermitian_diagonals_imaginary_parts_are_not_read(void **state) {
    restart_random(6);
    for_each_routine("potrf posv", check_imaginary_diagonal);
}

/* A tiny inverse multiplies no zeros that the reference does not, and so takes any entries. */
static void check_not_finite(const routine_row *row) {
    for (int round = 0; round < 2 * ROUNDS; round++) {
        trial t = draw_round(row, WITH_LAPACK, round % ROUNDS);
        const ptrdiff_t i = random_row(&t), j = round % 3 ? random_row(&t) : i;
        const bool inverts = strstr(row->name, "tri");
        if (inverts && (is_tiny_order(row->type, order_of(&t)) || i == j))
            continue;
        set_entry(&t, "a", i, j, (number){round < ROUNDS ? NAN : INFINITY, 0});
        set_entry(&t, "a", j, i, (number){round < ROUNDS ? NAN : INFINITY, 0});
        if (i != j ||
            (is_stored(&t, i, i) && (round < ROUNDS || row->type >= TYPE_C || !strstr(row->name, "con"))))
            expect_the_fallbacks_bits(&t);
    }
}

static void nan_and_infinity_are_left_to_the_callers_lapack(void **state) {
    restart_random(7);
    for_each_routine("potrf posv getri potri trtri gecon pocon trcon", check_not_finite);
}

static void check_nan_alone(const routine_row *row) {
    for (int round = 0; round < ROUNDS; round++) {
        trial t = draw_round(row, WITHOUT_LAPACK, round);
        const ptrdiff_t k = random_row(&t);
        set_entry(&t, "a", k, k, (number){NAN, 0});
        run_ours(&t);
        if (info_of(t.ours) != (takes_factors(row) ? k + 1 : 0) || !are_gaps_untouched(&t))
            fail_trial(&t, "info is not the reference's");
        for (ptrdiff_t j = 0; j < order_of(&t) && !takes_factors(row); j++) {
            const ptrdiff_t pivot = integer_at(array_of(t.ours, "ipiv").view.data, j, t.ours.is_wide);
            if (pivot <= j || pivot > order_of(&t))
                fail_trial(&t, "a pivot out of range");
        }
    }
}

static void without_a_lapack_nan_stops_cholesky_but_not_lu(void **state) {
    restart_random(8);
    for_each_routine("getrf potrf", check_nan_alone);
}

/* Rounding decides the sign of the second pivot. */
static void check_semidefinite(const routine_row *row) {
    for (int round = 0; round < 40; round++) {
        trial t = draw_system(row, WITH_LAPACK, random_between(2, 20), 1);
        const number x = {2 + random_fraction(), 0};
        for (ptrdiff_t i = 0; i < order_of(&t); i++) {
            for (int j = 0; j < 2; j++) {
                set_entry(&t, "a", i, j, i < 2 ? x : (number){0, 0});
                set_entry(&t, "a", j, i, i < 2 ? x : (number){0, 0});
            }
        }
        expect_the_fallbacks_bits(&t);
    }
}

static void a_semidefinite_matrix_gets_the_callers_lapacks_verdict(void **state) {
    restart_random(9);
    for_each_routine("potrf posv", check_semidefinite);
}

/* The solution is that of the unscaled system. A reciprocal of the diagonal would overflow, or a square of
 * it. */
static void check_extreme_scales(const routine_row *row) {
    for (int round = 0; round < 3 * ROUNDS; round++) {
        trial t = draw_system_call(row, WITHOUT_LAPACK, draw_order(round % ROUNDS), draw_sides());
        if (argument_of(&t, "diag"))
            *argument_of(&t, "diag") = DIAG_STORED;
        draw_system_arrays(&t);
        const int kind = round / ROUNDS;
        const double scale = is_double_trial(&t) ? (double[]){0x1p-1030, 0x1p-700, 0x1p1021}[kind]
                                                 : (double[]){0x1p-130, 0x1p-90, 0x1p125}[kind];
        run_peer(&t);
        for (int is_a = 0; is_a < 2; is_a++) {
            operand x = array_of(t.before, is_a ? "a" : "b");
            char *const ours = t.writable[index_of(row, is_a ? "a" : "b")];
            x.part = is_a && is_routine(&t, "getrs") ? PART_UPPER : x.part;
            FOR_EACH_ELEMENT (x, i, j) {
                const number value = number_in(row->type, x.view, i, j);
                store_number(row->type, ours + (address_in(x.view, i, j) - x.view.data), value.re * scale,
                             value.im * scale);
            }
        }
        run_quietly(&t);
        expect_the_peers(&t, kind == 0 ? 16384 : 64); /* subnormal numbers have fewer digits */
    }
}

static void a_diagonal_near_an_end_of_the_range_is_divided_by(void **state) {
    restart_random(10);
    for_each_routine("getrs trtrs", check_extreme_scales);
}

/* The diagonal falls by a factor of 1e12, or in single precision of 1e5, and B is a multiple of a column, so
   that the solution is small. An explicit inverse would leave a large residual. */
static void check_backward_error(const routine_row *row) {
    for (int round = 0; round < 2 * SMALL_ROUNDS; round++) {
        trial t = draw_round(row, EITHER, round % SMALL_ROUNDS);
        const ptrdiff_t n = order_of(&t);
        for (int turn = 0; turn < 2; turn++) {
            const ptrdiff_t k = random_row(&t);
            set_entry(&t, "a", k, k, (number){is_double_trial(&t) ? 1e-6 : 3e-3, 0});
        }
        for (ptrdiff_t i = 0; i < n && index_of(row, "b") >= 0; i++)
            set_entry(&t, "b", i, 0, is_stored(&t, i, n / 2) ? entry_of(&t, "a", i, n / 2) : (number){0, 0});
        run_quietly(&t);
        run_peer(&t);
        if (judge_trial(&t).kind != AGREES)
            fail_trial(&t, "a large residual");
    }
}

static void ill_conditioning_leaves_the_backward_error_small(void **state) {
    restart_random(11);
    for_each_routine("getrs potrs trtrs getri potri trtri", check_backward_error);
}

/* Dividing by the first pivot itself would overflow. */
static void check_subnormal_root(const routine_row *row) {
    for (int round = 1; round < ROUNDS; round++) {
        trial t = draw_round(row, WITHOUT_LAPACK, round);
        const bool is_double = is_double_trial(&t);
        for (ptrdiff_t i = 0; i < order_of(&t); i++) {
            const number x = {i == 0 ? (is_double ? 1e-312 : 1e-42) : i == 1 ? 5e-3 : 0, 0};
            set_entry(&t, "a", i, 0, x);
            set_entry(&t, "a", 0, i, x);
        }
        set_entry(&t, "a", 1, 1, (number){is_double ? 1e308 : 1e38, 0});
        check_values(t);
    }
}

static void a_subnormal_pivot_has_a_root(void **state) {
    restart_random(22);
    for_each_routine("potrf", check_subnormal_root);
}

static void check_nan_in_long_column(const routine_row *row) {
    for (int round = 0; round < 40; round++) {
        trial t = draw_system(row, WITHOUT_LAPACK, random_between(600, 700), 1);
        const int one = random_between(40, 560), other = one + (round % 2 ? 1 : -1) * random_between(1, 32);
        scale_array(&t, "a", 0);
        set_entry(&t, "a", one, 0, (number){1, 0});
        set_entry(&t, "a", other, 0, (number){NAN, 0});
        run_ours(&t);
        if (info_of(t.ours) != 0 ||
            integer_at(array_of(t.ours, "ipiv").view.data, 0, t.ours.is_wide) != one + 1)
            fail_trial(&t, "the NaN hid the pivot");
    }
}

static void a_nan_hides_no_pivot(void **state) {
    restart_random(23);
    for_each_routine("getrf", check_nan_in_long_column);
}

/* Every workspace ends at an unmapped page. */
static void check_workspace(const routine_row *row) {
    for (int round = 0; round < ROUNDS; round++) {
        const int n = draw_order(round), work = index_of(row, "work");
        trial t = draw_system_call(row, EITHER, n, 0);
        scalar answers[2] = {{.d = {0, 0}}, {.d = {0, 0}}};
        int64_t info = -1;
        *argument_of(&t, "lwork") = WORKSPACE_QUERY;
        t.ours.at[index_of(row, "info")].array = (char *)&info;
        t.theirs = t.ours;
        t.theirs.is_wide = false;
        t.ours.at[work].array = (char *)&answers[0], t.theirs.at[work].array = (char *)&answers[1];
        run_quietly(&t);
        assert_int_equal(info_of(t.ours), 0);
        run_peer(&t);
        const double best = number_at(row->type, &answers[0]).re;
        if (best < n || (t.through == &interfaces[FORTRAN] && best != number_at(row->type, &answers[1]).re))
            fail_trial(&t, "the query was not answered as the caller's LAPACK does");
        for (int is_least = 0; is_least < 2; is_least++) {
            t = draw_system_call(row, EITHER, n, 0);
            *argument_of(&t, "lwork") = is_least ? n : (ptrdiff_t)best;
            draw_system_arrays(&t);
            check_values(t);
            assert_true(number_at(row->type, t.ours.at[work].array).re >= n);
        }
    }
}

static void a_query_is_answered_and_any_workspace_that_is_allowed_serves(void **state) {
    restart_random(16);
    for_each_routine("getri", check_workspace);
}

static void check_no_sides(const routine_row *row) {
    for (int round = 0; round < ROUNDS; round++) {
        trial t = draw_system(row, EITHER, draw_order(round), 0);
        if (!has_reference())
            skip();
        check_values(t);
    }
}

static void without_right_hand_sides_a_driver_still_factors(void **state) {
    restart_random(17);
    for_each_routine("gesv posv", check_no_sides);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_the_references_at_every_size),
        cmocka_unit_test(what_an_earlier_call_left_raises_no_flag),
        cmocka_unit_test(a_solve_may_only_conjugate),
        cmocka_unit_test(a_long_columns_pivot_is_the_first_of_equals),
        cmocka_unit_test(a_long_columns_pivot_is_found_wherever_it_is),
        cmocka_unit_test(the_first_zero_pivot_is_reported),
        cmocka_unit_test(an_indefinite_matrix_gives_its_first_bad_minor),
        cmocka_unit_test(a_hermitian_diagonals_imaginary_parts_are_not_read),
        cmocka_unit_test(nan_and_infinity_are_left_to_the_callers_lapack),
        cmocka_unit_test(without_a_lapack_nan_stops_cholesky_but_not_lu),
        cmocka_unit_test(a_semidefinite_matrix_gets_the_callers_lapacks_verdict),
        cmocka_unit_test(a_diagonal_near_an_end_of_the_range_is_divided_by),
        cmocka_unit_test(ill_conditioning_leaves_the_backward_error_small),
        cmocka_unit_test(a_subnormal_pivot_has_a_root),
        cmocka_unit_test(a_nan_hides_no_pivot),
        cmocka_unit_test(a_query_is_answered_and_any_workspace_that_is_allowed_serves),
        cmocka_unit_test(without_right_hand_sides_a_driver_still_factors),
    };
    open_peers();
    setenv("BRISK_FALLBACK", has_reference() ? SYSTEM_LIBRARIES "/lapack/liblapack.so.3" : "none", 1);
    open_briskblas();
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
