/* Makes a kind of case from each routine's row, with no code for any one routine. Calls are column-major. A
   case's form has the row's flags in their order, but for the diagonal, which is the option `unit`. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A routine that overwrites its problem solves so many bytes of different ones between two restorations. The
   first fits the level 1 cache. LAPACK branches on its data, and needs more than a predictor can learn. */
enum { BYTES_OF_PROBLEMS = 16 << 10, BYTES_OF_LAPACK_PROBLEMS = 256 << 10 };

enum { FIRST_INPUT, OTHERS, OUTPUTS }; /* the case's buffers a, b and c */

static int buffer_of(const routine_row *row, int i) {
    const argument_kind kind = kind_at(row, i);
    if (is_written(kind) && !holds_integers(kind))
        return OUTPUTS;
    return i == index_of_kind(row, KIND_INPUT) ? FIRST_INPUT : OTHERS;
}

static void set_arguments(bench_case *c, const routine_row *row) {
    const char *letter = c->form;
    const int *size = c->sizes;
    c->call = (row_call){.row = row, .is_fortran = !(row->names & WITH_CBLAS)};
    for (int i = 0; i < row->count; i++) {
        const argument_kind kind = kind_at(row, i);
        ptrdiff_t *integer = &c->call.at[i].integer;
        if (kind == KIND_CBLAS_LAYOUT || kind == KIND_LAYOUT)
            *integer = COLUMN_MAJOR;
        else if (kind == KIND_DIAG)
            *integer = c->unit ? DIAG_UNIT : DIAG_STORED;
        else if (is_flag(kind))
            *integer = flag_of_letter(kind, *letter++);
        else if (kind == KIND_SIZE)
            *integer = *size++;
        else if (is_scalar(kind))
            store_number(row->type, &c->call.at[i].factor, is_beta(kind) ? c->beta : c->alpha, 0);
    }
    enum { BLOCK_COLS = 64 }; /* of the further workspace that LAPACK asks for */
    ptrdiff_t for_blocks = (ptrdiff_t)BLOCK_COLS * (BLOCK_COLS + 1);
    for (const int *given = c->sizes; given < size; given++)
        for_blocks += (ptrdiff_t)BLOCK_COLS * *given;
    for (int i = 0; i < row->count; i++)
        if (is_step(kind_at(row, i)))
            c->call.at[i].integer = kind_at(row, i) == KIND_INCREMENT ? c->inc
                                    : kind_at(row, i) == KIND_WORK_SIZE
                                        ? least_step(c->call, i) + for_blocks
                                        : leading(c, (int)least_step(c->call, i));
}

/* Array i as the call leaves it, in elements of the case's type. A vector is a row. */
static bench_matrix matrix_after(const bench_case *c, int i) {
    const routine_row *row = c->call.row;
    const matrix_view v = array_at(c->call, i).view;
    const int new_leading = index_of_kind(row, KIND_NEW_LEADING);
    if (new_leading >= 0 && row->arguments[new_leading].array == i) {
        const ptrdiff_t rows = least_step(c->call, new_leading);
        return (bench_matrix){rows, v.rows * v.cols / rows, c->call.at[new_leading].integer};
    }
    if (v.across)
        return (bench_matrix){v.rows, v.cols, v.across / bytes_of(row->type)};
    return (bench_matrix){1, v.rows, larger(v.down / bytes_of(row->type), 1)};
}

static size_t length_of(const bench_case *c, int i) {
    const bench_matrix after = matrix_after(c, i);
    const matrix_view before = array_at(c->call, i).view;
    return larger(capped_product(after.ld, after.cols),
                  capped_product(before.across / bytes_of(c->call.row->type), before.cols));
}

