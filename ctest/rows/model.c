#include "model.h"

#include "driver/observe/number.h"
#include "support/harness.h"

#include <stdlib.h>

static const char *const families[][2] = {
    {"gemv", "gemv"}, {"symv", "hemv"}, {"syr", "her"},     {"syr2", "her2"}, {"trmv", "trmv"},
    {"trsv", "trsv"}, {"syrk", "herk"}, {"syr2k", "her2k"}, {"trmm", "trmm"}, {"trsm", "trsm"}};

bool is_of(const routine_row *row, const char *family) {
    for (size_t f = 0; f < COUNT_OF(families); f++)
        if (strcmp(row->name + 1, families[f][0]) == 0 || strcmp(row->name + 1, families[f][1]) == 0)
            return !family || strcmp(family, families[f][0]) == 0;
    return false;
}

static bool solves(const routine_row *row) { return is_of(row, "trsv") || is_of(row, "trsm"); }
static bool is_hermitian(const routine_row *row) { return row->name[1] == 'h'; }
bool is_of_level_3(const routine_row *row) { return index_of_kind(row, KIND_INCREMENT) < 0; }

void for_each_modelled_row(void (*check)(const routine_row *row)) {
    int count = 0;
    for (const registered_row *r = first_row(); r; r = r->next) {
        if (is_of(r->row, NULL)) {
            check(r->row);
            count++;
        }
    }
    assert_int_equal(count, 4 * COUNT_OF(families) + 4); /* complex syrk and syr2k have both twins */
}

int index_of(const routine_row *row, const char *name) {
    for (int i = 0; i < row->count; i++)
        if (strcmp(row->arguments[i].name, name) == 0)
            return i;
    return -1;
}

/* 0 if the routine lacks it. */
static ptrdiff_t value_of(const row_call *c, const char *name) {
    return index_of(c->row, name) < 0 ? 0 : c->at[index_of(c->row, name)].integer;
}

static number factor_of(const row_call *c, const char *name, double otherwise) {
    const int i = index_of(c->row, name);
    return i < 0 ? (number){otherwise, 0}
                 : number_at(type_of_argument(kind_at(c->row, i), c->row->type), &c->at[i].factor);
}

trial draw_shaped_call(const routine_row *row, int order, int other) {
    const interface *through;
    do
        through = &interfaces[random_between(0, 2) ? random_between(FORTRAN, CBLAS)
                                                   : random_between(0, INTERFACE_COUNT - 1)];
    while (!is_named(row, through));
    trial t = draw_call(row, through, (size_range){1, 1, 0});
    const bool is_swapped = value_of(&t.ours, "side") == SIDE_RIGHT;
    for (int i = 0, sizes = 0; i < row->count; i++)
        if (kind_at(row, i) == KIND_SIZE)
            t.ours.at[i].integer = sizes++ == is_swapped ? order : other;
    draw_steps(&t.ours);
    return t;
}

void space_columns(trial *t, int bytes) {
    const routine_row *row = t->ours.row;
    for (int i = 0; i < row->count; i++)
        if (kind_at(row, i) == KIND_LEADING)
            t->ours.at[i].integer = round_up(t->ours.at[i].integer, bytes / bytes_of(row->type));
}

/* ---- The operands, as the caller thinks of them ---- */

typedef struct {
    matrix_view view;
    element_type type;
    unsigned part;
    bool is_hermitian, conjugates;
} matrix;

static matrix matrix_in(const row_call *c, int i, char *array) {
    const operand stored = array_at(*c, i);
    matrix x = {stored.view, c->row->type, stored.part, is_hermitian(c->row), false};
    const ptrdiff_t step = c->at[i + 1].integer;
    x.view.data = array;
    if (kind_at(c->row, i + 1) == KIND_INCREMENT) {
        x.view.data += step < 0 && x.view.rows > 0 ? (x.view.rows - 1) * x.view.down : 0;
        x.view.down = step * bytes_of(x.type);
    } else if (value_of(c, "layout") == ROW_MAJOR) {
        x.view = transpose_of(x.view);
        x.part ^= x.part ? PART_UPPER | PART_LOWER : 0;
    }
    return x;
}

