/* Making matrices, taking them apart, and ordering them. */
#include "support.h"

#include <stdlib.h>

static void constant_matrices_are_filled(void **state) {
    FOR_EACH_TYPE (type) {
        const sample ones = blank(37, 41), identity = blank(5, 5);
        expect_values("zeros", brisk_zeros(context, type, 37, 41), type, ones);
        for (int i = 0; i < 37 * 41; i++)
            ones.values[i] = 1;
        for (int i = 0; i < 5; i++)
            *at(identity, i, i) = 1;
        expect_values("ones", brisk_ones(context, type, 37, 41), type, ones);
        expect_values("identity", brisk_identity(context, type, 5), type, identity);
        end_case();
    }
}

static sample diagonal_of(sample v, double power) {
    const int n = v.rows * v.cols;
    const sample d = blank(n, n);
    for (int i = 0; i < n; i++)
        *at(d, i, i) = power == 1 ? v.values[i] : cpow(v.values[i], power);
    return d;
}

static void diagonals_are_raised_to_powers(void **state) {
    static const double powers[] = {0, 2, -2, 5, 0.5, -1.5};
    FOR_EACH_TYPE (type) {
        sample v = random_sample(type, 1, 18);
        expect_values("diag", brisk_diag(v.matrix), type, diagonal_of(v, 1));
        v = downloaded(brisk_add(brisk_matrix_transpose(v.matrix), brisk_integer_scalar(context, 10)));
        for (size_t i = 0; i < COUNT_OF(powers); i++)
            expect_close("diag_power", brisk_diag_power(v.matrix, powers[i]),
                         type == BRISK_INT64 ? BRISK_FLOAT64 : type, diagonal_of(v, powers[i]), 30, 0);
        end_case();
    }
    expect_same(brisk_diag_power(REALS(2, 1, 0, -2), -2), REALS(2, 2, INFINITY, 0, 0, 0.25));
    expect_same(brisk_diag_power(brisk_complex_scalar(context, 0, 1), 2),
                brisk_complex_scalar(context, -1, 0));
}

static void check_block(brisk_dtype type) {
    const sample a = random_sample(type, 6, 9);
    const int row = random_between(0, 6), col = random_between(0, 9);
    const int rows = random_between(0, 6 - row), cols = random_between(0, 9 - col);
    const sample block = random_sample(type, rows, cols), part = blank(rows, cols);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++) {
            *at(part, i, j) = *at(a, row + i, col + j);
            *at(a, row + i, col + j) = *at(block, i, j);
        }
    const brisk_matrix slice = brisk_slice(a.matrix, row, row + rows, col, col + cols);
    expect_values("insert", brisk_insert(a.matrix, row, col, block.matrix), type, a);
    expect_values("slice", slice, type, part);
    expect_values(
        "stacking",
        brisk_concatenate(brisk_slice(a.matrix, 0, row, 0, 9), brisk_slice(a.matrix, row, 6, 0, 9), 0), type,
        a);
    expect_values(
        "joining",
        brisk_concatenate(brisk_slice(a.matrix, 0, 6, 0, col), brisk_slice(a.matrix, 0, 6, col, 9), 1), type,
        a);
    end_case();
}

static void blocks_are_cut_inserted_and_joined(void **state) {
    FOR_EACH_TYPE (type)
        for (int i = 0; i < 40; i++)
            check_block(type);
    expect_same(brisk_concatenate(INTEGERS(1, 1, 1), REALS(1, 2, 2.5, 3), 1), REALS(1, 3, 1, 2.5, 3));
    expect_same(brisk_insert(REALS(1, 2, 1, 2), 0, 1, INTEGERS(1, 1, 7)), REALS(1, 2, 1, 7));
}

static void elements_and_rows_are_gathered(void **state) {
    FOR_EACH_TYPE (type) {
        const sample a = random_sample(type, 7, 5), indices = blank(1, 300), rows = blank(300, 5),
                     elements = blank(1, 300);
        for (int i = 0; i < 300; i++) {
            const int index = random_between(0, 6);
            indices.values[i] = index;
            elements.values[i] = a.values[index * 5 + 4];
            for (int j = 0; j < 5; j++)
                *at(rows, i, j) = *at(a, index, j);
        }
        const brisk_matrix chosen = uploaded(indices, BRISK_INT64).matrix;
        expect_values("take_rows", brisk_take_rows(a.matrix, chosen), type, rows);
        const brisk_matrix flat = brisk_add(brisk_multiply(chosen, INTEGERS(1, 1, 5)), INTEGERS(1, 1, 4));
        expect_values("take", brisk_take(a.matrix, flat), type, elements);
        expect_values("no rows", brisk_take_rows(a.matrix, brisk_zeros(context, BRISK_INT64, 0, 1)), type,
                      blank(0, 5));
    }
    expect_same(brisk_take(REALS(1, 3, 5, 6, 7), INTEGERS(2, 2, 2, 0, 1, 1)), REALS(2, 2, 7, 5, 6, 6));
}

