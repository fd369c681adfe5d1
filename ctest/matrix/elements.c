/* Operations element by element. */
#include "support.h"

#include <float.h>

/* Narrower than a vector, whole vectors, a tail, and narrow rows in several pieces. */
static const int shapes[][2] = {{1, 1},  {0, 3},  {3, 0},  {1, 7}, {85, 3}, {50, 3},
                                {2, 15}, {3, 16}, {2, 17}, {5, 1}, {3, 37}};

static brisk_matrix (*const operators[])(brisk_matrix, brisk_matrix) = {brisk_add, brisk_subtract,
                                                                        brisk_multiply, brisk_divide};

/* NumPy's, in the order of brisk_dtype. */
static const brisk_dtype promoted[5][5] = {
    {0, 1, 2, 3, 1}, {1, 1, 3, 3, 1}, {2, 3, 2, 3, 3}, {3, 3, 3, 3, 3}, {1, 1, 3, 3, 4}};

static sample nonzero_sample(brisk_dtype type, int rows, int cols) {
    const sample s = random_sample(type, rows, cols);
    for (int i = 0; i < rows * cols; i++)
        s.values[i] += creal(s.values[i]) == 0;
    return uploaded(s, type);
}

static sample combined(brisk_operator how, sample a, sample b) {
    const sample c = blank(a.rows == 1 ? b.rows : a.rows, a.cols == 1 ? b.cols : a.cols);
    for (int i = 0; i < c.rows; i++)
        for (int j = 0; j < c.cols; j++) {
            const number x = *at(a, i, j), y = *at(b, i, j);
            *at(c, i, j) = (number[]){x + y, x - y, x * y, x / y, y}[how];
        }
    return c;
}

static void check_operators(brisk_dtype type, sample a, sample b) {
    for (brisk_operator how = BRISK_ADD; how <= BRISK_DIVIDE; how++)
        expect_close("an operator", operators[how](a.matrix, b.matrix),
                     how == BRISK_DIVIDE && type == BRISK_INT64 ? BRISK_FLOAT64 : type, combined(how, a, b),
                     how == BRISK_DIVIDE ? 4 : 0, 0);
    end_case();
}

/* Bits of `sides` say which of the four sides are 1. */
static void operators_broadcast_on_either_side(void **state) {
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT_OF(shapes); i++)
            for (int sides = 0; sides < 16; sides++) {
                const int rows = shapes[i][0], cols = shapes[i][1];
                const sample a = random_sample(type, sides & 1 ? 1 : rows, sides & 2 ? 1 : cols);
                check_operators(type, a, nonzero_sample(type, sides & 4 ? 1 : rows, sides & 8 ? 1 : cols));
            }
}

static void types_are_promoted_as_in_numpy(void **state) {
    FOR_EACH_TYPE (a)
        FOR_EACH_TYPE (b) {
            const sample x = random_sample(a, 3, 19);
            check_operators(promoted[a][b], x, nonzero_sample(b, 1, 19));
        }
}

static void scalars_keep_their_precision_and_give_way_in_type(void **state) {
    const brisk_matrix one = REALS(1, 1, 1), single = brisk_ones(context, BRISK_FLOAT32, 1, 1);
    expect_same(brisk_multiply(one, brisk_scalar(context, 0.1)), REALS(1, 1, 0.1));
    expect_same(brisk_subtract(brisk_scalar(context, 1e300), one), REALS(1, 1, 1e300));
    expect_same(brisk_imag(brisk_divide(brisk_complex_scalar(context, 0, 0.1), one)), REALS(1, 1, 0.1));
    expect_same(brisk_add(INTEGERS(1, 1, 1), brisk_integer_scalar(context, INT64_MAX - 1)),
                INTEGERS(1, 1, INT64_MAX));
    expect_same(brisk_add(INTEGERS(1, 1, 1), brisk_scalar(context, 0.5)), REALS(1, 1, 1.5));
    const brisk_matrix half =
        brisk_divide(brisk_integer_scalar(context, 1), brisk_integer_scalar(context, 2));
    assert_int_equal(brisk_type(brisk_add(single, half)), BRISK_FLOAT32);
    assert_int_equal(brisk_type(brisk_add(single, brisk_sin(half))), BRISK_FLOAT32);
    assert_int_equal(brisk_type(brisk_add(brisk_integer_scalar(context, 2), single)), BRISK_FLOAT32);
    assert_int_equal(brisk_type(brisk_add(single, brisk_complex_scalar(context, 0, 1))), BRISK_COMPLEX64);
    assert_int_equal(brisk_type(brisk_add(single, brisk_astype(half, BRISK_FLOAT64))), BRISK_FLOAT64);
    assert_int_equal(brisk_type(brisk_add(single, one)), BRISK_FLOAT64);
}

