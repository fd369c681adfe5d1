/* Products, transposes and linear systems. */
#include "support.h"

static sample in_form(sample a, brisk_form form) {
    const bool turns = form & BRISK_TRANSPOSED;
    const sample result = blank(turns ? a.cols : a.rows, turns ? a.rows : a.cols);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < a.cols; j++)
            *at(result, turns ? j : i, turns ? i : j) =
                form & BRISK_CONJUGATED ? conj(*at(a, i, j)) : *at(a, i, j);
    return result;
}

static sample product_of(sample a, sample b) {
    const sample c = blank(a.rows, b.cols);
    for (int i = 0; i < c.rows; i++)
        for (int j = 0; j < c.cols; j++)
            for (int l = 0; l < a.cols; l++)
                *at(c, i, j) += *at(a, i, l) * *at(b, l, j);
    return c;
}

static void check_product(brisk_dtype type, sample a, brisk_form a_form, sample b, brisk_form b_form) {
    expect_values("a product", brisk_product(a.matrix, a_form, b.matrix, b_form), type,
                  product_of(in_form(a, a_form), in_form(b, b_form)));
}

static sample factor(brisk_dtype type, int rows, int cols, brisk_form form) {
    return form & BRISK_TRANSPOSED ? random_sample(type, cols, rows) : random_sample(type, rows, cols);
}

static void products_take_every_form(void **state) {
    static const int sizes[][3] = {{1, 1, 1}, {2, 3, 4}, {7, 1, 5},   {1, 9, 6},
                                   {3, 2, 0}, {0, 2, 3}, {19, 35, 11}};
    FOR_EACH_INEXACT (type)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            for (int forms = 0; forms < 16; forms++) {
                const sample a = factor(type, sizes[i][0], sizes[i][2], forms % 4);
                check_product(type, a, forms % 4, factor(type, sizes[i][2], sizes[i][1], forms / 4),
                              forms / 4);
                end_case();
            }
}

static void products_promote_their_factors(void **state) {
    const sample a = random_sample(BRISK_COMPLEX64, 3, 3), b = random_sample(BRISK_INT64, 3, 3);
    check_product(BRISK_COMPLEX128, a, BRISK_CONJUGATED, b, BRISK_ADJOINT);
    check_product(BRISK_FLOAT64, b, BRISK_AS_IS, random_sample(BRISK_FLOAT32, 3, 2), BRISK_CONJUGATED);
    expect_same(brisk_matmul(REALS(1, 2, 1, 2), REALS(2, 2, 3, 4, 5, 6)), REALS(1, 2, 13, 16));
}

/* The host computes half of such a product, in blocks. */
static void a_matrix_times_itself_is_right(void **state) {
    FOR_EACH_INEXACT (type) {
        const int n = type == BRISK_FLOAT64 ? 203 : 83;
        const sample tall = random_sample(type, n, 3), wide = random_sample(type, 3, n);
        for (brisk_form form = BRISK_TRANSPOSED; form <= BRISK_ADJOINT; form += 2) {
            check_product(type, wide, form, wide, BRISK_AS_IS);
            check_product(type, tall, BRISK_AS_IS, tall, form);
        }
        end_case();
    }
    const sample square = random_sample(BRISK_FLOAT32, 81, 81);
    check_product(BRISK_FLOAT32, square, BRISK_AS_IS, square, BRISK_AS_IS);
}

static void transposes_move_every_element(void **state) {
    static const int shapes[][2] = {{1, 5}, {5, 1}, {0, 4}, {2, 3}, {33, 65}, {200, 170}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            const sample a = random_sample(type, shapes[i][0], shapes[i][1]);
            expect_values("a transpose", brisk_matrix_transpose(a.matrix), type,
                          in_form(a, BRISK_TRANSPOSED));
            end_case();
        }
}

typedef enum { NEEDS_PIVOTING, DEFINITE, SYMMETRIC_BUT_INDEFINITE, KINDS } system_kind;

