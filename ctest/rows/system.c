#include "system.h"

void for_each_routine(const char *names, void (*check)(const routine_row *row)) {
    int count = 0;
    for (const registered_row *r = first_row(); r; r = r->next) {
        if (r->row->names & OF_LAPACK &&
            (names ? strstr(names, r->row->name + 1) != NULL : !(r->row->names & IS_ORTHOGONAL))) {
            check(r->row);
            count++;
        }
    }
    assert_true(count >= TYPE_COUNT);
}

bool is_routine(const trial *t, const char *name) { return strcmp(t->ours.row->name + 1, name) == 0; }

ptrdiff_t *argument_of(trial *t, const char *name) {
    const int i = index_of(t->ours.row, name);
    return i < 0 ? NULL : &t->ours.at[i].integer;
}

trial draw_system_call(const routine_row *row, company c, int order, int other) {
    enum { FIRST_OF_WHEELS = 2 };
    const bool has_lapack = c == WITH_LAPACK || (c == EITHER && random_between(0, 1));
    trial t = draw_call(row, &interfaces[has_lapack ? FORTRAN : FIRST_OF_WHEELS + random_between(0, 1)],
                        (size_range){1, 1, 0});
    for (int i = 0, sizes = 0; i < row->count; i++) {
        if (kind_at(row, i) == KIND_SIZE)
            t.ours.at[i].integer = sizes++ ? other : order;
        if (kind_at(row, i) == KIND_OP)
            t.ours.at[i].integer = random_between(OP_NONE, OP_CONJUGATE_TRANSPOSE);
    }
    t.ours.has_small_letters &= has_reference(); /* OpenBLAS's trtrs refuses them */
    draw_steps(&t.ours);
    if (argument_of(&t, "lwork"))
        *argument_of(&t, "lwork") *= (int[]){1, 3, 64}[random_between(0, 2)];
    return t;
}

double random_fraction(void) { return random_between(-1000000, 1000000) / 1e6; }

/* A matrix that is to be factored gets one heavy entry in each column, so that rounding chooses no pivot. */
void draw_system_arrays(trial *t) {
    draw_arrays(t);
    const matrix_view a = array_of(t->before, "a").view;
    for (ptrdiff_t j = 0, shift = random_between(0, 999);
         j < smaller(a.rows, a.cols) && !takes_factors(t->ours.row); j++)
        set_entry(t, "a", (j * 1009 + shift) % a.rows, j,
                  (number){8 + 2 * (double)smaller(a.rows, a.cols), 1});
}

trial draw_system(const routine_row *row, company c, int order, int other) {
    trial t = draw_system_call(row, c, order, other);
    draw_system_arrays(&t);
    return t;
}

operand array_of(row_call c, const char *name) { return array_at(c, index_of(c.row, name)); }
ptrdiff_t info_of(row_call c) { return integer_at(c.at[index_of(c.row, "info")].array, 0, c.is_wide); }

static bool is_in(operand x, ptrdiff_t i, ptrdiff_t j) {
    return i >= first_row_in(x.part, j) && i < end_row_in(x.part, j, x.view.rows);
}

bool is_stored(const trial *t, ptrdiff_t i, ptrdiff_t j) { return is_in(array_of(t->before, "a"), i, j); }

number entry_of(const trial *t, const char *name, ptrdiff_t i, ptrdiff_t j) {
    return number_in(t->ours.row->type, array_of(t->before, name).view, i, j);
}

static void store_everywhere(trial *t, int k, const char *in_before, number x) {
    char *const copies[] = {t->before.at[k].array, t->writable[k], t->theirs.at[k].array};
    for (size_t c = 0; c < COUNT_OF(copies); c++)
        store_number(t->ours.row->type, copies[c] + (in_before - copies[0]), x.re, x.im);
}

void set_entry(trial *t, const char *name, ptrdiff_t i, ptrdiff_t j, number x) {
    const operand array = array_of(t->before, name);
    if (is_in(array, i, j))
        store_everywhere(t, index_of(t->ours.row, name), address_in(array.view, i, j), x);
}

void scale_array(trial *t, const char *name, double factor) {
    const operand array = array_of(t->before, name);
    FOR_EACH_ELEMENT (array, i, j) {
        const number x = number_in(t->ours.row->type, array.view, i, j);
        store_everywhere(t, index_of(t->ours.row, name), address_in(array.view, i, j),
                         (number){x.re * factor, x.im * factor});
    }
}

void set_norm(trial *t, double norm) {
    const int k = index_of(t->ours.row, "anorm");
    if (k < 0)
        return;
    store_number(real_type_of(t->ours.row->type), &t->ours.at[k].factor, norm, 0);
    t->before.at[k].factor = t->theirs.at[k].factor = t->ours.at[k].factor;
}

bool has_reference(void) { return function_in(REFERENCE, "%s_", "dgetrf"); }

void run_peer(trial *t) {
    void *const function = function_in(has_reference() ? REFERENCE : OPENBLAS, "%s_", t->theirs.row->name);
    if (!function)
        skip();
    invoke(function, &t->theirs);
}

static bool is_close(element_type type, number x, number y, double most, double roundings) {
    if (!is_finite(y))
        return !is_finite(x) && (roundings > 0 || isnan(size_of(x)) == isnan(size_of(y)));
    return size_of(minus(x, y)) <= roundings * (is_single(type) ? FLT_EPSILON : DBL_EPSILON) * most;
}

void expect_the_peers(trial *t, double roundings) {
    const routine_row *row = t->ours.row;
    if (!are_gaps_untouched(t))
        fail_trial(t, "a gap was written");
    for (int k = 0; k < row->count; k++) {
        if (!is_written(kind_at(row, k)))
            continue;
        const operand ours = array_at(t->ours, k), theirs = array_at(t->theirs, k);
        const element_type type = type_of_argument(kind_at(row, k), row->type);
        const bool are_integers = holds_integers(kind_at(row, k));
        double most = 0;
        FOR_EACH_ELEMENT (theirs, i, j)
            if (!are_integers && is_finite(number_in(type, theirs.view, i, j)))
                most = fmax(most, size_of(number_in(type, theirs.view, i, j)));
        FOR_EACH_ELEMENT (theirs, i, j)
            if (are_integers
                    ? integer_at(ours.view.data, i, t->ours.is_wide) != integer_at(theirs.view.data, i, false)
                    : !is_close(type, number_in(type, ours.view, i, j), number_in(type, theirs.view, i, j),
                                most, roundings))
                fail_trial(t, row->arguments[k].name);
    }
}

void check_values(trial t) {
    run_quietly(&t);
    run_peer(&t);
    expect_the_peers(&t, 8 + 2 * sqrt((double)larger(order_of(&t), array_of(t.before, "a").view.cols)));
}

void expect_the_fallbacks_bits(trial *t) {
    if (!has_reference())
        skip();
    run_ours(t);
    run_peer(t);
    expect_the_peers(t, 0);
}
