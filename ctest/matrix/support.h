/* What the toolkit's tests share: a context on the back end under test, and matrices as plain numbers. */
#ifndef TEST_MATRIX_SUPPORT_H
#define TEST_MATRIX_SUPPORT_H

#include "../support/harness.h"

#include <briskblas_matrix.h>
#include <complex.h>
#include <math.h>

#define FOR_EACH_TYPE(type) for (brisk_dtype type = BRISK_FLOAT32; type <= BRISK_INT64; type++)
#define FOR_EACH_INEXACT(type) for (brisk_dtype type = BRISK_FLOAT32; type < BRISK_INT64; type++)

/* Runs with a new context, which must end without a failure. */
#define MATRIX_TEST(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)

typedef double _Complex number;

extern brisk_context *context;

/* For CUDA if TEST_BACKEND is "cuda". */
brisk_context_desc test_desc(void);
/* Ends the program as skipped if that back end has no device. */
void require_backend(void);
int open_context(void **state);
int close_context(void **state);
void reopen(size_t cap, int keeps_times);
size_t pool(brisk_pool_figure figure);

static inline bool is_complex(brisk_dtype type) {
    return type == BRISK_COMPLEX64 || type == BRISK_COMPLEX128;
}
static inline bool is_single(brisk_dtype type) { return type == BRISK_FLOAT32 || type == BRISK_COMPLEX64; }
size_t bytes_of(brisk_dtype type);
brisk_dtype part_type(brisk_dtype type);
number number_of(double re, double im);

/* A matrix and its values on the host. They last until end_case. */
typedef struct {
    brisk_matrix matrix;
    int rows, cols;
    number *values;
} sample;

/* With values to fill in, and no matrix yet. */
sample blank(int rows, int cols);
sample uploaded(sample s, brisk_dtype type);
sample downloaded(brisk_matrix a);
/* Parts are whole numbers from -9 to 9, so that sums of products are exact. */
sample random_sample(brisk_dtype type, int rows, int cols);
void end_case(void);

/* A side of 1 is repeated. */
static inline number *at(sample s, int row, int col) {
    return &s.values[(s.rows == 1 ? 0 : row) * s.cols + (s.cols == 1 ? 0 : col)];
}

#define REALS(rows, cols, ...) brisk_from_host(context, BRISK_FLOAT64, rows, cols, (double[]){__VA_ARGS__})
#define INTEGERS(rows, cols, ...) brisk_from_host(context, BRISK_INT64, rows, cols, (int64_t[]){__VA_ARGS__})

/* The type and shape are as given, and each error is at most `units` times the type's epsilon, relative to
   the expected magnitude or to `least_size`. NaNs and infinities must match. */
void expect_close(const char *what, brisk_matrix a, brisk_dtype type, sample expected, double units,
                  double least_size);
void expect_values(const char *what, brisk_matrix a, brisk_dtype type, sample expected);
/* The same type, shape and bits. */
void expect_same(brisk_matrix a, brisk_matrix expected);
/* The context has that status, and `text` in its message. Clears it. */
void expect_failure(brisk_status status, const char *text);
void expect_expired(brisk_matrix a);

/* The path of a file in memory, which now holds the text. */
const char *file_with(const void *text, size_t length);

int run_algebra_tests(void);
int run_context_tests(void);
int run_element_tests(void);
int run_order_tests(void);
int run_part_tests(void);
int run_pool_tests(void);

#endif
