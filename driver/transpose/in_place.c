/* Copies or transposes a matrix onto its own memory. */
#include "driver/runtime/scratch.h"
#include "driver/runtime/threads.h"
#include "driver/transpose/transpose.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Two blocks of a square change places through the stack. */
    BLOCK_BYTES = 8192,
    MAX_BLOCK_SIDE = 32,
    /* Blocks go by squares of this many, whose pages stay in the TLB. */
    BLOCKS_PER_SQUARE = 16,
};

static const combination plain_copy = {.adds = BETA_ZERO};

typedef struct {
    const transpose_kernels *kernels;
    const combination *how;
    char *matrix;
    ptrdiff_t size, step, element, side;
    bool prefetches;
    ptrdiff_t in_matrix[MAX_BLOCK_SIDE], in_buffer[MAX_BLOCK_SIDE];
} square;

static char *element_at(const square *s, ptrdiff_t row, ptrdiff_t col) {
    return s->matrix + row * s->element + col * s->step;
}

/* Transposes the block at (row, col) into a buffer. A nonzero `ahead` prefetches the block that far on. */
static void lift(const square *s, char *buffer, ptrdiff_t row, ptrdiff_t col, ptrdiff_t ahead) {
    const char *block = element_at(s, row, col);
    const listed_move move = {
        .from = {block, s->in_matrix},
        .to = {buffer, s->in_buffer},
        .next_from = {ahead ? block + ahead : NULL, s->in_matrix},
        .rows = smaller(s->side, s->size - col),
        .cols = smaller(s->side, s->size - row),
        .cell_bytes = s->element,
        .from_cell_step = s->element,
        .to_cell_step = s->element,
    };
    s->kernels->move_listed(&move);
}

static void put_down(const square *s, const char *buffer, ptrdiff_t row, ptrdiff_t col) {
    const line_copy lines = {.from = buffer,
                             .from_step = s->side * s->element,
                             .to = element_at(s, row, col),
                             .to_step = s->step,
                             .count = smaller(s->side, s->size - col),
                             .bytes = smaller(s->side, s->size - row) * s->element};
    s->kernels->combine(&lines, s->how);
}

static void exchange_through_stack(const square *s, ptrdiff_t row, ptrdiff_t col) {
    _Alignas(CACHE_LINE) char lower[BLOCK_BYTES], upper[BLOCK_BYTES];
    lift(s, lower, row, col, s->prefetches ? s->side * s->element : 0);
    if (row != col) {
        lift(s, upper, col, row, s->prefetches ? s->side * s->step : 0);
        put_down(s, upper, row, col);
    }
    put_down(s, lower, col, row);
}

/* Rows from `row` to `end` of one column of blocks. In a plain copy, whole blocks need only registers. */
static void exchange_strip(const square *s, ptrdiff_t row, ptrdiff_t end, ptrdiff_t col) {
    const ptrdiff_t whole = is_plain_copy(s->how) ? (end - row) / s->side * s->side : 0;
    s->kernels->exchange(element_at(s, row, col), element_at(s, col, row), s->step, whole, s->side);
    for (row += whole; row < end; row += s->side)
        exchange_through_stack(s, row, col);
}

/* Exchanges a band of columns below the diagonal with the same band of rows. */
static void exchange_band(const void *context, ptrdiff_t band) {
    const square *s = context;
    const ptrdiff_t width = s->side * BLOCKS_PER_SQUARE, left = band * width,
                    right = smaller(left + width, s->size);
    for (ptrdiff_t top = left; top < s->size; top += width)
        for (ptrdiff_t col = left; col < right; col += s->side)
            exchange_strip(s, larger(top, col), smaller(top + width, s->size), col);
}

