/* Operations that make, copy and pick elements without computing. */
#include "driver/matrix/operations.h"

#include <inttypes.h>

static array filled(brisk_context *context, array a, const any_element *element) {
    if (size_of(&a) > 0)
        (void)RUN(context, fill, &a, element);
    return a;
}

array brisk_array_filled(brisk_context *context, brisk_dtype type, ptrdiff_t rows, ptrdiff_t cols,
                         double value) {
    any_element element = {.d = {0, 0}};
    if (type == BRISK_INT64)
        element.integer = (int64_t)value;
    else if (is_single(type))
        element.s[0] = (float)value;
    else
        element.d[0] = value;
    return filled(context, brisk_new_array(context, type, rows, cols), &element);
}

array brisk_array_scalar(brisk_context *context, brisk_dtype type, any_element value) {
    array result = brisk_new_array(context, type, 1, 1);
    result.is_scalar = true;
    return filled(context, result, &value);
}

static bool copy(brisk_context *context, copy_job job, copy_direction direction) {
    if (job.to_step == job.bytes && job.from_step == job.bytes) {
        job.bytes *= job.count;
        job.count = 1;
    }
    if (job.count == 0 || job.bytes == 0 || job.to == job.from)
        return is_sound(context);
    return RUN(context, copy, &job, direction);
}

array brisk_array_upload(brisk_context *context, const array *on_host) {
    const array result = brisk_new_array(context, on_host->type, on_host->rows, on_host->cols);
    copy(context, (copy_job){result.data, on_host->data, 0, 0, 1, result.rows * row_bytes(&result)},
         FROM_HOST);
    return result;
}

bool brisk_array_download(brisk_context *context, void *to, const array *a, ptrdiff_t first,
                          ptrdiff_t count) {
    const ptrdiff_t bytes = element_bytes(a->type);
    return is_sound(context) &&
           copy(context, (copy_job){to, a->data + first * bytes, 0, 0, 1, count * bytes}, TO_HOST);
}

static char *address_of(const array *a, ptrdiff_t row, ptrdiff_t col) {
    return a->data + (row * a->cols + col) * element_bytes(a->type);
}

array brisk_array_slice(brisk_context *context, const array *a, region part) {
    const array result = brisk_new_array(context, a->type, part.rows, part.cols);
    const ptrdiff_t bytes = row_bytes(&result);
    if (is_sound(context))
        copy(
            context,
            (copy_job){result.data, address_of(a, part.row, part.col), bytes, row_bytes(a), part.rows, bytes},
            WITHIN_BACKEND);
    return result;
}

void brisk_array_insert(brisk_context *context, const array *target, ptrdiff_t row, ptrdiff_t col,
                        const array *block) {
    const ptrdiff_t bytes = row_bytes(block);
    if (is_sound(context))
        copy(context,
             (copy_job){address_of(target, row, col), block->data, row_bytes(target), bytes, block->rows,
                        bytes},
             WITHIN_BACKEND);
}

array brisk_array_diagonal(brisk_context *context, const array *vector) {
    const ptrdiff_t n = size_of(vector), bytes = element_bytes(vector->type);
    const array result = brisk_array_filled(context, vector->type, n, n, 0);
    copy(context, (copy_job){result.data, vector->data, (n + 1) * bytes, bytes, n, bytes}, WITHIN_BACKEND);
    return result;
}

array brisk_array_take_rows(brisk_context *context, const array *a, const array *indices, const char *noun) {
    const array result = brisk_new_array(context, a->type, size_of(indices), a->cols);
    const gather_job job = {result.data, a->data, (const int64_t *)indices->data,
                            result.rows, a->rows, row_bytes(a)};
    ptrdiff_t good = 0;
    int64_t index = 0;
    if (job.count > 0 && RUN(context, gather, &job, &good) && good < job.count &&
        brisk_array_download(context, &index, indices, good, 1))
        brisk_fail_operation(context, BRISK_BAD_INDEX,
                             "index %" PRId64 ", at position %td, is out of range for %td %s", index, good,
                             a->rows, noun);
    return result;
}