static matrix with_op(matrix x, ptrdiff_t op) {
    if (transposes((unsigned)op)) {
        x.view = transpose_of(x.view);
        x.part ^= x.part ? PART_UPPER | PART_LOWER : 0;
    }
    x.conjugates ^= conjugates((unsigned)op);
    return x;
}

static bool is_stored(const matrix *x, ptrdiff_t i, ptrdiff_t j) {
    return i >= first_row_in(x->part, j) && i < end_row_in(x->part, j, x->view.rows);
}

/* False in the triangle that is missing. */
static bool find(const matrix *x, ptrdiff_t i, ptrdiff_t j, number *found) {
    const bool is_here = is_stored(x, i, j);
    if (!is_here && i != j && !(x->part & PART_MIRRORED))
        return false;
    *found = is_here  ? number_in(x->type, x->view, i, j)
             : i == j ? (number){1, 0}
                      : number_in(x->type, x->view, j, i);
    if (i == j && x->part & PART_MIRRORED && x->is_hermitian)
        found->im = 0;
    if (x->conjugates != (!is_here && x->is_hermitian))
        found->im = -found->im;
    return true;
}

/* A real type's infinity must not meet the 0 of an imaginary part. */
static number times(element_type type, number x, number y) {
    return type < TYPE_C ? (number){x.re * y.re, 0} : plus_product((number){0, 0}, x, y);
}

static number plus(number x, number y) { return (number){x.re + y.re, x.im + y.im}; }

/* Copies of A's rows and B's columns, which last until the next are made. */
typedef struct {
    element_type type;
    unsigned part; /* of A, if it is triangular */
    ptrdiff_t depth;
    const number *rows, *cols;
} factors;

static const number *copy_rows(number **copy, const matrix *x) {
    *copy = realloc(*copy, (size_t)(x->view.rows * x->view.cols + 1) * sizeof **copy);
    assert_non_null(*copy);
    for (ptrdiff_t i = 0; i < x->view.rows; i++)
        for (ptrdiff_t l = 0; l < x->view.cols; l++)
            find(x, i, l, &(*copy)[i * x->view.cols + l]);
    return *copy;
}

static factors factors_of(const matrix *a, const matrix *b) {
    static number *rows, *cols;
    return (factors){a->type, a->part & PART_MIRRORED ? 0 : a->part, a->view.cols, copy_rows(&rows, a),
                     copy_rows(&cols, (matrix[]){with_op(*b, OP_TRANSPOSE)})};
}

/* Element (i, j) of A B. A triangle's diagonal may be left out. */
static number product_at(const factors *f, ptrdiff_t i, ptrdiff_t j, bool skips_diagonal) {
    const ptrdiff_t first = f->part & PART_UPPER ? i + skips_diagonal : 0,
                    end = f->part & PART_LOWER ? i + !skips_diagonal : f->depth;
    number sum = {0, 0};
    for (ptrdiff_t l = first; l < end; l++)
        sum = plus(sum, times(f->type, f->rows[i * f->depth + l], f->cols[j * f->depth + l]));
    return sum;
}

/* Every routine is C = alpha A B + beta C, perhaps with a second product, or solves A C = alpha C. */
typedef struct {
    matrix a, b, c;
    number alpha, beta;
    bool is_mirrored;
} equation;

