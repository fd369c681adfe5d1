/* gemv and the symmetric and triangular routines equal plain loops, in every type and through every name. The
   other triangle, a unit diagonal and the imaginary parts of a Hermitian one hold NaN or markers, and the
   inputs are read-only. */
#include "libraries.h"
#include "model.h"
#include "support/harness.h"
#include "support/xerbla.h"

#include <math.h>
#include <string.h>

enum { IS_SLOW = IS_SANITIZED || IS_EMULATED, REPEATS = IS_SLOW ? 1 : 8 };

static int small_size(void) { return random_between(1, random_between(0, 3) ? 9 : 50); }

static void check_every_order(const routine_row *row) {
    for (int order = 0; order <= 52; order += IS_SLOW && order > 18 ? random_between(1, 9) : 1)
        for (int repeat = 0; repeat < REPEATS; repeat++)
            check_exactly(draw_shaped_call(row, order, small_size()));
    for (int repeat = 0; repeat < 3 * REPEATS; repeat++) {
        check_exactly(draw_shaped_call(row, random_between(1, 5), 0));
        check_exactly(draw_shaped_call(row, random_between(1, 17), random_between(33, IS_SLOW ? 100 : 300)));
        check_exactly(draw_shaped_call(row, random_between(53, 128), random_between(1, 4)));
    }
}

static void every_small_order_is_exact(void **state) {
    restart_random(1);
    for_each_modelled_row(check_every_order);
}

static void check_powers_of_two(const routine_row *row) {
    for (int repeat = 0; repeat < 2 * REPEATS; repeat++) {
        trial t = draw_shaped_call(row, random_between(9, repeat % 4 == 1 ? 128 : 60),
                                   random_between(17, IS_SLOW ? 36 : 70));
        space_columns(&t, 2048 << random_between(0, 1));
        check_exactly(t);
        /* Short sums and tiny triangles have orders of their own in such a matrix. */
        t = repeat % 2 ? draw_shaped_call(row, random_between(18, 128), random_between(1, 7))
                       : draw_shaped_call(row, random_between(1, 2), random_between(30, 70));
        space_columns(&t, 4096);
        check_exactly(t);
    }
}

static void columns_a_power_of_two_apart_are_exact(void **state) {
    restart_random(2);
    for_each_modelled_row(check_powers_of_two);
}

/* NumPy turns FE_INVALID into a warning. A complex product or a solution may truly subtract infinities. */
static void check_infinities(const routine_row *row) {
    const exact_data how = {.has_infinity = true};
    for (int repeat = 0; repeat < 12 * REPEATS; repeat++) {
        trial t = draw_shaped_call(row, random_between(1, 36), small_size());
        fill_exactly(&t, how);
        if (run_ours(&t) && row->type < TYPE_C && !is_of(row, "trsv") && !is_of(row, "trsm"))
            fail_trial(&t, "a floating-point flag was raised");
        expect_the_model(&t, how);
    }
}

static void an_infinity_meets_no_zero_of_the_missing_triangle(void **state) {
    restart_random(3);
    for_each_modelled_row(check_infinities);
}

/* The first of each precision is subnormal. The others' squares are out of range. */
static void check_extreme_diagonals(const routine_row *row) {
    static const int exponents[2][3] = {{-138, -100, 100}, {-1060, -665, 665}};
    if (!is_of(row, "trsv") && !is_of(row, "trsm"))
        return;
    for (int repeat = 0; repeat < 9 * REPEATS; repeat++) {
        const exact_data how = {.exponent = exponents[real_type_of(row->type)][repeat % 3]};
        trial t = draw_shaped_call(row, random_between(1, repeat % 2 ? 8 : 40), small_size());
        t.ours.at[index_of(row, "diag")].integer = DIAG_STORED;
        fill_exactly(&t, how);
        run_quietly(&t);
        expect_the_model(&t, how);
    }
}

static void a_diagonal_whose_reciprocal_overflows_is_divided_by(void **state) {
    restart_random(4);
    for_each_modelled_row(check_extreme_diagonals);
}

static void check_transpositions(const routine_row *row) {
    if (row->type < TYPE_C || (!is_of(row, "syrk") && !is_of(row, "syr2k")))
        return;
    for (int repeat = 0; repeat < 8; repeat++) {
        trial t = draw_call(row, &interfaces[repeat / 4], (size_range){3, 3, 0});
        fill_exactly(&t, (exact_data){0});
        t.ours.at[index_of(row, "trans")].integer = repeat % 4 == 0       ? OP_CONJUGATE
                                                    : row->name[1] == 'h' ? OP_TRANSPOSE
                                                                          : OP_CONJUGATE_TRANSPOSE;
        run_quietly(&t);
        const char *const report = strchr(take_xerbla_report(), ':');
        if (!report || strncmp(report, ":2", 2) != 0 || !are_outputs_untouched(&t))
            fail_trial(&t, "not refused as the second argument");
    }
}

static void a_complex_rank_update_refuses_the_other_kind_of_transposition(void **state) {
    restart_random(5);
    for_each_modelled_row(check_transpositions);
}

/* A real beta scales each part by itself. As a complex one, it would multiply the infinity by 0 and raise a
   flag. */
static void check_infinite_output(const routine_row *row) {
    if (row->name[1] != 'h' || !is_of_level_3(row))
        return;
    const int c = index_of(row, "c");
    const element_type part = real_type_of(row->type);
    for (int repeat = 0; repeat < 4; repeat++) {
        trial t = draw_shaped_call(row, (int[]){3, 40, 70, 150}[repeat], repeat % 2 ? 3 : 40);
        fill_exactly(&t, (exact_data){.is_rough = true});
        store_number(part, &t.ours.at[index_of(row, "beta")].factor, 2, 0);
        const operand out = array_at(t.ours, c);
        FOR_EACH_ELEMENT (out, i, j)
            store_number(row->type, address_in(out.view, i, j), INFINITY, 1);
        run_quietly(&t);
    }
}

static void an_infinity_in_a_hermitian_c_makes_no_nan(void **state) {
    restart_random(6);
    for_each_modelled_row(check_infinite_output);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_order_is_exact),
        cmocka_unit_test(columns_a_power_of_two_apart_are_exact),
        cmocka_unit_test(an_infinity_meets_no_zero_of_the_missing_triangle),
        cmocka_unit_test(a_diagonal_whose_reciprocal_overflows_is_divided_by),
        cmocka_unit_test(a_complex_rank_update_refuses_the_other_kind_of_transposition),
        cmocka_unit_test(an_infinity_in_a_hermitian_c_makes_no_nan),
    };
    open_briskblas();
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