static sample well_conditioned(brisk_dtype type, int n, system_kind kind) {
    const sample a = random_sample(type, n, n);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i && kind != NEEDS_PIVOTING; j++)
            *at(a, i, j) = *at(a, j, i);
        *at(a, i, kind == NEEDS_PIVOTING ? (i + 1) % n : i) =
            kind == SYMMETRIC_BUT_INDEFINITE && i == n - 1 ? -30 * n : 30 * n;
    }
    return uploaded(a, type);
}

/* Unsymmetric matrices and several right-hand sides tell rows from columns. */
static void solving_finds_every_column(void **state) {
    static const int sizes[][2] = {{1, 1}, {1, 3}, {2, 1}, {3, 3}, {5, 2}, {4, 9}, {40, 3}, {0, 2}, {3, 0}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            for (system_kind kind = 0; kind < KINDS; kind++) {
                const sample a = well_conditioned(type, sizes[i][0], kind),
                             x = random_sample(type, sizes[i][0], sizes[i][1]);
                const sample b = uploaded(product_of(a, x), type);
                expect_close("solve", brisk_solve(a.matrix, b.matrix),
                             type == BRISK_INT64 ? BRISK_FLOAT64 : type, x, 20, 9);
                expect_values("the matrix", a.matrix, type, a);
                expect_values("the right-hand sides", b.matrix, type, b);
                end_case();
            }
}

static void a_singular_matrix_is_reported(void **state) {
    FOR_EACH_TYPE (type) {
        const brisk_matrix b = brisk_ones(context, type, 2, 1);
        brisk_solve(brisk_astype(REALS(2, 2, 1, 2, 4, 8), type), b);
        expect_failure(BRISK_SINGULAR, "the matrix is singular: column 1");
        brisk_solve(brisk_astype(REALS(2, 2, 2, 2, 2, 2), type), b); /* its square roots leave a tiny pivot */
        expect_failure(BRISK_SINGULAR, "brisk_solve(2x2 ");
    }
    expect_same(brisk_solve(REALS(2, 2, 4, 0, 0, 0x1p-80), REALS(2, 1, 4, 1)), REALS(2, 1, 1, 0x1p80));
    assert_true(isnan(brisk_item(brisk_solve(REALS(2, 2, NAN, 1, 1, 1), REALS(2, 1, 1, 2)), 0, 0)));
}

static void bad_operands_are_named(void **state) {
    const brisk_matrix a = brisk_ones(context, BRISK_FLOAT64, 2, 3);
    brisk_matmul(a, a);
    expect_failure(BRISK_BAD_SHAPE,
                   "brisk_matmul(2x3 float64, 2x3 float64): the inner sizes, 3 and 2, differ");
    brisk_product(a, BRISK_TRANSPOSED, a, BRISK_ADJOINT);
    expect_failure(BRISK_BAD_SHAPE, "2 and 3");
    brisk_product(a, 4, a, BRISK_TRANSPOSED);
    expect_failure(BRISK_BAD_ARGUMENT, "brisk_form");
    brisk_matmul(INTEGERS(1, 1, 1), INTEGERS(1, 1, 1));
    expect_failure(BRISK_BAD_TYPE, "integers");
    brisk_solve(a, a);
    expect_failure(BRISK_BAD_SHAPE, "not square");
    brisk_solve(brisk_identity(context, BRISK_FLOAT64, 3), a);
    expect_failure(BRISK_BAD_SHAPE, "brisk_solve(3x3 float64, 2x3 float64)");
}

int run_algebra_tests(void) {
    const struct CMUnitTest tests[] = {
        MATRIX_TEST(products_take_every_form),       MATRIX_TEST(products_promote_their_factors),
        MATRIX_TEST(a_matrix_times_itself_is_right), MATRIX_TEST(transposes_move_every_element),
        MATRIX_TEST(solving_finds_every_column),     MATRIX_TEST(a_singular_matrix_is_reported),
        MATRIX_TEST(bad_operands_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