static void transpose_square(const matrix_copy *m, char *matrix, const combination *how) {
    const ptrdiff_t element = bytes_of(m->type), bytes = m->rows * m->cols * element;
    square s = {.kernels = brisk_active_kernels->transpose[m->type],
                .how = how,
                .size = m->rows,
                .step = m->a_step,
                .element = element,
                .side = element == 16 ? MAX_BLOCK_SIDE / 2 : MAX_BLOCK_SIDE,
                .prefetches = bytes > brisk_settings()->l2_bytes};
    s.matrix = matrix;
    for (ptrdiff_t i = 0; i < s.side; i++) {
        s.in_matrix[i] = i * s.step;
        s.in_buffer[i] = i * s.side * element;
    }
    brisk_parallel_for(divide_up(s.size, s.side * BLOCKS_PER_SQUARE), brisk_transpose_threads(bytes, 0),
                       exchange_band, &s);
}

static void pass_through(char *copy, const matrix_copy *m, const transpose_operands *o) {
    const ptrdiff_t dense_step = m->rows * bytes_of(m->type);
    brisk_copy_matrix(&(matrix_copy){m->type, false, m->rows, m->cols, m->a_step, dense_step},
                      &(transpose_operands){o->a, copy, plain_copy});
    brisk_copy_matrix(&(matrix_copy){m->type, m->transposes, m->rows, m->cols, dense_step, m->b_step},
                      &(transpose_operands){copy, o->b, o->how});
}

static NOINLINE void pass_through_stack(const matrix_copy *m, const transpose_operands *o) {
    _Alignas(CACHE_LINE) char copy[2 * BLOCK_BYTES];
    pass_through(copy, m, o);
}

/* False if there is no memory for the copy. */
static bool passed_through_copy(const matrix_copy *m, const transpose_operands *o) {
    const ptrdiff_t bytes = m->rows * m->cols * bytes_of(m->type);
    if (bytes <= 2 * BLOCK_BYTES) {
        pass_through_stack(m, o);
        return true;
    }
    char *copy = bytes <= SCRATCH_LIMIT ? brisk_scratch(bytes) : brisk_allocate_large(bytes);
    if (!copy)
        return false;
    pass_through(copy, m, o);
    if (bytes > SCRATCH_LIMIT)
        free(copy);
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
static void transpose_by_following(const matrix_copy *m, char *matrix) {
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

/* In the order in which no column lands on one that has yet to move. */
static void respace_columns(const matrix_copy *m, char *matrix) {
    for (ptrdiff_t i = 1; i < m->cols && m->a_step != m->b_step; i++) {
        const ptrdiff_t col = m->b_step < m->a_step ? i : m->cols - i;
        memmove(matrix + col * m->b_step, matrix + col * m->a_step, (size_t)(m->rows * bytes_of(m->type)));
    }
}

static void scale_output(const matrix_copy *m, char *matrix, const combination *how) {
    const matrix_copy output = {
        m->type,   false,    m->transposes ? m->cols : m->rows, m->transposes ? m->rows : m->cols,
        m->b_step, m->b_step};
    if (!is_plain_copy(how))
        brisk_copy_matrix(&output, &(transpose_operands){matrix, matrix, *how});
}

route_id brisk_copy_matrix_in_place(const matrix_copy *m, char *matrix, const combination *how) {
    const bool is_square = m->rows == m->cols && m->a_step == m->b_step;
    if (!m->transposes) {
        respace_columns(m, matrix);
        scale_output(m, matrix, how);
    } else if (is_square &&
               (m->rows % MAX_BLOCK_SIDE == 0 || m->rows * m->cols * bytes_of(m->type) > 2 * BLOCK_BYTES)) {
        transpose_square(m, matrix, how);
    } else if (!passed_through_copy(m, &(transpose_operands){matrix, matrix, *how})) {
        transpose_by_following(m, matrix);
        scale_output(m, matrix, how);
    }
    return is_small_matrix(m) ? ROUTE_DIRECT : ROUTE_PLAN;
}

route_id brisk_copy_matrix_nearby(const matrix_copy *m, const transpose_operands *o) {
    if (o->a == o->b)
        return brisk_copy_matrix_in_place(m, o->b, &o->how);
    transpose_problem p;
    brisk_matrix_problem(&p, m);
    if (brisk_transpose_may_overlap(&p, o->a, o->b) && passed_through_copy(m, o))
        return ROUTE_PLAN;
    return brisk_copy_matrix(m, o);
}
