/* Searching and sorting. */
#include "driver/matrix/operations.h"

static bool takes_as_it_is(const brisk_context *context, const array *a) {
    return a->type == BRISK_INT64 || !is_sound(context) || context->backend.methods->orders_any_type;
}

/* The result has room for every index, so that the pool sees one size whatever the data. */
array brisk_array_nonzero(brisk_context *context, const array *a) {
    const array mask = takes_as_it_is(context, a) ? *a : brisk_array_unary(context, UNARY_MASK, a);
    const array result = brisk_new_array(context, BRISK_INT64, size_of(a), 1);
    ptrdiff_t count = 0;
    if (size_of(a) > 0)
        (void)RUN(context, list_nonzero, &result, &mask, &count);
    return reshaped(result, count, 1);
}

static array sorted_into(brisk_context *context, array result, const array *a) {
    if (size_of(a) > 0)
        (void)RUN(context, sort, &result, a);
    return result;
}

/* int64 keys put NaN and signed zeros where the host's kernels do. */
static array sorted_rows(brisk_context *context, const array *a) {
    if (takes_as_it_is(context, a))
        return sorted_into(context, brisk_new_array(context, a->type, a->rows, a->cols), a);
    const array wide = brisk_array_as(context, a, BRISK_FLOAT64);
    const array keys = brisk_array_mapped(context, MAP_SORT_KEY, BRISK_INT64, &wide);
    array sorted = sorted_into(context, brisk_new_array(context, BRISK_INT64, a->rows, a->cols), &keys);
    brisk_array_map(context, MAP_FROM_SORT_KEY, &sorted, &sorted, NULL);
    sorted.type = BRISK_FLOAT64;
    return brisk_array_as(context, &sorted, a->type);
}

array brisk_array_sort(brisk_context *context, const array *a, int axis) {
    if (axis == 1)
        return sorted_rows(context, a);
    if (is_vector(a)) {
        const array turned = reshaped(*a, a->cols, a->rows);
        return reshaped(sorted_rows(context, &turned), a->rows, a->cols);
    }
    const array rows = brisk_array_transpose(context, a);
    const array sorted = context->backend.methods->orders_any_type ? sorted_into(context, rows, &rows)
                                                                   : sorted_rows(context, &rows);
    return brisk_array_transpose(context, &sorted);
}

array brisk_array_maximum(brisk_context *context, const array *a) {
    const array result = brisk_new_array(context, a->type, 1, 1);
    (void)RUN(context, maximum, &result, a);
    return result;
}
