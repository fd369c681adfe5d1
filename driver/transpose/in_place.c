/* Copies or transposes a matrix onto its own memory. */
#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"
#include "driver/transpose/transpose.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A copy up to this size lies on the stack. */
    STACK_COPY_BYTES = 16 << 10,
    /* Columns up to this size go faster through the stack than by a call of memmove for each. */
    SHORT_COLUMN_BYTES = 128,
    /* A square is exchanged by strips of this many columns, which are read side by side. */
    STRIP_COLUMNS = 2 * EXCHANGE_SIDE,
    /* Strips go by squares of this many, whose pages stay in the TLB. */
    STRIPS_PER_BAND = 16,
};

INLINE void copy_any(const matrix_copy *m, const char *a, char *b, const combination *change) {
    if (is_small_matrix(m)) {
        copy_directly(m, a, b, change);
        return;
    }
    transpose_operands o = {.a = a, .b = b};
    if (change)
        o.how =
            (combination){.conjugates = change->conjugates, .scales = change->scales, .alpha = change->alpha};
    brisk_copy_matrix(m, &o);
}

typedef struct {
    const transpose_kernels *kernels;
    const combination *change;
    char *matrix;
    ptrdiff_t size, step, strip;
} square;

/* Exchanges a band of columns below the diagonal with the same band of rows. */
static void exchange_band(const void *context, ptrdiff_t band) {
    const square *s = context;
    const ptrdiff_t width = s->strip * STRIPS_PER_BAND, left = band * width,
                    right = smaller(left + width, s->size);
    for (ptrdiff_t top = left; top < s->size; top += width) {
        for (ptrdiff_t col = left; col < right; col += s->strip) {
            const square_part part = {s->matrix,
                                      s->step,
                                      larger(top, col),
                                      smaller(top + width, s->size),
                                      col,
                                      smaller(col + s->strip, s->size)};
            s->kernels->exchange(&part, s->change);
        }
    }
}

static NOINLINE void transpose_square(const matrix_copy *m, char *matrix, const combination *change) {
    square s = {.kernels = brisk_active_kernels->transpose[m->type],
                .change = change,
                .size = m->rows,
                .step = m->a_step,
                .strip = m->type == TYPE_Z ? STRIP_COLUMNS / 2 : STRIP_COLUMNS};
    s.matrix = matrix;
    brisk_parallel_for(divide_up(s.size, s.strip * STRIPS_PER_BAND),
                       brisk_transpose_threads(m->rows * m->cols * bytes_of(m->type), 0), exchange_band, &s);
}

/* The two moves of a matrix that goes through a dense copy. */
typedef struct {
    matrix_copy out, back;
} round_trip;

/* One of them transposes, if any does. The other is given the side that has fewer separate lines. */
INLINE round_trip round_trip_of(const matrix_copy *m) {
    const ptrdiff_t column = m->rows * bytes_of(m->type), row = m->cols * bytes_of(m->type);
    if (m->transposes && m->a_step != column && (m->b_step == row || m->rows < m->cols))
        return (round_trip){{m->type, true, m->rows, m->cols, m->a_step, row},
                            {m->type, false, m->cols, m->rows, row, m->b_step}};
    return (round_trip){{m->type, false, m->rows, m->cols, m->a_step, column},
                        {m->type, m->transposes, m->rows, m->cols, column, m->b_step}};
}

static NOINLINE void pass_through_stack(const matrix_copy *m, const char *a, char *b,
                                        const combination *change) {
    _Alignas(CACHE_LINE) char copy[STACK_COPY_BYTES];
    const round_trip trip = round_trip_of(m);
    copy_directly(&trip.out, a, copy, NULL);
    copy_directly(&trip.back, copy, b, change);
}

static NOINLINE bool passed_through_heap(const matrix_copy *m, const char *a, char *b,
                                         const combination *change) {
    const ptrdiff_t bytes = m->rows * m->cols * bytes_of(m->type);
    const round_trip trip = round_trip_of(m);
    char *copy = bytes <= SCRATCH_LIMIT ? brisk_scratch(bytes) : brisk_allocate_large(bytes);
    if (!copy)
        return false;
    copy_any(&trip.out, a, copy, NULL);
    copy_any(&trip.back, copy, b, change);
    if (bytes > SCRATCH_LIMIT)
        free(copy);
    return true;
}

/* False if there is no memory for the copy. */
INLINE bool passed_through_copy(const matrix_copy *m, const char *a, char *b, const combination *change) {
    if (m->rows * m->cols * bytes_of(m->type) > STACK_COPY_BYTES)
        return passed_through_heap(m, a, b, change);
    pass_through_stack(m, a, b, change);
    return true;
}

/* Where the element at byte `at` goes, or -1 if that is no element of A. */
static ptrdiff_t destination(const matrix_copy *m, ptrdiff_t at) {
    const ptrdiff_t element = bytes_of(m->type), row = at % m->a_step / element, col = at / m->a_step;
    return row < m->rows && col < m->cols ? col * element + row * m->b_step : -1;
}

