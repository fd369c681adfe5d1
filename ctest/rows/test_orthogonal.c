/* QR, the eigenproblems and the SVD: each route, faint and unusual input, and workspaces. test_rows.c has the
   small sizes and the arguments, and test/test_signs.py the signs and the accuracy. */
#include "orthogonal.h"
#include "support/xerbla.h"

static void check_shape(const routine_row *row, const char *flags, int m, int n, int k) {
    trial t = draw_shaped(row, WITHOUT_LAPACK, flags, m, n, k);
    run_quietly(&t);
    expect_judged_right(&t);
}

static void check_factorization(const routine_row *row) {
    check_shape(row, "N", random_between(700, 900), random_between(9, 30), 3);
    check_shape(row, "N", random_between(150, 170), random_between(130, 149), 20);
    check_shape(row, "N", tall_rows(row, 7), 7, random_between(1, 2));
    if (IS_SLOW)
        return;
    check_shape(row, "N", random_between(130, 140), random_between(141, 200), 2);
    check_shape(row, "N", tall_rows(row, 1), 1, 1);
    check_shape(row, "N", tall_rows(row, 32), 45, 5);
}

static void factors_are_right_in_blocks_and_when_tall(void **state) {
    restart_random(1);
    for_each_routine("geqrf gels", check_factorization);
}

static void check_forming(const routine_row *row) {
    check_shape(row, "", random_between(700, 900), 22, random_between(9, 22));
    check_shape(row, "", random_between(1, 99), 1, 1);
    check_shape(row, "", 170, 150, random_between(130, 150));
    check_shape(row, "", tall_rows(row, 7), 7, random_between(5, 7));
}

static void check_applying(const routine_row *row) {
    const bool has_triangle = strstr(row->name, "tr");
    for (int form = 0; form < (has_triangle ? 8 : 4); form++) {
        const bool is_left = form & 1;
        const char side = "RL"[is_left], trans = "NT"[form >> 1 & 1], uplo = "LU"[form >> 2];
        const char *const flags = has_triangle ? (char[]){side, uplo, trans, 0} : (char[]){side, trans, 0};
        /* The order of Q, the vectors and the reflectors: in blocks, in shares, a few, one that scales, and a
         * few long ones. */
        const int shapes[][3] = {{140, 133, 131},           {40, 700, 30},  {has_triangle ? 3 : 50, 200, 2},
                                 {1 + has_triangle, 99, 1}, {1100, 2, 300}, {1100, 3, 20}};
        for (int i = 0; i < (has_triangle || IS_SLOW ? 4 : 6); i++)
            check_shape(row, flags, shapes[i][!is_left], shapes[i][is_left], shapes[i][2]);
    }
}

static void q_is_formed_and_applied_by_each_route(void **state) {
    restart_random(2);
    for_each_routine("orgqr ungqr", check_forming);
    for_each_routine("ormqr unmqr ormtr unmtr", check_applying);
}

/* Their rotations fill the agenda several times, and their matrices take several strips. */
static void check_iteration(const routine_row *row) {
    const bool is_svd = strstr(row->name, "bdsqr");
    check_shape(row, is_svd ? "U" : "V", 70, 75, 80);
    check_shape(row, is_svd ? "L" : "I", 70, 75, 3);
}

static void long_iterations_turn_every_strip(void **state) {
    restart_random(3);
    for_each_routine("steqr bdsqr", check_iteration);
}

/* A column is reduced already, or so faint that its squares underflow, or subnormal. A heavy diagonal keeps
   rounding from choosing a sign. */
static void check_odd_columns(const routine_row *row) {
    const bool is_float = is_single(row->type);
    const double scales[] = {0, is_float ? 0x1p-90 : 0x1p-900, is_float ? 0x1p-130 : 0x1p-1030};
    for (int round = 0; round < 12; round++) {
        const int m = round < 6 ? 4 : 37, col = round % 2 * 2;
        const double scale = scales[round / 2 % 3];
        trial t = draw_shaped(row, WITHOUT_LAPACK, "", m, 4, 0);
        for (int j = 0; j < 4; j++) {
            set_entry(&t, "a", j, j, (number){j % 2 ? 9 : -9, scale ? 1 : 0});
            for (int i = 0; i < m && j <= col; i++) {
                const number x = entry_of(&t, "a", i, j);
                const double by = scale ? (j == col ? scale : 1) : i <= j;
                set_entry(&t, "a", i, j, (number){x.re * by, x.im * by});
            }
        }
        run_quietly(&t);
        run_peer(&t);
        const double roundings = scale == scales[2] ? 1e4 : 64;
        const number ours = number_in(row->type, array_of(t.ours, "a").view, col, col),
                     theirs = number_in(row->type, array_of(t.theirs, "a").view, col, col),
                     tau = number_in(row->type, array_of(t.ours, "tau").view, col, 0);
        expect_the_peers(&t, roundings);
        if (ours.im != 0 ||
            fabs(ours.re / theirs.re - 1) > roundings * (is_float ? FLT_EPSILON : DBL_EPSILON) ||
            (size_of(tau) == 0) != (scale == 0))
            fail_trial(&t, "the odd column's reflector");
    }
}