/* Each buffer holds `count` problems, one after another. Returns false if that would be absurdly large. */
static bool lay_out(bench_case *c) {
    const routine_row *row = c->call.row;
    const ptrdiff_t bytes = bytes_of(row->type);
    for (int i = 0; i < row->count; i++) {
        if (!is_array(kind_at(row, i)))
            continue;
        if ((double)length_of(c, i) * c->count > 1e12)
            return false;
        size_t *length = &c->lengths[buffer_of(row, i)];
        c->starts[i] = (ptrdiff_t)*length * bytes;
        *length += c->restores ? (size_t)round_up(length_of(c, i), CACHE_LINE / bytes) : length_of(c, i);
    }
    if (c->restores && c->count == 1) {
        const ptrdiff_t room = row->names & OF_LAPACK ? BYTES_OF_LAPACK_PROBLEMS : BYTES_OF_PROBLEMS;
        const size_t length = c->lengths[OUTPUTS] + (row->names & OF_LAPACK ? c->lengths[FIRST_INPUT] : 0);
        c->count = (int)larger(room / (bytes * length), 1);
    }
    /* The restored problems share their other arrays, which stay as warm as in any other case. */
    for (int i = 0; i < row->count; i++)
        if (is_array(kind_at(row, i)) && c->count > 1 && (!c->restores || buffer_of(row, i) == OUTPUTS))
            c->strides[i] = bytes * c->lengths[buffer_of(row, i)];
    for (int buffer = c->restores ? OUTPUTS : FIRST_INPUT; buffer <= OUTPUTS; buffer++)
        c->lengths[buffer] *= c->count;
    return true;
}

static double bytes_moved(const row_call *call) {
    double sum = 0;
    for (int i = 0; i < call->row->count; i++) {
        if (!is_array(kind_at(call->row, i)))
            continue;
        const operand x = array_at(*call, i);
        sum += (double)(x.view.rows * x.view.cols) * (double)x.bytes *
               (is_updated(kind_at(call->row, i)) ? 2 : 1);
    }
    return sum;
}

static bool prepare(bench_case *c) {
    const registered_row *r = c->kind->row;
    set_arguments(c, r->row);
    /* Solving again and again would run into overflow or subnormal numbers. */
    c->restores = r->row->names & OF_LAPACK || index_of_kind(r->row, KIND_DIAG) >= 0;
    if (first_fault(c->call) != ARGUMENTS_OK || (c->beta && !c->kind->signature.has_beta) || !lay_out(c))
        return false;
    const arrival in = arrival_of(&c->call);
    c->work = c->count * (r->flops ? r->flops(&in) : bytes_moved(&c->call));
    for (int i = 0; i < r->row->count && !c->restores && !c->output.ld; i++)
        if (buffer_of(r->row, i) == OUTPUTS)
            c->output = matrix_after(c, i);
    return true;
}

/* Small elements, and one large one in each column: on the diagonal of a triangle or of factors, and else in
   a random row, so that each problem has pivots of its own. */
static void make_well_conditioned(const routine_row *row, element_type type, operand x,
                                  unsigned short seed[3]) {
    const matrix_view v = x.view;
    const double scale = 0.5 / (double)larger(v.rows, v.cols);
    ptrdiff_t *const large_column = calloc(v.rows, sizeof *large_column);
    if (!large_column)
        stop("cannot allocate an operand", "out of memory");
    for (ptrdiff_t i = 0; i < v.rows; i++) {
        const ptrdiff_t other = x.part || takes_factors(row) ? i : nrand48(seed) % (i + 1);
        large_column[i] = large_column[other];
        large_column[other] = i;
    }
    for (ptrdiff_t j = 0; j < v.cols; j++) {
        for (ptrdiff_t i = 0; i < v.rows; i++) {
            const double random = erand48(seed) - 0.5;
            store_number(type, address_in(v, i, j), large_column[i] == j ? 2 + random : scale * random,
                         large_column[i] == j ? 0 : scale * random);
        }
    }
    free(large_column);
}