static equation equation_of(const row_call *c, char *const arrays[]) {
    const routine_row *row = c->row;
    matrix given[3];
    int count = 0, output = 0;
    for (int i = 0; i < row->count; i++) {
        if (is_written(kind_at(row, i)))
            output = count;
        if (is_array(kind_at(row, i)))
            given[count++] = matrix_in(c, i, arrays[i]);
    }
    const bool is_triangular = index_of(row, "diag") >= 0;
    equation e = {with_op(given[0], value_of(c, "trans")),
                  given[count - 2],
                  given[output],
                  factor_of(c, "alpha", 1),
                  factor_of(c, "beta", !is_triangular),
                  false};
    if (is_triangular) {
        if (value_of(c, "side") == SIDE_RIGHT)
            e.a = with_op(e.a, OP_TRANSPOSE), e.c = with_op(e.c, OP_TRANSPOSE);
        e.b = e.c;
    } else if (e.c.part) {
        e.b = with_op(with_op(e.b, value_of(c, "trans")),
                      is_hermitian(row) ? OP_CONJUGATE_TRANSPOSE : OP_TRANSPOSE);
        e.is_mirrored = count == 3;
    }
    return e;
}

static equation equation_before(const trial *t) {
    char *arrays[MOST_ARGUMENTS] = {0};
    for (int i = 0; i < t->ours.row->count; i++)
        arrays[i] = t->before.at[i].array;
    return equation_of(&t->ours, arrays);
}

static bool is_zero(number x) { return x.re == 0 && x.im == 0; }

static void set(const matrix *x, ptrdiff_t i, ptrdiff_t j, number value) {
    store_number(x->type, address_in(x->view, i, j), value.re, value.im);
}

/* ---- The data ---- */

static double draw_part(exact_data how) {
    return how.is_rough       ? random_between(-999999, 999999) * 1e-6
           : how.has_infinity ? random_between(1, 2)
                              : random_between(-2, 2);
}

/* A triangle's diagonal has an exact reciprocal. If it is rough, it dominates instead. */
static void draw_elements(const matrix *x, exact_data how) {
    static const number divisors[] = {{1, 0}, {2, 0}, {-4, 0}, {-1, 1}, {2, -2}, {0, 1}};
    const bool is_triangular = x->part && !(x->part & PART_MIRRORED);
    const int last = how.has_infinity ? 1 : x->type < TYPE_C ? 4 : 5;
    const double scale = is_triangular && how.is_rough ? 0.5 / (double)x->view.rows : 1;
    FOR_EACH_ELEMENT (*x, i, j) {
        number value = {scale * draw_part(how), scale * draw_part(how)};
        if (i == j && is_triangular)
            value = how.is_rough ? (number){1.3 + value.re, 0.7} : divisors[random_between(0, last)];
        else if (i == j && x->part && x->is_hermitian)
            value.im = NAN;
        set(x, i, j, value);
    }
}

static void scale_elements(const matrix *x, double factor) {
    FOR_EACH_ELEMENT (*x, i, j) {
        const number old = number_in(x->type, x->view, i, j);
        set(x, i, j, (number){old.re * factor, old.im * factor});
    }
}

/* The elements that have been drawn become the solution. */
static void make_right_hand_sides(const equation *e) {
    const factors f = factors_of(&e->a, &e->c);
    FOR_EACH_ELEMENT (e->c, i, j)
        set(&e->c, i, j, product_at(&f, i, j, false));
}

static void draw_scalars(row_call *c, exact_data how) {
    static const number values[] = {{1, 0}, {2, 0}, {1, 0}, {-1, 0}, {2, -1}, {1, 3}, {0, 0}};
    for (int i = 0; i < c->row->count; i++) {
        const argument_kind kind = kind_at(c->row, i);
        const number factor = values[random_between(
            0, how.has_infinity ? 1 : COUNT_OF(values) - 1 - (is_alpha(kind) && random_between(0, 2)))];
        if (is_alpha(kind) || is_beta(kind))
            store_number(type_of_argument(kind, c->row->type), &c->at[i].factor, factor.re, factor.im);
    }
}