static void a_scalar_is_an_ordinary_matrix_as_a_target_and_in_algebra(void **state) {
    const double odd = 0x1p24 + 1; /* float32 lacks it */
    const brisk_matrix s = brisk_scalar(context, odd), one = brisk_ones(context, BRISK_FLOAT32, 1, 1);
    expect_same(brisk_update(s, BRISK_MULTIPLY, one), REALS(1, 1, odd));
    expect_same(brisk_concatenate(s, one, 1), REALS(1, 2, odd, 1));
    expect_same(brisk_matmul(one, s), REALS(1, 1, odd));
    expect_same(brisk_solve(one, s), REALS(1, 1, odd));
    assert_int_equal(brisk_type(brisk_complex(one, s)), BRISK_COMPLEX64);
}

static void check_update(brisk_dtype type, brisk_operator how, const int shape[2], sample b) {
    const sample target = random_sample(type, shape[0], shape[1]);
    brisk_update(target.matrix, how, b.matrix);
    expect_close("an update", target.matrix, type, combined(how, target, b), how == BRISK_DIVIDE ? 4 : 0, 0);
    end_case();
}

static void updates_are_in_place(void **state) {
    FOR_EACH_TYPE (type)
        for (brisk_operator how = BRISK_ADD; how <= BRISK_ASSIGN;
             how += 1 + (type == BRISK_INT64 && how == BRISK_MULTIPLY))
            for (size_t i = 0; i < COUNT_OF(shapes); i++) {
                for (int sides = 0; sides < 4; sides++)
                    check_update(
                        type, how, shapes[i],
                        nonzero_sample(type, sides & 1 ? 1 : shapes[i][0], sides & 2 ? 1 : shapes[i][1]));
                check_update(type, how, shapes[i], nonzero_sample(BRISK_INT64, 1, shapes[i][1]));
            }
    const sample a = random_sample(BRISK_FLOAT32, 1, 21);
    expect_values("a *= a", brisk_update(a.matrix, BRISK_MULTIPLY, a.matrix), BRISK_FLOAT32,
                  combined(BRISK_MULTIPLY, a, a));
}

static number sign_of(number x) { return x == 0 ? 0 : x / cabs(x); }
static number abs_of(number x) { return cabs(x); }
static number real_of(number x) { return creal(x); }
static number imag_of(number x) { return cimag(x); }
static number angle_of(number x) { return carg(x); }
static number mask_of(number x) { return x != 0; }
static number conj_of(number x) { return number_of(creal(x), -cimag(x)); }

static const struct {
    const char *name;
    brisk_matrix (*function)(brisk_matrix);
    number (*reference)(number);
    bool gives_parts, is_inexact;
} unaries[] = {
    {"sin", brisk_sin, csin, false, true},
    {"cos", brisk_cos, ccos, false, true},
    {"sign", brisk_sign, sign_of, false, false},
    {"conj", brisk_conj, conj_of, false, false},
    {"abs", brisk_abs, abs_of, true, false},
    {"real", brisk_real, real_of, true, false},
    {"imag", brisk_imag, imag_of, true, false},
    {"angle", brisk_angle, angle_of, true, true},
    {"mask", brisk_nonzero_mask, mask_of, true, false},
};

static void check_unaries(sample a) {
    const brisk_dtype from = brisk_type(a.matrix);
    for (size_t f = 0; f < COUNT_OF(unaries); f++) {
        const sample expected = blank(a.rows, a.cols);
        for (int i = 0; i < a.rows * a.cols; i++)
            expected.values[i] = unaries[f].reference(a.values[i]);
        const brisk_dtype type = from == BRISK_INT64 && unaries[f].is_inexact ? BRISK_FLOAT64 : from;
        expect_close(unaries[f].name, unaries[f].function(a.matrix),
                     unaries[f].gives_parts ? part_type(type) : type, expected, 4,
                     is_single(type) ? FLT_MIN : DBL_MIN);
    }
    end_case();
}

static void functions_take_every_type_and_shape(void **state) {
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT_OF(shapes); i++)
            check_unaries(random_sample(type, shapes[i][0], shapes[i][1]));
}

static double random_real(int least_exponent, int most_exponent) {
    const double fraction = random_between(-(1 << 29), 1 << 29) / (0x1p29 + 0.7);
    return ldexp(fraction, random_between(least_exponent, most_exponent));
}

/* Small, ordinary and huge arguments, and those next to a multiple of pi / 2. */
static void functions_are_accurate_at_any_size(void **state) {
    FOR_EACH_INEXACT (type) {
        const sample s = blank(4, 500);
        const int most = is_single(type) ? 126 : 1022;
        for (int j = 0; j < s.cols; j++) {
            const double re[] = {random_real(-most, 0), random_real(-2, 24), random_real(0, most),
                                 random_between(1, is_single(type) ? 400 : 700000) * M_PI_2};
            for (int i = 0; i < s.rows; i++)
                *at(s, i, j) =
                    number_of(re[i], i == 0 ? random_real(-most, 0)
                                            : random_real(-4, 6) * (is_single(type) ? 1.35 : 11.05));
        }
        check_unaries(uploaded(s, type));
    }
}

