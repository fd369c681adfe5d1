/* Parts of matrices, and their order. */
#include "interface/matrix/call.h"

#include <inttypes.h>

static bool is_range(int64_t start, int64_t stop, ptrdiff_t size) {
    return start >= 0 && start <= stop && stop <= size;
}

static bool is_axis(const call *c, int axis) {
    return REQUIRE(c->context, axis == 0 || axis == 1, BRISK_BAD_ARGUMENT, "the axis is %d, not 0 or 1",
                   axis);
}

static bool has_indices(const call *c) {
    return REQUIRE(c->context, c->b->type == BRISK_INT64, BRISK_BAD_TYPE, "the indices must be int64");
}

static bool is_ordered(const call *c) {
    return REQUIRE(c->context, !is_complex(c->a->type), BRISK_BAD_TYPE, "complex numbers have no order");
}

brisk_matrix brisk_slice(brisk_matrix a, int64_t row_start, int64_t row_stop, int64_t col_start,
                         int64_t col_stop) {
    call c = begin_with(__func__, a);
    if (REQUIRE(c.context,
                is_range(row_start, row_stop, c.a->rows) && is_range(col_start, col_stop, c.a->cols),
                BRISK_BAD_INDEX, "[%" PRId64 ":%" PRId64 ", %" PRId64 ":%" PRId64 "] is out of range",
                row_start, row_stop, col_start, col_stop))
        c.result = brisk_array_slice(
            c.context, c.a, (region){row_start, col_start, row_stop - row_start, col_stop - col_start});
    return brisk_finish(&c);
}

static void insert(const call *c, const array *target, ptrdiff_t row, ptrdiff_t col, const array *block) {
    const array converted = brisk_array_as(c->context, block, target->type);
    brisk_array_insert(c->context, target, row, col, &converted);
}

brisk_matrix brisk_insert(brisk_matrix target, int64_t row, int64_t col, brisk_matrix block) {
    call c = begin_with_two(__func__, target, block);
    if (REQUIRE(c.context, is_range(0, row, c.a->rows - c.b->rows) && is_range(0, col, c.a->cols - c.b->cols),
                BRISK_BAD_INDEX, "the block does not fit at (%" PRId64 ", %" PRId64 ")", row, col) &&
        is_storable(&c, c.b->type))
        insert(&c, c.a, row, col, c.b);
    c.result = *c.a;
    return brisk_finish(&c);
}

brisk_matrix brisk_concatenate(brisk_matrix a, brisk_matrix b, int axis) {
    call c = begin_with_two(__func__, a, b);
    if (is_axis(&c, axis) &&
        REQUIRE(c.context, axis ? c.a->rows == c.b->rows : c.a->cols == c.b->cols, BRISK_BAD_SHAPE,
                "axis %d needs equal numbers of %s", axis, axis ? "rows" : "columns")) {
        const ptrdiff_t row = axis ? 0 : c.a->rows, col = axis ? c.a->cols : 0;
        c.result = brisk_new_array(c.context, common_type(c.a, c.b), row + c.b->rows, col + c.b->cols);
        insert(&c, &c.result, 0, 0, c.a);
        insert(&c, &c.result, row, col, c.b);
    }
    return brisk_finish(&c);
}

brisk_matrix brisk_take(brisk_matrix a, brisk_matrix indices) {
    call c = begin_with_two(__func__, a, indices);
    const array column = reshaped(*c.a, size_of(c.a), 1);
    if (has_indices(&c))
        c.result = reshaped(brisk_array_take_rows(c.context, &column, c.b, "elements"), c.b->rows, c.b->cols);
    return brisk_finish(&c);
}

brisk_matrix brisk_take_rows(brisk_matrix a, brisk_matrix indices) {
    call c = begin_with_two(__func__, a, indices);
    if (has_indices(&c) &&
        REQUIRE(c.context, is_vector(c.b), BRISK_BAD_SHAPE, "the indices are neither a row nor a column"))
        c.result = brisk_array_take_rows(c.context, c.a, c.b, "rows");
    return brisk_finish(&c);
}

brisk_matrix brisk_nonzero(brisk_matrix a) {
    call c = begin_with(__func__, a);
    c.result = brisk_array_nonzero(c.context, c.a);
    return brisk_finish(&c);
}

brisk_matrix brisk_sort(brisk_matrix a, int axis) {
    call c = begin_with(__func__, a);
    if (is_axis(&c, axis) && is_ordered(&c))
        c.result = brisk_array_sort(c.context, c.a, axis);
    return brisk_finish(&c);
}

static brisk_matrix find_maximum(call c, array values) {
    if (REQUIRE(c.context, size_of(&values) > 0, BRISK_BAD_SHAPE, "an empty matrix has no maximum"))
        c.result = brisk_array_maximum(c.context, &values);
    return brisk_finish(&c);
}

brisk_matrix brisk_max(brisk_matrix a) {
    const call c = begin_with(__func__, a);
    is_ordered(&c);
    return find_maximum(c, *c.a);
}

brisk_matrix brisk_max_abs(brisk_matrix a) {
    const call c = begin_with(__func__, a);
    return find_maximum(c, brisk_array_unary(c.context, UNARY_ABS, c.a));
}
