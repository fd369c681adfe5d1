/* Values on their way into and out of a context. */
#include "interface/desc_size.h"
#include "interface/matrix/call.h"

#include "driver/matrix/csv/csv.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

static bool is_shape(const call *c, brisk_dtype type, int64_t rows, int64_t cols) {
    return is_type(c, type) &&
           REQUIRE(c->context, rows >= 0 && cols >= 0 && rows <= PTRDIFF_MAX && cols <= PTRDIFF_MAX,
                   BRISK_BAD_SHAPE, "%" PRId64 "x%" PRId64 " is not a shape", rows, cols);
}

static bool is_given(const call *c, bool condition, const char *name) {
    return REQUIRE(c->context, condition, BRISK_BAD_ARGUMENT, "%s is NULL", name);
}

static brisk_matrix make_filled(call c, brisk_dtype type, int64_t rows, int64_t cols, double value) {
    if (is_shape(&c, type, rows, cols))
        c.result = brisk_array_filled(c.context, type, rows, cols, value);
    return brisk_finish(&c);
}

brisk_matrix brisk_zeros(brisk_context *context, brisk_dtype type, int64_t rows, int64_t cols) {
    return make_filled(begin(__func__, context), type, rows, cols, 0);
}

brisk_matrix brisk_ones(brisk_context *context, brisk_dtype type, int64_t rows, int64_t cols) {
    return make_filled(begin(__func__, context), type, rows, cols, 1);
}

brisk_matrix brisk_identity(brisk_context *context, brisk_dtype type, int64_t size) {
    call c = begin(__func__, context);
    if (is_shape(&c, type, size, size)) {
        const array ones = brisk_array_filled(c.context, type, size, 1, 1);
        c.result = brisk_array_diagonal(c.context, &ones);
    }
    return brisk_finish(&c);
}

brisk_matrix brisk_from_host(brisk_context *context, brisk_dtype type, int64_t rows, int64_t cols,
                             const void *values) {
    call c = begin(__func__, context);
    if (is_shape(&c, type, rows, cols) && is_given(&c, values || rows == 0 || cols == 0, "values"))
        c.result = brisk_array_upload(c.context, &(array){(char *)values, rows, cols, type, false, NULL});
    return brisk_finish(&c);
}

brisk_status brisk_to_host(brisk_matrix a, brisk_dtype type, void *values, int64_t capacity) {
    const call c = begin_with(__func__, a);
    if (is_type(&c, type) &&
        REQUIRE(c.context, type == c.a->type, BRISK_BAD_TYPE, "the array is of %s", name_of_type(type)) &&
        REQUIRE(c.context, size_of(c.a) <= capacity, BRISK_BAD_SHAPE,
                "the array has room for %" PRId64 " elements", capacity) &&
        is_given(&c, values || size_of(c.a) == 0, "values"))
        brisk_array_download(c.context, values, c.a, 0, size_of(c.a));
    return brisk_finish_status(&c);
}

/* NaNs on failure. */
static any_element read_item(const call *c, int64_t row, int64_t col) {
    const array *a = c->a;
    any_element x = {.d = {0, 0}};
    if (!REQUIRE(c->context, row >= 0 && row < a->rows && col >= 0 && col < a->cols, BRISK_BAD_INDEX,
                 "element (%" PRId64 ", %" PRId64 ") is out of range", row, col) ||
        !brisk_array_download(c->context, &x, a, row * a->cols + col, 1))
        return (any_element){.d = {NAN, NAN}};
    if (a->type == BRISK_INT64)
        return (any_element){.d = {(double)x.integer, 0}};
    return is_single(a->type) ? (any_element){.d = {x.s[0], x.s[1]}} : x;
}

double brisk_item(brisk_matrix a, int64_t row, int64_t col) {
    const call c = begin_with(__func__, a);
    (void)REQUIRE(c.context, !is_complex(c.a->type), BRISK_BAD_TYPE,
                  "a complex element needs brisk_complex_item");
    const double value = read_item(&c, row, col).d[0];
    brisk_finish_status(&c);
    return value;
}

