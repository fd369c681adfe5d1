/* Sorting and searching, bit for bit, at the lengths and on the data that choose their paths. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ELEMENTS = 1 << 15, PAST_WINDOWS = 300 /* the longest network sorts 256 */ };

typedef union {
    float s[MOST_ELEMENTS];
    double d[MOST_ELEMENTS];
    int64_t integers[MOST_ELEMENTS];
    char bytes[8 * MOST_ELEMENTS];
} elements;

static elements given, expected, found;

typedef enum { ANY_BITS, SPECIAL, RISING, FALLING, TWO_VALUES, MOSTLY_ZERO, POWERS, EQUAL, PATTERNS } pattern;

static uint64_t random_bits(void) {
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 16 | random_between(0, 0xffff);
    return bits;
}

/* The top bits of these are zeros, infinities, NaNs and the ends of the integers, in either width. */
static uint64_t special_bits(void) {
    static const uint64_t sizes[] = {0, 1, 0x7f80ULL << 48, 0x7ff0ULL << 48, 0x7ff1ULL << 48, INT64_MAX};
    return sizes[random_between(0, COUNT_OF(sizes) - 1)] | (uint64_t)random_between(0, 1) << 63;
}

static uint64_t bits_of(pattern p, uint64_t i) {
    switch (p) {
    case ANY_BITS:
        return random_bits();
    case SPECIAL:
        return special_bits();
    case RISING:
        return i << 40;
    case FALLING:
        return (MOST_ELEMENTS - i) << 40;
    case TWO_VALUES:
        return (uint64_t)random_between(7, 8) << 32;
    case MOSTLY_ZERO:
        return random_between(0, 40) ? 0 : random_bits();
    case POWERS:
        return random_between(0, 20) ? 1ULL << 32 : 1ULL << random_between(33, 63);
    default:
        return INT64_MAX;
    }
}

static brisk_matrix matrix_of(pattern p, brisk_dtype type, int rows, int cols) {
    for (int i = 0; i < rows * cols; i++) {
        const uint64_t bits = bits_of(p, i);
        if (type == BRISK_FLOAT32)
            memcpy(&given.s[i], &(uint32_t){bits >> 32}, 4);
        else
            memcpy(&given.d[i], &bits, 8);
    }
    return brisk_from_host(context, type, rows, cols, &given);
}

static int by_value(double x, double y) {
    if (isnan(x) || isnan(y))
        return !!isnan(x) - !!isnan(y);
    return x == y ? !signbit(x) - !signbit(y) : x < y ? -1 : 1;
}

static int by_float(const void *a, const void *b) { return by_value(*(const float *)a, *(const float *)b); }
static int by_double(const void *a, const void *b) {
    return by_value(*(const double *)a, *(const double *)b);
}

static int by_integer(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static void sort_given_rows(brisk_dtype type, int rows, int cols) {
    const size_t bytes = bytes_of(type);
    memcpy(&expected, &given, bytes * rows * cols);
    for (int i = 0; i < rows * cols; i++)
        if (type == BRISK_FLOAT32 && isnan(given.s[i]))
            expected.s[i] = NAN;
        else if (type == BRISK_FLOAT64 && isnan(given.d[i]))
            expected.d[i] = NAN;
    for (int i = 0; i < rows; i++)
        qsort(expected.bytes + bytes * i * cols, cols, bytes,
              type == BRISK_INT64     ? by_integer
              : type == BRISK_FLOAT32 ? by_float
                                      : by_double);
}

static bool holds(brisk_matrix a, const elements *values) {
    const int64_t count = brisk_rows(a) * brisk_cols(a);
    return brisk_to_host(a, brisk_type(a), &found, count) == BRISK_OK &&
           memcmp(&found, values, bytes_of(brisk_type(a)) * count) == 0;
}

static void check_sorting(pattern p, brisk_dtype type, int rows, int cols) {
    const brisk_matrix a = matrix_of(p, type, rows, cols);
    sort_given_rows(type, rows, cols);
    if (!holds(brisk_sort(a, 1), &expected) || !holds(a, &given) ||
        !holds(brisk_matrix_transpose(brisk_sort(brisk_matrix_transpose(a), 0)), &expected))
        fail_msg("sorting %dx%d of type %d, pattern %d, %s, seed %u", rows, cols, type, p, brisk_isa(),
                 test_seed());
    end_case();
}

static void every_short_length_is_sorted(void **state) {
    FOR_EACH_TYPE (type) {
        if (is_complex(type))
            continue;
        for (int cols = 1; cols < PAST_WINDOWS; cols++) {
            check_sorting(ANY_BITS, type, 2, cols);
            check_sorting(SPECIAL, type, 1, cols);
        }
        check_sorting(SPECIAL, type, 37, 1);
    }
}

static void long_rows_of_any_pattern_are_sorted(void **state) {
    FOR_EACH_TYPE (type)
        for (pattern p = 0; p < PATTERNS && !is_complex(type); p++) {
            for (int i = 0; i < 4; i++)
                check_sorting(p, type, 2, random_between(PAST_WINDOWS, 1000));
            check_sorting(p, type, 1, random_between(5000, 10000));
        }
}

/* Samples would miss it, and so would a scan that stopped short. */
static void one_odd_element_among_equal_ones_is_moved(void **state) {
    const int count = PAST_WINDOWS + 1;
    FOR_EACH_TYPE (type)
        for (int at = 0; at < count && !is_complex(type); at++) {
            const brisk_matrix odd = brisk_astype(INTEGERS(1, 1, at < count / 2 ? 1 : -1), type);
            const brisk_matrix a = brisk_insert(brisk_zeros(context, type, 1, count), 0, at, odd);
            assert_true(brisk_item(brisk_sort(a, 1), 0, at < count / 2 ? count - 1 : 0) != 0);
            end_case();
        }
}

static void sorting_takes_one_copy_and_two_for_columns(void **state) {
    static const int cases[][4] = {{64, 64, 1, 1}, {4096, 1, 0, 1}, {1, 4096, 0, 1}, {64, 64, 0, 2}};
    if (test_desc().backend == BRISK_CUDA)
        return;
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT_OF(cases) && !is_complex(type); i++) {
            const int rows = cases[i][0], cols = cases[i][1], axis = cases[i][2], copies = cases[i][3];
            reopen((1 + copies) * bytes_of(type) * rows * cols, 0);
            brisk_sort(matrix_of(ANY_BITS, type, rows, cols), axis);
            end_case();
        }
}