/* Each part by itself, since one may be finite beside an infinite one. */
static void check_parts(const char *what, brisk_matrix a, number expected) {
    const brisk_dtype type = part_type(brisk_type(a));
    const sample part = blank(1, 1);
    for (int i = 0; i < 2; i++) {
        const double value = i ? cimag(expected) : creal(expected);
        part.values[0] = is_single(type) ? (float)value : value;
        expect_close(what, i ? brisk_imag(a) : brisk_real(a), type, part, 4, 0);
    }
}

static void complex_waves_overflow_only_with_their_values(void **state) {
    static const struct {
        brisk_dtype type;
        double re, im;
    } cases[] = {
        {BRISK_COMPLEX64, 1, 89.5},       {BRISK_COMPLEX64, 0x1p-33, 100}, {BRISK_COMPLEX64, 0x1p-149, -185},
        {BRISK_COMPLEX64, 0, 1000},       {BRISK_COMPLEX128, 1, 710.6},    {BRISK_COMPLEX128, -1e-200, -1000},
        {BRISK_COMPLEX128, 5e-324, 1440}, {BRISK_COMPLEX128, 2, 1e300},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const number z = number_of(cases[i].re, cases[i].im);
        const brisk_matrix a = brisk_astype(brisk_complex_scalar(context, creal(z), cimag(z)), cases[i].type);
        check_parts("sin", brisk_sin(a), csin(z));
        check_parts("cos", brisk_cos(a), ccos(z));
    }
}

static void a_complex_sign_is_a_unit_at_any_size(void **state) {
    const double sizes[] = {FLT_MAX, FLT_TRUE_MIN, DBL_MAX, DBL_TRUE_MIN};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const brisk_matrix z = brisk_complex_scalar(context, sizes[i], -sizes[i]);
        check_parts("sign", brisk_sign(brisk_astype(z, i < 2 ? BRISK_COMPLEX64 : BRISK_COMPLEX128)),
                    number_of(M_SQRT1_2, -M_SQRT1_2));
    }
    check_parts("sign", brisk_sign(brisk_complex_scalar(context, 0x1p500, 0x1p-500)),
                number_of(1, 0x1p-1000));
}

static void a_power_of_one_half_is_pow_and_no_square_root(void **state) {
    expect_same(brisk_diag_power(REALS(1, 2, -INFINITY, -0.0), 0.5), REALS(2, 2, INFINITY, 0, 0, 0));
    check_parts("power", brisk_diag_power(brisk_complex_scalar(context, -1, 0), 0.5),
                number_of(cos(M_PI_2), 1));
}

static void a_power_that_the_type_holds_is_exact(void **state) {
    FOR_EACH_INEXACT (type)
        for (int base = 2; base < 24; base++, end_case())
            for (int y = 1, power = base; y <= 5; y++, power *= base) {
                const brisk_matrix x = brisk_astype(REALS(1, 1, base), type);
                const brisk_matrix expected = brisk_astype(REALS(1, 1, power), type);
                expect_same(brisk_diag_power(x, y), expected);
                expect_same(brisk_diag_power(brisk_multiply(x, x), y / 2.0), expected);
            }
}

static void special_values_are_as_in_numpy(void **state) {
    const brisk_matrix x = REALS(1, 5, NAN, -INFINITY, -0.0, 0, 2);
    expect_same(brisk_sign(x), REALS(1, 5, NAN, -1, 0, 0, 1));
    expect_same(brisk_abs(x), REALS(1, 5, NAN, INFINITY, 0, 0, 2));
    expect_same(brisk_nonzero_mask(x), REALS(1, 5, 1, 1, 0, 0, 1));
    expect_same(brisk_angle(x), REALS(1, 5, NAN, M_PI, M_PI, 0, 0));
    expect_same(brisk_sin(REALS(1, 2, -0.0, 0)), REALS(1, 2, -0.0, 0));
    assert_true(isnan(brisk_item(brisk_cos(x), 0, 0)) && isnan(brisk_item(brisk_sin(x), 0, 1)));
    const brisk_matrix z = brisk_complex(REALS(1, 4, INFINITY, -1, 0x3p1000, 0x5p-1070),
                                         REALS(1, 4, NAN, -0.0, 0x4p1000, 0xcp-1070));
    expect_same(brisk_abs(z), REALS(1, 4, INFINITY, 1, 0x5p1000, 0xdp-1070));
    expect_same(brisk_slice(brisk_angle(z), 0, 1, 1, 2), REALS(1, 1, -M_PI));
    expect_same(brisk_real(brisk_slice(brisk_divide(z, z), 0, 1, 2, 3)), REALS(1, 1, 1));
    expect_same(brisk_divide(brisk_complex_scalar(context, 1, -2), brisk_scalar(context, 0)),
                brisk_complex_scalar(context, INFINITY, -INFINITY));
}