static void nonzeros_are_listed_in_order(void **state) {
    FOR_EACH_TYPE (type) {
        const sample a = random_sample(type, 70, 90);
        sample expected = blank(70 * 90, 1);
        expected.rows = 0;
        for (int i = 0; i < 70 * 90; i++)
            if (a.values[i] != 0)
                expected.values[expected.rows++] = i;
        expect_values("nonzero", brisk_nonzero(a.matrix), BRISK_INT64, expected);
        expect_values("none", brisk_nonzero(brisk_zeros(context, type, 2, 2)), BRISK_INT64, blank(0, 1));
    }
    expect_same(brisk_nonzero(REALS(2, 2, -0.0, NAN, 0, 5e-324)), INTEGERS(2, 1, 1, 3));
}

static int by_value(const void *a, const void *b) {
    const double x = creal(*(const number *)a), y = creal(*(const number *)b);
    return (x > y) - (x < y);
}

static void check_sorting(brisk_dtype type, int rows, int cols) {
    sample a = blank(rows, cols);
    for (int i = 0; i < rows * cols; i++)
        a.values[i] = random_between(-5000, 5000) / 4.0;
    a = uploaded(a, type);
    for (int i = 0; i < rows; i++)
        qsort(a.values + i * cols, cols, sizeof(number), by_value);
    expect_values("sorting rows", brisk_sort(a.matrix, 1), type, a);
    expect_values("sorting columns", brisk_matrix_transpose(brisk_sort(brisk_matrix_transpose(a.matrix), 0)),
                  type, a);
    end_case();
}

static void sorting_ascends_with_nan_last(void **state) {
    static const int shapes[][2] = {{1, 1}, {2, 0}, {3, 16}, {2, 17}, {5, 33}, {2, 1000}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT_OF(shapes) && !is_complex(type); i++)
            check_sorting(type, shapes[i][0], shapes[i][1]);
    if (test_desc().backend == BRISK_CUDA) /* long rows have a route of their own */
        check_sorting(BRISK_FLOAT64, 2, 70000);
    expect_same(brisk_sort(REALS(6, 1, -NAN, INFINITY, 0, -INFINITY, NAN, -1), 0),
                REALS(6, 1, -INFINITY, -1, 0, INFINITY, NAN, NAN));
    expect_same(brisk_sort(REALS(1, 3, -nan("5"), nan("7"), 1), 1), REALS(1, 3, 1, NAN, NAN));
    expect_same(brisk_sort(INTEGERS(1, 3, INT64_MAX, INT64_MIN, INT64_MAX - 1), 1),
                INTEGERS(1, 3, INT64_MIN, INT64_MAX - 1, INT64_MAX));
}

static brisk_matrix with_element(brisk_dtype type, int count, int position, double value) {
    const brisk_matrix rest =
        brisk_update(brisk_zeros(context, type, 1, count), BRISK_ASSIGN, INTEGERS(1, 1, -20));
    return brisk_insert(rest, 0, position, brisk_astype(REALS(1, 1, value), type));
}

static void maxima_are_found_anywhere(void **state) {
    static const int counts[] = {1, 3, 16, 37, 70001};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            for (int at = counts[i] - 1; at >= 0; at -= 1 + counts[i] / 100 * 41) {
                assert_true(brisk_item(brisk_max_abs(with_element(type, counts[i], at, -30)), 0, 0) == 30);
                if (!is_complex(type))
                    assert_true(brisk_item(brisk_max(with_element(type, counts[i], at, -3)), 0, 0) == -3);
                if (type != BRISK_INT64)
                    assert_true(
                        isnan(brisk_item(brisk_max_abs(with_element(type, counts[i], at, NAN)), 0, 0)));
                end_case();
            }
    expect_same(brisk_max(INTEGERS(1, 3, INT64_MAX - 1, INT64_MAX, -1)), INTEGERS(1, 1, INT64_MAX));
}

static void single_elements_are_read(void **state) {
    FOR_EACH_TYPE (type) {
        const sample a = random_sample(type, 3, 4);
        double re, im;
        assert_int_equal(brisk_complex_item(a.matrix, 2, 1, &re, &im), BRISK_OK);
        assert_true(number_of(re, im) == *at(a, 2, 1));
        assert_true(brisk_item(brisk_real(a.matrix), 1, 3) == creal(*at(a, 1, 3)));
    }
}

