#include "support.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77, MOST_BUFFERS = 1024 };

brisk_context *context;

brisk_context_desc test_desc(void) {
    const char *name = getenv("TEST_BACKEND");
    brisk_context_desc desc = BRISK_CONTEXT_DESC_INIT;
    desc.backend = name && strcmp(name, "cuda") == 0 ? BRISK_CUDA : BRISK_HOST;
    return desc;
}

void require_backend(void) {
    const brisk_context_desc desc = test_desc();
    require_requested_isa();
    if (brisk_context_create(&context, &desc) == BRISK_NO_DEVICE) {
        printf("skipped: %s\n", brisk_context_message(NULL));
        exit(EXIT_SKIPPED);
    }
    brisk_context_destroy(context);
}

int open_context(void **state) {
    const brisk_context_desc desc = test_desc();
    restart_random(0);
    return brisk_context_create(&context, &desc);
}

static void *buffers[MOST_BUFFERS];
static int buffer_count;

static void *buffer(size_t bytes) {
    assert_in_range(buffer_count, 0, MOST_BUFFERS - 1);
    return buffers[buffer_count++] = calloc(1, bytes + 1);
}

static void expect_no_failure(void) { assert_string_equal(brisk_context_message(context), ""); }

void end_case(void) {
    while (buffer_count > 0)
        free(buffers[--buffer_count]);
    brisk_end_step(context);
    expect_no_failure();
}

int close_context(void **state) {
    brisk_context_wait(context);
    end_case();
    brisk_context_destroy(context);
    return 0;
}

size_t pool(brisk_pool_figure figure) { return brisk_context_pool(context, figure); }

void reopen(size_t cap, int keeps_times) {
    brisk_context_desc desc = test_desc();
    desc.pool_cap = cap;
    desc.keeps_times = keeps_times;
    brisk_context_destroy(context);
    assert_int_equal(brisk_context_create(&context, &desc), BRISK_OK);
}

void expect_expired(brisk_matrix a) {
    const brisk_matrix successor = REALS(1, 1, 9); /* which may have its memory */
    brisk_add(successor, a);
    expect_failure(BRISK_EXPIRED, "): the second operand is past its lifetime");
}

size_t bytes_of(brisk_dtype type) { return (size_t[]){4, 8, 8, 16, 8}[type]; }

brisk_dtype part_type(brisk_dtype type) {
    return type == BRISK_COMPLEX64 ? BRISK_FLOAT32 : type == BRISK_COMPLEX128 ? BRISK_FLOAT64 : type;
}

number number_of(double re, double im) {
    number x;
    memcpy(&x, (double[]){re, im}, sizeof x);
    return x;
}

sample blank(int rows, int cols) {
    return (sample){.rows = rows, .cols = cols, .values = buffer(sizeof(number) * rows * cols)};
}

sample uploaded(sample s, brisk_dtype type) {
    void *raw = buffer(bytes_of(type) * s.rows * s.cols);
    const int parts = 1 + is_complex(type);
    for (int i = 0; i < s.rows * s.cols * parts; i++) {
        const double x = i % parts ? cimag(s.values[i / parts]) : creal(s.values[i / parts]);
        if (type == BRISK_INT64)
            ((int64_t *)raw)[i] = (int64_t)x;
        else if (is_single(type))
            ((float *)raw)[i] = (float)x;
        else
            ((double *)raw)[i] = x;
    }
    return downloaded(brisk_from_host(context, type, s.rows, s.cols, raw));
}

static void *raw_copy(brisk_matrix a) {
    const int64_t count = brisk_rows(a) * brisk_cols(a);
    void *raw = buffer(bytes_of(brisk_type(a)) * count);
    brisk_to_host(a, brisk_type(a), raw, count);
    expect_no_failure();
    return raw;
}

static double part_at(const void *raw, brisk_dtype type, int i) {
    return type == BRISK_INT64 ? (double)((const int64_t *)raw)[i]
           : is_single(type)   ? ((const float *)raw)[i]
                               : ((const double *)raw)[i];
}

sample downloaded(brisk_matrix a) {
    const brisk_dtype type = brisk_type(a);
    const void *raw = raw_copy(a);
    sample s = blank((int)brisk_rows(a), (int)brisk_cols(a));
    s.matrix = a;
    for (int i = 0; i < s.rows * s.cols; i++)
        s.values[i] = is_complex(type) ? number_of(part_at(raw, type, 2 * i), part_at(raw, type, 2 * i + 1))
                                       : part_at(raw, type, i);
    return s;
}

sample random_sample(brisk_dtype type, int rows, int cols) {
    const sample s = blank(rows, cols);
    for (int i = 0; i < rows * cols; i++) {
        const int re = random_between(-9, 9);
        s.values[i] = number_of(re, random_between(-9, 9));
    }
    return uploaded(s, type);
}

static bool is_close(double x, double expected, double tolerance) {
    return x == expected || (isnan(x) && isnan(expected)) ||
           (isfinite(expected) && fabs(x - expected) <= tolerance);
}

void expect_close(const char *what, brisk_matrix a, brisk_dtype type, sample expected, double units,
                  double least_size) {
    const sample s = downloaded(a);
    if (brisk_type(a) != type || s.rows != expected.rows || s.cols != expected.cols)
        fail_msg("%s gave %dx%d of type %d, not %dx%d of type %d", what, s.rows, s.cols, brisk_type(a),
                 expected.rows, expected.cols, type);
    for (int i = 0; i < s.rows * s.cols; i++) {
        const number x = s.values[i], y = expected.values[i];
        const double size = fmax(fmax(fabs(creal(y)), fabs(cimag(y))), least_size);
        const double tolerance = units * (is_single(type) ? FLT_EPSILON : DBL_EPSILON) * size;
        if (!is_close(creal(x), creal(y), tolerance) || !is_close(cimag(x), cimag(y), tolerance))
            fail_msg("%s, %dx%d of type %d, %s, seed %u: element %d is %.17g%+.17gj, not %.17g%+.17gj", what,
                     s.rows, s.cols, type, brisk_isa(), test_seed(), i, creal(x), cimag(x), creal(y),
                     cimag(y));
    }
}

void expect_values(const char *what, brisk_matrix a, brisk_dtype type, sample expected) {
    expect_close(what, a, type, expected, 0, 0);
}

void expect_same(brisk_matrix a, brisk_matrix expected) {
    const brisk_dtype type = brisk_type(expected);
    expect_values("the operation", a, type, downloaded(expected));
    assert_memory_equal(raw_copy(a), raw_copy(expected), bytes_of(type) * brisk_rows(a) * brisk_cols(a));
}

void expect_failure(brisk_status status, const char *text) {
    if (brisk_context_status(context) != status || !strstr(brisk_context_message(context), text))
        fail_msg("expected status %d with \"%s\", not %d with \"%s\"", status, text,
                 brisk_context_status(context), brisk_context_message(context));
    brisk_context_clear(context);
}

const char *file_with(const void *text, size_t length) {
    static char path[32];
    static int file = -1;
    if (file < 0) {
        file = memfd_create("csv", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    assert_int_equal(ftruncate(file, 0), 0);
    assert_int_equal(pwrite(file, text, length, 0), length);
    return path;
}