static void integers_are_exact_and_wrap(void **state) {
    const int64_t like_nan = 0x7ff0000000000001;
    const brisk_matrix a = INTEGERS(1, 3, INT64_MAX, INT64_MIN, like_nan);
    expect_same(brisk_add(a, INTEGERS(1, 1, 1)), INTEGERS(1, 3, INT64_MIN, INT64_MIN + 1, like_nan + 1));
    expect_same(brisk_subtract(INTEGERS(1, 1, like_nan), a),
                INTEGERS(1, 3, like_nan - INT64_MAX, -0x000fffffffffffff, 0));
    expect_same(brisk_nonzero_mask(a), INTEGERS(1, 3, 1, 1, 1));
    expect_same(brisk_astype(REALS(1, 4, -2.9, 2.9, NAN, 1e30), BRISK_INT64),
                INTEGERS(1, 4, -2, 2, INT64_MIN, INT64_MIN));
}

static void conversions_keep_values(void **state) {
    FOR_EACH_TYPE (from) {
        const sample a = random_sample(from, 3, 11);
        FOR_EACH_TYPE (to)
            if (is_complex(to) || !is_complex(from))
                expect_values("astype", brisk_astype(a.matrix, to), to, a);
        const brisk_dtype complex_type = is_single(from) ? BRISK_COMPLEX64 : BRISK_COMPLEX128;
        expect_values("to_complex", brisk_to_complex(a.matrix), complex_type, a);
        expect_values("complex", brisk_complex(brisk_real(a.matrix), brisk_imag(a.matrix)), complex_type, a);
    }
    expect_same(brisk_imag(brisk_complex(REALS(2, 1, 1, 2), REALS(1, 2, 3, 4))), REALS(2, 2, 3, 4, 3, 4));
}

static void bad_shapes_and_types_are_named(void **state) {
    const brisk_matrix a = brisk_ones(context, BRISK_FLOAT64, 2, 3),
                       z = brisk_ones(context, BRISK_COMPLEX64, 1, 1);
    brisk_add(a, brisk_ones(context, BRISK_FLOAT32, 3, 2));
    expect_failure(BRISK_BAD_SHAPE, "brisk_add(2x3 float64, 3x2 float32): the shapes do not broadcast");
    brisk_update(z, BRISK_ADD, a);
    expect_failure(BRISK_BAD_SHAPE, "brisk_update(1x1 complex64, 2x3 float64)");
    brisk_update(a, BRISK_MULTIPLY, z);
    expect_failure(BRISK_BAD_TYPE, "cannot hold complex128");
    brisk_update(INTEGERS(1, 1, 4), BRISK_DIVIDE, INTEGERS(1, 1, 2));
    expect_failure(BRISK_BAD_TYPE, "cannot hold float64");
    brisk_update(a, 5, a);
    expect_failure(BRISK_BAD_ARGUMENT, "brisk_operator");
    brisk_astype(z, BRISK_FLOAT32);
    expect_failure(BRISK_BAD_TYPE, "imaginary");
    brisk_complex(a, z);
    expect_failure(BRISK_BAD_TYPE, "must be real");
    expect_same(a, brisk_ones(context, BRISK_FLOAT64, 2, 3));
}

int run_element_tests(void) {
    const struct CMUnitTest tests[] = {
        MATRIX_TEST(operators_broadcast_on_either_side),
        MATRIX_TEST(types_are_promoted_as_in_numpy),
        MATRIX_TEST(scalars_keep_their_precision_and_give_way_in_type),
        MATRIX_TEST(a_scalar_is_an_ordinary_matrix_as_a_target_and_in_algebra),
        MATRIX_TEST(updates_are_in_place),
        MATRIX_TEST(functions_take_every_type_and_shape),
        MATRIX_TEST(functions_are_accurate_at_any_size),
        MATRIX_TEST(complex_waves_overflow_only_with_their_values),
        MATRIX_TEST(a_complex_sign_is_a_unit_at_any_size),
        MATRIX_TEST(a_power_of_one_half_is_pow_and_no_square_root),
        MATRIX_TEST(a_power_that_the_type_holds_is_exact),
        MATRIX_TEST(special_values_are_as_in_numpy),
        MATRIX_TEST(integers_are_exact_and_wrap),
        MATRIX_TEST(conversions_keep_values),
        MATRIX_TEST(bad_shapes_and_types_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