void fill_exactly(trial *t, exact_data how) {
    const routine_row *row = t->ours.row;
    draw_scalars(&t->ours, how);
    draw_arrays(t);
    const equation e = equation_before(t);
    for (int i = 0; i < row->count; i++)
        if (is_array(kind_at(row, i)))
            draw_elements((matrix[]){matrix_in(&t->ours, i, t->before.at[i].array)}, how);
    if (solves(row) && !how.is_rough)
        make_right_hand_sides(&e);
    if (how.exponent)
        scale_elements(&e.a, ldexp(1, how.exponent)), scale_elements(&e.c, ldexp(1, how.exponent));
    if (how.has_infinity && !t->is_empty)
        set(&e.b, random_between(0, (int)e.b.view.rows - 1), random_between(0, (int)e.b.view.cols - 1),
            (number){INFINITY, 1});
    for (int i = 0; i < row->count; i++) {
        if (!is_array(kind_at(row, i)))
            continue;
        const bool is_unread =
            is_written(kind_at(row, i)) && index_of(row, "diag") < 0 ? is_zero(e.beta) : is_zero(e.alpha);
        if (is_unread)
            scale_elements((matrix[]){matrix_in(&t->ours, i, t->before.at[i].array)}, NAN);
        memcpy(t->writable[i], t->before.at[i].array, (size_t)span_of(array_at(t->ours, i)));
    }
}

/* ---- The results ---- */

static number updated_at(const equation *e, const factors *f, ptrdiff_t i, ptrdiff_t j) {
    const element_type type = e->c.type;
    number sum = {0, 0}, old = {0, 0};
    if (!is_zero(e->alpha))
        sum = times(type, e->alpha, product_at(f, i, j, false));
    if (!is_zero(e->alpha) && e->is_mirrored) {
        const number mirror = times(type, e->alpha, product_at(f, j, i, false));
        sum = plus(sum, (number){mirror.re, e->c.is_hermitian ? -mirror.im : mirror.im});
    }
    if (!is_zero(e->beta) && find(&e->c, i, j, &old))
        sum = plus(sum, times(type, e->beta, old));
    return i == j && e->c.part && e->c.is_hermitian ? (number){sum.re, 0} : sum;
}

/* From our earlier unknowns, which have been checked. Scaling first keeps the squares in range. */
static number solved_at(const equation *e, const factors *f, ptrdiff_t i, ptrdiff_t j) {
    const element_type type = e->c.type;
    number diagonal = {1, 0};
    if (is_zero(e->alpha))
        return e->alpha;
    find(&e->a, i, i, &diagonal);
    const number rest =
        minus(times(type, e->alpha, number_in(type, e->c.view, i, j)), product_at(f, i, j, true));
    const double size = fmax(fabs(diagonal.re), fabs(diagonal.im));
    const number unit = {diagonal.re / size, -diagonal.im / size},
                 scaled = times(type, (number){rest.re / size, rest.im / size}, unit);
    const double square = unit.re * unit.re + unit.im * unit.im;
    return (number){scaled.re / square, scaled.im / square};
}

void expect_the_model(trial *t, exact_data how) {
    const routine_row *row = t->ours.row;
    const equation e = equation_before(t);
    const matrix ours = equation_of(&t->ours, t->writable).c;
    const bool has_no_product = is_zero(e.alpha) || e.a.view.cols == 0;
    if ((has_no_product && e.beta.re == 1 && e.beta.im == 0) || (is_of(row, "gemv") && t->is_empty)) {
        if (!are_outputs_untouched(t))
            fail_trial(t, "a call without work wrote its output");
        return;
    }
    const bool is_solved = solves(row);
    const factors f = factors_of(&e.a, is_solved ? &ours : &e.b);
    FOR_EACH_ELEMENT (ours, i, j) {
        const number got = number_in(row->type, ours.view, i, j),
                     wanted = is_solved ? solved_at(&e, &f, i, j) : updated_at(&e, &f, i, j);
        const bool may_be_nan = row->type >= TYPE_C || is_solved;
        if (may_be_nan && !is_finite(wanted) ? is_finite(got) || !how.has_infinity
                                             : got.re != wanted.re || got.im != wanted.im)
            fail_trial(t, "a wrong element");
    }
    if (!are_gaps_untouched(t))
        fail_trial(t, "a gap was written");
}

void check_exactly(trial t) {
    fill_exactly(&t, (exact_data){0});
    run_quietly(&t);
    expect_the_model(&t, (exact_data){0});
}