/* The moves form chains, which start outside B and end outside A, and cycles. Each is followed once: a chain
   from its start, and a cycle from its lowest address. */
static bool is_leader(const matrix_copy *m, ptrdiff_t start) {
    if (start / m->b_step >= m->rows || start % m->b_step >= m->cols * bytes_of(m->type))
        return true;
    ptrdiff_t at = destination(m, start);
    while (at > start)
        at = destination(m, at);
    return at == start;
}

/* Slow, but needs no memory, and touches nothing between the columns. */
static NOINLINE void transpose_by_following(const matrix_copy *m, char *matrix) {
    const ptrdiff_t element = bytes_of(m->type);
    for (ptrdiff_t i = 0; i < m->rows * m->cols; i++) {
        const ptrdiff_t start = i % m->rows * element + i / m->rows * m->a_step;
        char carried[sizeof(scalar)], displaced[sizeof(scalar)];
        if (!is_leader(m, start))
            continue;
        memcpy(carried, matrix + start, (size_t)element);
        ptrdiff_t at = destination(m, start);
        for (ptrdiff_t next; at != start && (next = destination(m, at)) >= 0; at = next) {
            memcpy(displaced, matrix + at, (size_t)element);
            memcpy(matrix + at, carried, (size_t)element);
            memcpy(carried, displaced, (size_t)element);
        }
        memcpy(matrix + at, carried, (size_t)element);
    }
}

/* Changes the elements of `cols` columns of B where they lie. */
INLINE void change_output(const matrix_copy *m, ptrdiff_t cols, char *matrix, const combination *change) {
    const matrix_copy output = {m->type, false,     m->transposes ? m->cols : m->rows,
                                cols,    m->b_step, m->b_step};
    if (change)
        copy_any(&output, matrix, matrix, change);
}

/* From the last column back, so that none lands on one that has yet to move. */
static NOINLINE void spread_columns(const matrix_copy *m, char *matrix, const combination *change) {
    const ptrdiff_t bytes = m->rows * bytes_of(m->type), last = m->cols - 1;
    /* The first few land on a later part of themselves, which the kernel does not allow. */
    const ptrdiff_t first = smaller(divide_up(bytes, m->b_step - m->a_step), m->cols);
    if (first > 2 && bytes <= SHORT_COLUMN_BYTES && bytes * m->cols <= STACK_COPY_BYTES) {
        pass_through_stack(m, matrix, matrix, change);
        return;
    }
    if (first < m->cols)
        copy_directly(&(matrix_copy){m->type, false, m->rows, m->cols - first, -m->a_step, -m->b_step},
                      matrix + last * m->a_step, matrix + last * m->b_step, change);
    for (ptrdiff_t col = first - 1; col > 0; col--)
        memmove(matrix + col * m->b_step, matrix + col * m->a_step, (size_t)bytes);
    change_output(m, first, matrix, change);
}

INLINE void respace_columns(const matrix_copy *m, char *matrix, const combination *change) {
    if (m->a_step == m->b_step || m->cols == 1)
        change_output(m, m->cols, matrix, change);
    else if (m->b_step < m->a_step)
        copy_directly(m, matrix, matrix, change);
    else
        spread_columns(m, matrix, change);
}

/* Transposing one row or one column changes only the steps between its elements. */
INLINE matrix_copy as_row(const matrix_copy *m) {
    const ptrdiff_t element = bytes_of(m->type);
    return m->rows == 1 ? (matrix_copy){m->type, false, 1, m->cols, m->a_step, element}
                        : (matrix_copy){m->type, false, 1, m->rows, element, m->b_step};
}

route_id brisk_copy_matrix_in_place(const matrix_copy *m, char *matrix, const combination *change) {
    if (!m->transposes) {
        respace_columns(m, matrix, change);
    } else if (m->rows == 1 || m->cols == 1) {
        const matrix_copy row = as_row(m);
        respace_columns(&row, matrix, change);
    } else if (keeps_its_places(m)) {
        transpose_square(m, matrix, change);
    } else if (!passed_through_copy(m, matrix, matrix, change)) {
        transpose_by_following(m, matrix);
        change_output(m, m->rows, matrix, change);
    }
    return is_small_matrix(m) ? ROUTE_DIRECT : ROUTE_PLAN;
}

route_id brisk_copy_matrix_nearby(const matrix_copy *m, const transpose_operands *o) {
    if (o->a == o->b)
        return brisk_copy_matrix_in_place(m, o->b, change_of(&o->how));
    transpose_problem p;
    brisk_matrix_problem(&p, m);
    if (brisk_transpose_may_overlap(&p, o->a, o->b) && passed_through_copy(m, o->a, o->b, change_of(&o->how)))
        return ROUTE_PLAN;
    return brisk_copy_matrix(m, o);
}