static void searching_takes_only_its_result(void **state) {
    if (test_desc().backend == BRISK_CUDA)
        return;
    FOR_EACH_TYPE (type) {
        reopen(4096 * (bytes_of(type) + sizeof(int64_t)) + 64, 0);
        const brisk_matrix a = brisk_ones(context, type, 64, 64);
        brisk_nonzero(a);
        if (!is_complex(type))
            brisk_max(a);
        end_case();
    }
}

/* A part is a zero of either sign, or else the least number above it, or a NaN. */
static void check_nonzeros(brisk_dtype type, int count, int percent) {
    const int parts = 1 + is_complex(type), bytes = (int)bytes_of(type) / parts;
    int listed = 0;
    for (int i = 0; i < count; i++) {
        const int chosen = random_between(1, 100) <= percent ? random_between(0, parts - 1) : -1;
        for (int part = 0; part < parts; part++) {
            const bool is_set = part == chosen;
            const int k = i * parts + part, sign = random_between(0, 1) ? 1 : -1;
            if (type == BRISK_INT64)
                given.integers[k] = !is_set ? 0 : sign > 0 ? 1 : INT64_MIN;
            else if (bytes == 4)
                given.s[k] = !is_set ? sign * 0.0F : sign > 0 ? 0x1p-149F : NAN;
            else
                given.d[k] = !is_set ? sign * 0.0 : sign > 0 ? 0x1p-1074 : NAN;
        }
        if (chosen >= 0)
            expected.integers[listed++] = i;
    }
    const brisk_matrix list = brisk_nonzero(brisk_from_host(context, type, 1, count, &given));
    if (brisk_rows(list) != listed || !holds(list, &expected))
        fail_msg("%d%% of %d of type %d, %s, seed %u", percent, count, type, brisk_isa(), test_seed());
    end_case();
}

static void nonzeros_are_listed_at_any_density(void **state) {
    FOR_EACH_TYPE (type) {
        for (int count = 1; count < 140; count++)
            check_nonzeros(type, count, count % 3 * 50);
        check_nonzeros(type, 2000, 1);
        check_nonzeros(type, MOST_ELEMENTS / 2, 50); /* every set of 8 lanes */
    }
}

static void the_greatest_or_a_nan_is_found_in_every_lane(void **state) {
    static const int counts[] = {2, 15, 128, PAST_WINDOWS + 1};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT_OF(counts) && !is_complex(type); i++)
            for (int at = 0; at < counts[i]; at++) {
                const brisk_matrix a =
                    brisk_update(brisk_zeros(context, type, 1, counts[i]), BRISK_ASSIGN, INTEGERS(1, 1, -9));
                assert_true(brisk_item(brisk_max(brisk_insert(a, 0, at, INTEGERS(1, 1, -2))), 0, 0) == -2);
                if (type != BRISK_INT64)
                    assert_true(
                        isnan(brisk_item(brisk_max(brisk_insert(a, 0, at, REALS(1, 1, -NAN))), 0, 0)));
                end_case();
            }
}

int run_order_tests(void) {
    const struct CMUnitTest tests[] = {
        MATRIX_TEST(every_short_length_is_sorted),
        MATRIX_TEST(long_rows_of_any_pattern_are_sorted),
        MATRIX_TEST(one_odd_element_among_equal_ones_is_moved),
        MATRIX_TEST(sorting_takes_one_copy_and_two_for_columns),
        MATRIX_TEST(searching_takes_only_its_result),
        MATRIX_TEST(nonzeros_are_listed_at_any_density),
        MATRIX_TEST(the_greatest_or_a_nan_is_found_in_every_lane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