static void reduced_and_faint_columns_get_lapacks_reflectors(void **state) {
    restart_random(4);
    for_each_routine("geqrf", check_odd_columns);
}

static void *single_precision(const char *name) { return function_in(BRISKBLAS, "scipy_s%s_", name); }

/* Zeros on the diagonal, beside entries of many sizes, make the iteration's squares underflow. Doubles have
 * room. */
static void values_survive_underflow(void **state) {
    enum { N = 4 };
    void (*in_floats)(const int *, float *, float *, int *) = single_precision("sterf");
    void (*in_doubles)(const int *, double *, double *, int *) =
        function_in(BRISKBLAS, "scipy_%s_", "dsterf");
    restart_random(9);
    for (int round = 0; round < (IS_SLOW ? 2000 : 30000); round++) {
        float narrow[2 * N];
        double wide[2 * N], largest = 0;
        int info;
        for (int i = 0; i < 2 * N - 1; i++) {
            wide[i] = narrow[i] =
                i < N && random_between(0, 1) ? 0 : (float)ldexp(random_fraction(), random_between(-45, 20));
            largest = fmax(largest, fabs(wide[i]));
        }
        if (largest < 0x1p-40)
            continue;
        in_floats(&(int){N}, narrow, narrow + N, &info);
        in_doubles(&(int){N}, wide, wide + N, &info);
        for (int i = 0; i < N; i++)
            if (!(fabs(narrow[i] - wide[i]) <= 16 * FLT_EPSILON * largest))
                fail_msg("%g for %g in round %d, seed %u", narrow[i], wide[i], round, test_seed());
    }
}

static void close_singular_values_stay_apart(void **state) {
    void (*bdsqr)(const char *, const int *, const int *, const int *, const int *, float *, float *, void *,
                  const int *, void *, const int *, void *, const int *, float *, int *) =
        single_precision("bdsqr");
    const int none = 0, one = 1;
    float d[] = {1, 1}, e = 4 * FLT_EPSILON, work[8];
    bdsqr("U", &(int){2}, &none, &none, &none, d, &e, NULL, &one, NULL, &one, NULL, &one, work, &(int){0});
    assert_true(d[0] == 1 + 2 * FLT_EPSILON && d[1] == 1 - 2 * FLT_EPSILON);
}

static void check_singular(const routine_row *row) {
    for (int is_adjoint = 0; is_adjoint < 2; is_adjoint++) {
        trial t = draw_shaped(row, WITHOUT_LAPACK, is_adjoint ? "T" : "N", 9, 5, 2);
        for (int i = 0; i < 9; i++)
            set_entry(&t, "a", i, 2, (number){0, 0});
        run_quietly(&t);
        assert_int_equal(info_of(t.ours), 3);
    }
}

static void least_squares_names_the_first_dependent_column(void **state) {
    restart_random(5);
    for_each_routine("gels", check_singular);
}

/* With no LAPACK to take it, such a call is refused, which shows what a LAPACK would have been given. */
static void check_unusual(const routine_row *row) {
    const char *const name = index_of(row, "a") < 0 ? "d" : index_of(row, "c") < 0 ? "a" : "c";
    const element_type type = type_of_argument(kind_at(row, index_of(row, name)), row->type);
    const double values[] = {NAN, -INFINITY, is_single(type) ? 1e30 : 1e300};
    for (int round = 0; round < (strstr(row->name, "geqrf") ? 9 : 6); round++) {
        const int n = (int[]){4, 19, 140}[round / 3];
        trial t = draw_shaped(row, WITHOUT_LAPACK, "", n, n, n);
        const operand x = array_of(t.before, name);
        const ptrdiff_t offset = address_in(x.view, 2,
                                            x.view.cols == 1           ? 0
                                            : strstr(row->name, "gqr") ? 1
                                                                       : 2) -
                                 x.view.data;
        store_number(type, x.view.data + offset, values[round % 3], 0);
        store_number(type, t.writable[index_of(row, name)] + offset, values[round % 3], 0);
        run_quietly(&t);
        if (info_of(t.ours) != -1)
            fail_trial(&t, "unusual input was taken");
        memcpy(array_of(t.ours, "info").view.data, array_of(t.before, "info").view.data,
               t.ours.is_wide ? 8 : 4);
        if (!are_outputs_untouched(&t))
            fail_trial(&t, "a declined call wrote its operands");
    }
}

