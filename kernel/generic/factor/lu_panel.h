/* The LU of a few columns, in a copy whose columns are whole vectors and end in zeros.

   A step takes as long as the chain from one pivot to the next. So it first does the pivot's column and the
   next one, in one pass that also searches that one. The other columns follow while the search is being
   finished. Rows are exchanged by masks, since a vector load would wait for the store of one element. */
#ifndef BRISK_GENERIC_LU_PANEL_H
#define BRISK_GENERIC_LU_PANEL_H

#include "kernel/generic/factor/search.h"

/* The vector that holds a row. */
INLINE ptrdiff_t offset_of_row(ptrdiff_t row) { return (row & -(ptrdiff_t)LANES) * ELEMENT_BYTES; }

INLINE search search_column(const char *column, ptrdiff_t k, ptrdiff_t bytes) {
    vec_bits rows = rows_from(k & -(ptrdiff_t)LANES);
    search s = {vec_sizes(vec_keep(rows >= (real_bits)k, vec_load(column + offset_of_row(k)))), rows};
    for (ptrdiff_t at = offset_of_row(k) + VECTOR_BYTES; at < bytes; at += VECTOR_BYTES)
        consider(&s, vec_sizes(vec_load(column + at)), rows += LANES);
    return s;
}

/* The exchange of row k with the pivot's. The head is the vector that holds row k. */
typedef struct {
    ptrdiff_t k, row, head, bytes;
    vec_bits head_rows, pivot_row, is_k, is_below;
    vec head_multipliers; /* 0 from row k up */
} lu_step;

INLINE vec exchanged(const lu_step *t, const char *column, ptrdiff_t at, vec_bits rows, vec of_row_k) {
    return vec_select(rows == t->pivot_row, of_row_k, vec_load(column + at));
}

INLINE vec entry_in(const char *column, ptrdiff_t row) {
    return vec_splat_element(column + row * ELEMENT_BYTES);
}

/* Makes the multipliers, and with a next column also takes the step in that, and searches it. */
INLINE search scale_and_search(bool has_next, lu_step *t, char *column, char *next, vec size) {
    const vec pivot = entry_in(column, t->row), top = entry_in(column, t->k);
    const vec u = has_next ? entry_in(next, t->row) : pivot, next_top = has_next ? entry_in(next, t->k) : top;
    /* A real pivot's size is known sooner than its sign. */
    const vec_factor reciprocal =
        vec_factor_by_lane(IS_COMPLEX ? reciprocal_of(pivot, size)
                                      : vec_flip(1 / size, vec_keep((vec_bits)vec_splat(-0.0F), pivot)));
    const vec_factor minus_u = vec_factor_by_lane(-u);
    vec_bits rows = t->head_rows;
    vec x = exchanged(t, column, t->head, rows, top);
    t->head_multipliers = vec_scale(in_register(vec_keep(t->is_below, x)), reciprocal);
    vec_store(column + t->head, vec_select(t->is_below, t->head_multipliers, vec_select(t->is_k, pivot, x)));
    search s = {vec_zero(), rows};
    if (has_next) {
        x = vec_scale_add(t->head_multipliers, minus_u,
                          vec_select(t->is_k, u, exchanged(t, next, t->head, rows, next_top)));
        vec_store(next + t->head, x);
        s.largest = vec_sizes(vec_keep(t->is_below, x));
    }
    for (ptrdiff_t at = t->head + VECTOR_BYTES; at < t->bytes; at += VECTOR_BYTES) {
        rows += LANES;
        const vec l = vec_scale(exchanged(t, column, at, rows, top), reciprocal);
        vec_store(column + at, l);
        if (has_next) {
            x = vec_scale_add(l, minus_u, exchanged(t, next, at, rows, next_top));
            vec_store(next + at, x);
            consider(&s, vec_sizes(x), rows);
        }
    }
    return s;
}

/* A long column has time to store the vector of the pivot's row and load it again, which spares the others
   their masks. */
INLINE void eliminate(bool is_long, const lu_step *t, const char *multipliers, char *column) {
    const vec u = entry_in(column, t->row), top = entry_in(column, t->k);
    const vec_factor minus_u = vec_factor_by_lane(-u);
    const ptrdiff_t of_pivot = offset_of_row(t->row);
    vec_bits rows = t->head_rows;
    if (is_long)
        vec_store(column + of_pivot,
                  exchanged(t, column, of_pivot, rows_from(t->row & -(ptrdiff_t)LANES), top));
    vec x = is_long ? vec_load(column + t->head) : exchanged(t, column, t->head, rows, top);
    vec_store(column + t->head, vec_scale_add(t->head_multipliers, minus_u, vec_select(t->is_k, u, x)));
    for (ptrdiff_t at = t->head + VECTOR_BYTES; at < t->bytes; at += VECTOR_BYTES) {
        x = is_long ? vec_load(column + at) : exchanged(t, column, at, rows += LANES, top);
        vec_store(column + at, vec_scale_add(vec_load(multipliers + at), minus_u, x));
    }
}
enum { LONG_COLUMN_BYTES = 10 * VECTOR_BYTES };

/* The matrix, and what its panels have found. */
typedef struct {
    char *a;
    ptrdiff_t across, bytes; /* of a column */
    pivot_list pivots;
    ptrdiff_t info;
    real least_pivot; /* of their sizes */
} lu_copy;

/* Takes the steps from `first` to `end` in the columns from `first` to `end_col`. Returns false for a pivot
   whose reciprocal may be no normal number. */
INLINE bool factor_panel(lu_copy *c, ptrdiff_t first, ptrdiff_t end, ptrdiff_t end_col) {
    const ptrdiff_t across = c->across;
    char *const left = c->a + first * across, *const right = c->a + end_col * across, *column = left;
    lu_step t = {.bytes = c->bytes};
    search s = search_column(column, first, t.bytes);
    for (t.k = first; t.k < end; t.k++, column += across) {
        const vec size = largest_size(&s);
        if (!LIKELY(has_normal_reciprocal(size))) {
            if (size[0] != 0)
                return false;
            set_pivot(c->pivots, t.k, t.k);
            c->info = c->info ? c->info : t.k + 1;
            c->least_pivot = 0;
            if (t.k + 1 < end)
                s = search_column(column + across, t.k + 1, t.bytes);
            continue;
        }
        t.row = first_row_of_size(&s, size);
        t.head = offset_of_row(t.k);
        t.head_rows = rows_from(t.k & -(ptrdiff_t)LANES);
        t.pivot_row = (vec_bits){0} + (real_bits)t.row;
        t.is_k = t.head_rows == (real_bits)t.k;
        t.is_below = t.head_rows > (real_bits)t.k;
        if (LIKELY(column + across < right))
            s = scale_and_search(true, &t, column, column + across, size);
        else
            scale_and_search(false, &t, column, NULL, size);
        for (char *other = column + 2 * across; other < right; other += across)
            t.bytes - t.head > LONG_COLUMN_BYTES ? eliminate(true, &t, column, other)
                                                 : eliminate(false, &t, column, other);
        for (char *other = left; other < column; other += across)
            exchange_entries(other + t.k * ELEMENT_BYTES, other + t.row * ELEMENT_BYTES);
        set_pivot(c->pivots, t.k, t.row);
        c->least_pivot = size[0] < c->least_pivot ? size[0] : c->least_pivot;
    }
    return true;
}

#endif
