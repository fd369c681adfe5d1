/* Searching and sorting. */
#include "driver/matrix/operations.h"

/* The result has room for every index, so that the pool sees one size whatever the data. */
array brisk_array_nonzero(brisk_context *context, const array *a) {
    const array mask = a->type == BRISK_INT64 ? *a : brisk_array_unary(context, UNARY_MASK, a);
    const array result = brisk_new_array(context, BRISK_INT64, size_of(a), 1);
    ptrdiff_t count = 0;
    if (size_of(a) > 0)
        (void)RUN(context, list_nonzero, &result, &mask, &count);
    return reshaped(result, count, 1);
}

static array sorted_keys(brisk_context *context, array keys) {
    const array result = brisk_new_array(context, BRISK_INT64, keys.rows, keys.cols);
    if (size_of(&keys) > 0)
        (void)RUN(context, sort, &result, &keys);
    return result;
}

/* Every type is sorted as int64 keys, so that both back ends put NaN and signed zeros in the same places. */
array brisk_array_sort_rows(brisk_context *context, const array *a) {
    if (a->type == BRISK_INT64)
        return sorted_keys(context, copy_of(context, a));
    const array wide = brisk_array_as(context, a, BRISK_FLOAT64);
    array sorted = sorted_keys(context, brisk_array_mapped(context, MAP_SORT_KEY, BRISK_INT64, &wide));
    brisk_array_map(context, MAP_FROM_SORT_KEY, &sorted, &sorted, NULL);
    sorted.type = BRISK_FLOAT64;
    return brisk_array_as(context, &sorted, a->type);
}

array brisk_array_maximum(brisk_context *context, const array *a) {
    const array result = brisk_new_array(context, a->type, 1, 1);
    (void)RUN(context, maximum, &result, a);
    return result;
}