static void arrange(bench_case *c) {
    const routine_row *row = c->call.row;
    char *const buffers[] = {c->a, c->b, c->c};
    int matrix = 0; /* the first array */
    for (int i = row->count - 1; i >= 0; i--)
        if (is_array(kind_at(row, i)))
            c->call.at[matrix = i].array = buffers[buffer_of(row, i)] + c->starts[i];
    arrival_of(&c->call);
    if (!c->restores)
        return;
    unsigned short seed[3] = {1, 2, 3};
    operand x = array_at(c->call, matrix);
    for (int left = c->strides[matrix] ? c->count : 1; left > 0; left--, x.view.data += c->strides[matrix])
        make_well_conditioned(row, type_of_argument(kind_at(row, matrix), row->type), x, seed);
    /* A tau, or an entry of a diagonal, that is 0 would leave nothing to do. */
    for (int i = 0; i < row->count && row->names & IS_ORTHOGONAL; i++) {
        const argument_kind kind = kind_at(row, i);
        if (kind != KIND_REAL_UPDATED && !(kind == KIND_INPUT && i != matrix))
            continue;
        const matrix_view v = array_at(c->call, i).view;
        for (ptrdiff_t k = 0; k < v.rows * (c->strides[i] ? c->count : 1); k++)
            store_number(type_of_argument(kind, row->type),
                         address_in(v, k % v.rows, 0) + k / v.rows * c->strides[i], 1 + erand48(seed) * 0.9,
                         0);
    }
    const int pivots = index_of_kind(row, KIND_GIVEN_PIVOTS);
    for (ptrdiff_t k = 0; pivots >= 0 && k < x.view.rows; k++)
        ((int *)c->call.at[pivots].array)[k] = (int)(k + 1 + nrand48(seed) % (x.view.rows - k));
}

static void run(const bench_case *c, void *function, long calls) {
    if (c->count == 1)
        c->kind->row->repeat(function, c->call.given, c->strides, calls);
    for (; c->count > 1 && calls > 0; calls--)
        c->kind->row->repeat(function, c->call.given, c->strides, c->count);
}

/* Right answers by reflections and rotations can be far apart, so the row's judge sees the first problem's.
 */
static bool agrees(const bench_case *c, char *other) {
    const routine_row *row = c->call.row;
    row_call call = c->call;
    evidence all[MOST_ARGUMENTS] = {0};
    for (int i = 0; i < row->count; i++) {
        if (!is_array(kind_at(row, i)))
            continue;
        const operand x = array_at(call, i);
        all[i] = (evidence){type_of_argument(kind_at(row, i), row->type), x.part, x.view, x.view, x.view};
        if (buffer_of(row, i) == OUTPUTS) {
            all[i].before.data = (char *)c->first_c + c->starts[i];
            all[i].ours.data = other + c->starts[i];
        }
    }
    return row->judge((arrival[]){arrival_of(&call)}, all).kind != DIFFERS;
}

static bench_signature signature_of(const registered_row *r) {
    static const char *const types[] = {"s", "d", "c", "z"};
    const routine_row *row = r->row;
    /* For a copy in place, OpenBLAS allocates the square of the longer side, and ends the process if it
       cannot. */
    bench_signature s = {.types = types[row->type],
                         .largest_size = index_of_kind(row, KIND_NEW_LEADING) >= 0 ? 4000 : 0,
                         .has_increments = index_of_kind(row, KIND_INCREMENT) >= 0,
                         .has_diagonal = index_of_kind(row, KIND_DIAG) >= 0,
                         .is_only_by_name = !row->judge};
    for (int i = 0, flags = 0; i < row->count; i++) {
        const argument_kind kind = kind_at(row, i);
        s.size_count += kind == KIND_SIZE;
        s.has_alpha |= is_alpha(kind);
        s.has_beta |= is_beta(kind);
        if (kind == KIND_OP)
            s.flags[flags++] = r->flops ? "NNTC" : "TTCNR";
        else if (is_in_form(kind))
            s.flags[flags++] = spelling_of(kind).letters;
    }
    return s;
}

bench_kind kind_of_row(const registered_row *r) {
    const char *name = r->row->name + 1;
    char *symbol;
    if (asprintf(&symbol, r->row->names & WITH_CBLAS ? "cblas_%%c%s" : "%%c%s_", name) < 0)
        stop("out of memory", name);
    return (bench_kind){.name = name,
                        .symbol = symbol,
                        .unit = r->flops ? "GFLOP/s" : "GB/s",
                        .prepare = prepare,
                        .arrange = arrange,
                        .run = run,
                        .agrees = r->row->names & IS_ORTHOGONAL ? agrees : NULL,
                        .signature = signature_of(r),
                        .row = r};
}