static void unusual_input_is_declined_untouched(void **state) {
    restart_random(6);
    for_each_routine(ALL_ORTHOGONAL, check_unusual);
}

static ptrdiff_t length_noted(row_call c, int i) {
    const int array = c.row->arguments[i].array;
    const argument_kind kind = kind_at(c.row, array);
    return holds_integers(kind)
               ? integer_at(c.at[array].array, 0, c.is_wide)
               : (ptrdiff_t)number_at(type_of_argument(kind, c.row->type), c.at[array].array).re;
}

static void check_workspace(const routine_row *row) {
    if (index_of_kind(row, KIND_WORK_SIZE) < 0)
        return;
    trial t = draw_shaped(row, WITHOUT_LAPACK, "", 9, 7, 5);
    run_quietly(&t);
    for (int i = 0; i < row->count; i++)
        if (kind_at(row, i) == KIND_WORK_SIZE)
            assert_int_equal(length_noted(t.ours, i), least_step(t.ours, i));
    /* A query's other lengths do not count, and its arrays are not touched. */
    t = draw_shaped(row, WITH_LAPACK, "", 90, 70, 50);
    void *const peer = function_in(OPENBLAS, "%s_", row->name);
    for (int i = 0, is_first = 1; i < row->count; i++) {
        const argument_kind kind = kind_at(row, i);
        if (kind == KIND_WORK_SIZE)
            t.ours.at[i].integer = t.theirs.at[i].integer = is_first-- == 1 ? WORKSPACE_QUERY : 0;
        else if (is_array(kind) && !is_work(kind) && kind != KIND_INFO)
            t.ours.at[i].array = t.theirs.at[i].array = NULL;
    }
    run_ours(&t);
    if (peer)
        invoke(peer, &t.theirs);
    assert_int_equal(info_of(t.ours), 0);
    assert_string_equal(take_xerbla_report(), "");
    for (int i = 0; i < row->count; i++)
        if (kind_at(row, i) == KIND_WORK_SIZE)
            assert_int_equal(length_noted(t.ours, i),
                             peer ? length_noted(t.theirs, i) : least_step(t.ours, i));
}

static void a_query_is_lapacks_and_a_call_notes_its_workspace(void **state) {
    restart_random(7);
    for_each_routine(ALL_ORTHOGONAL, check_workspace);
}

/* Either side of where gesdd changes its path, and so what it needs. */
static void check_least_work(const routine_row *row) {
    for (int round = 0; round < 4 * 12; round++) {
        const int longer = (int[]){10, 17, 18, 19, 40, 900}[round / 8];
        trial t = draw_shaped(row, WITHOUT_LAPACK, (char[]){"NSAO"[round % 4], 0},
                              round & 4     ? longer
                              : longer > 99 ? 2
                                            : 10,
                              round & 4 ? (longer > 99 ? 2 : 10) : longer, 0);
        const int lwork = index_of(row, "lwork");
        t.theirs.at[lwork].integer = least_step(t.ours, lwork) - 1;
        run_peer(&t);
        if (info_of(t.theirs) != -(lwork + 1))
            fail_trial(&t, "LAPACK takes less");
        take_xerbla_report();
        t.theirs.at[lwork].integer++;
        run_peer(&t);
        if (info_of(t.theirs) != 0)
            fail_trial(&t, "LAPACK needs more");
    }
}

static void gesdd_needs_the_references_least_workspace(void **state) {
    restart_random(8);
    if (!has_reference() || IS_SLOW)
        skip();
    for_each_routine("gesdd", check_least_work);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(factors_are_right_in_blocks_and_when_tall),
        cmocka_unit_test(q_is_formed_and_applied_by_each_route),
        cmocka_unit_test(long_iterations_turn_every_strip),
        cmocka_unit_test(reduced_and_faint_columns_get_lapacks_reflectors),
        cmocka_unit_test(values_survive_underflow),
        cmocka_unit_test(close_singular_values_stay_apart),
        cmocka_unit_test(least_squares_names_the_first_dependent_column),
        cmocka_unit_test(unusual_input_is_declined_untouched),
        cmocka_unit_test(a_query_is_lapacks_and_a_call_notes_its_workspace),
        cmocka_unit_test(gesdd_needs_the_references_least_workspace),
    };
    open_briskblas();
    require_requested_isa();
    pin_openblas_kernels();
    open_peers();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