static void indices_out_of_range_are_named(void **state) {
    const brisk_matrix a = brisk_ones(context, BRISK_FLOAT64, 2, 3);
    brisk_take(a, INTEGERS(1, 3, 5, 6, 7));
    expect_failure(BRISK_BAD_INDEX,
                   "brisk_take(2x3 float64, 1x3 int64): index 6, at position 1, is out of range for 6");
    brisk_take_rows(a, INTEGERS(1, 1, -1));
    expect_failure(BRISK_BAD_INDEX, "index -1");
    brisk_take_rows(brisk_zeros(context, BRISK_FLOAT32, 2, 0), INTEGERS(1, 1, 2));
    expect_failure(BRISK_BAD_INDEX, "for 2 rows");
    brisk_slice(a, 0, 2, 1, 4);
    expect_failure(BRISK_BAD_INDEX, "[0:2, 1:4]");
    brisk_slice(a, 1, 0, 0, 1);
    expect_failure(BRISK_BAD_INDEX, "[1:0, 0:1]");
    brisk_insert(a, INT64_MAX, 0, a);
    expect_failure(BRISK_BAD_INDEX, "does not fit");
    assert_true(isnan(brisk_item(a, 0, 3)));
    expect_failure(BRISK_BAD_INDEX, "(0, 3)");
}

static void unfit_operands_are_named(void **state) {
    const brisk_matrix a = brisk_ones(context, BRISK_FLOAT64, 2, 3), z = brisk_to_complex(a);
    double room[6] = {0};
    brisk_sort(z, 1);
    expect_failure(BRISK_BAD_TYPE, "brisk_sort(2x3 complex128): complex numbers have no order");
    brisk_max(z);
    expect_failure(BRISK_BAD_TYPE, "no order");
    brisk_max_abs(brisk_zeros(context, BRISK_FLOAT32, 0, 3));
    expect_failure(BRISK_BAD_SHAPE, "empty");
    brisk_take(a, a);
    expect_failure(BRISK_BAD_TYPE, "int64");
    brisk_insert(a, 0, 0, z);
    expect_failure(BRISK_BAD_TYPE, "cannot hold");
    brisk_concatenate(a, REALS(1, 1, 0), 1);
    expect_failure(BRISK_BAD_SHAPE, "rows");
    brisk_sort(a, 2);
    expect_failure(BRISK_BAD_ARGUMENT, "axis");
    brisk_diag(a);
    expect_failure(BRISK_BAD_SHAPE, "neither a row nor a column");
    brisk_item(z, 0, 0);
    expect_failure(BRISK_BAD_TYPE, "brisk_complex_item");
    assert_int_equal(brisk_to_host(a, BRISK_FLOAT64, room, 5), BRISK_BAD_SHAPE);
    expect_failure(BRISK_BAD_SHAPE, "room for 5");
    brisk_to_host(a, BRISK_FLOAT32, room, 6);
    expect_failure(BRISK_BAD_TYPE, "float32");
    assert_true(room[0] == 0);
}

static void impossible_matrices_are_refused(void **state) {
    brisk_zeros(context, BRISK_FLOAT32, -1, 2);
    expect_failure(BRISK_BAD_SHAPE, "brisk_zeros: -1x2");
    brisk_ones(context, 5, 1, 1);
    expect_failure(BRISK_BAD_ARGUMENT, "brisk_dtype");
    brisk_zeros(context, BRISK_FLOAT64, INT64_C(1) << 32, INT64_C(1) << 32);
    expect_failure(BRISK_NO_MEMORY, "4294967296x4294967296");
    brisk_from_host(context, BRISK_FLOAT64, 1, 1, NULL);
    expect_failure(BRISK_BAD_ARGUMENT, "NULL");
}

int run_part_tests(void) {
    const struct CMUnitTest tests[] = {
        MATRIX_TEST(constant_matrices_are_filled),       MATRIX_TEST(diagonals_are_raised_to_powers),
        MATRIX_TEST(blocks_are_cut_inserted_and_joined), MATRIX_TEST(elements_and_rows_are_gathered),
        MATRIX_TEST(nonzeros_are_listed_in_order),       MATRIX_TEST(sorting_ascends_with_nan_last),
        MATRIX_TEST(maxima_are_found_anywhere),          MATRIX_TEST(single_elements_are_read),
        MATRIX_TEST(indices_out_of_range_are_named),     MATRIX_TEST(unfit_operands_are_named),
        MATRIX_TEST(impossible_matrices_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