brisk_status brisk_complex_item(brisk_matrix a, int64_t row, int64_t col, double *re, double *im) {
    const call c = begin_with(__func__, a);
    const any_element value = read_item(&c, row, col);
    if (re)
        *re = value.d[0];
    if (im)
        *im = value.d[1];
    return brisk_finish_status(&c);
}

static brisk_matrix make_scalar(call c, brisk_dtype type, any_element value) {
    c.result = brisk_array_scalar(c.context, type, value);
    return brisk_finish(&c);
}

brisk_matrix brisk_scalar(brisk_context *context, double value) {
    return make_scalar(begin(__func__, context), BRISK_FLOAT64, (any_element){.d = {value, 0}});
}

brisk_matrix brisk_complex_scalar(brisk_context *context, double re, double im) {
    return make_scalar(begin(__func__, context), BRISK_COMPLEX128, (any_element){.d = {re, im}});
}

brisk_matrix brisk_integer_scalar(brisk_context *context, int64_t value) {
    any_element element = {.d = {0, 0}};
    element.integer = value;
    return make_scalar(begin(__func__, context), BRISK_INT64, element);
}

static brisk_matrix make_diagonal(call c, const double *power) {
    if (REQUIRE(c.context, is_vector(c.a), BRISK_BAD_SHAPE, "the operand is neither a row nor a column")) {
        const array diagonal = power ? brisk_array_power(c.context, c.a, *power) : *c.a;
        c.result = brisk_array_diagonal(c.context, &diagonal);
    }
    return brisk_finish(&c);
}

brisk_matrix brisk_diag(brisk_matrix vector) { return make_diagonal(begin_with(__func__, vector), NULL); }

brisk_matrix brisk_diag_power(brisk_matrix vector, double power) {
    return make_diagonal(begin_with(__func__, vector), &power);
}

static const char *problem_with(const brisk_csv_desc *desc) {
    if (!has_known_size(desc, desc->size, sizeof *desc))
        return "desc.size is wrong, or desc sets a field that this version lacks: start from "
               "BRISK_CSV_DESC_INIT";
    if (desc->header_lines < BRISK_GUESS_HEADER)
        return "desc.header_lines is negative, and not BRISK_GUESS_HEADER";
    if (!isascii(desc->delimiter) || !strchr(",;\t |:!$%&/=@\\^~", desc->delimiter))
        return "desc.delimiter is not a tab, a space or one of ,;|:!$%&/=@\\^~";
    return NULL;
}

static brisk_matrix load(call c, const char *path, brisk_dtype type, const brisk_csv_desc *desc) {
    static const brisk_csv_desc defaults = BRISK_CSV_DESC_INIT;
    const char *problem = desc ? problem_with(desc) : NULL;
    if (is_type(&c, type) && is_given(&c, path, "path") &&
        REQUIRE(c.context, !problem, BRISK_BAD_ARGUMENT, "%s", problem)) {
        c.context->message[0] = '\0'; /* a doubt about the last file */
        c.result = brisk_csv_load(c.context, path, type, desc ? desc : &defaults);
    }
    return brisk_finish(&c);
}

brisk_matrix brisk_load_csv(brisk_context *context, const char *path, brisk_dtype type) {
    return load(begin(__func__, context), path, type, NULL);
}

brisk_matrix brisk_load_csv_as(brisk_context *context, const char *path, brisk_dtype type,
                               const brisk_csv_desc *desc) {
    return load(begin(__func__, context), path, type, desc);
}

brisk_status brisk_save_csv(brisk_matrix a, const char *path) {
    const call c = begin_with(__func__, a);
    if (is_given(&c, path, "path"))
        brisk_csv_save(c.context, c.a, path);
    return brisk_finish_status(&c);
}

brisk_status brisk_print(brisk_matrix a, FILE *stream) {
    const call c = begin_with(__func__, a);
    if (is_given(&c, stream, "stream"))
        brisk_array_print(c.context, c.a, stream);
    return brisk_finish_status(&c);
}
