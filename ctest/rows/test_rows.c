/* Every routine that has a row, through each of its names, against the reference or else OpenBLAS. Nothing
   here names a routine: a new row is tested as soon as it is built. */
#include "driver/observe/number.h"
#include "libraries.h"
#include "support/harness.h"
#include "support/xerbla.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { IS_SLOW = IS_SANITIZED || IS_EMULATED, ROUNDS = IS_SLOW ? 10 : 60 };

static void *function_of(library_id library, const routine_row *row, bool is_fortran) {
    return function_in(library, interfaces[is_fortran ? FORTRAN : CBLAS].pattern, row->name);
}

/* False if the library lacks the routine or refuses the call, as the reference does the flag R. */
static bool is_run_by(library_id library, trial *t) {
    void *function = function_of(library, t->theirs.row, t->theirs.is_fortran);
    if (function)
        invoke(function, &t->theirs);
    return function && !*take_xerbla_report();
}

/* The reference's complex gemv never returns from some empty row-major calls. */
static bool may_hang_the_reference(const trial *t) {
    return t->is_empty && t->ours.row->type >= TYPE_C && strcmp(t->ours.row->name + 1, "gemv") == 0 &&
           !t->ours.is_fortran && t->ours.at[0].integer == ROW_MAJOR;
}

/* test/test_signs.py has the signs. */
static bool is_right(verdict v) { return v.kind == AGREES || v.kind == FLIPPED; }

/* Returns whether another library has confirmed the result. OpenBLAS leaves work undone in some empty calls.
 */
static bool check(trial *t) {
    run_quietly(t);
    if (*take_xerbla_report())
        fail_trial(t, "a good call was refused");
    if (!are_gaps_untouched(t))
        fail_trial(t, "a gap was written");
    if (may_hang_the_reference(t) || (!is_run_by(REFERENCE, t) && (t->is_empty || !is_run_by(OPENBLAS, t))))
        return false;
    if (!is_right(judge_trial(t)))
        fail_trial(t, "a wrong result");
    return true;
}

static const routine_row *row_with_a_peer(void **state) {
    const routine_row *row = *state;
    if (!function_of(REFERENCE, row, true) && !function_of(OPENBLAS, row, true))
        skip();
    return row;
}

/* Mostly small. The longest pass the limit of the direct kernels. Only small calls are empty. */
static size_range sizes_of(int round) {
    static const size_range ranges[] = {{0, 2, 0}, {1, 4, 0},  {1, 8, 0},  {1, 8, 0},  {0, 6, 0},
                                        {1, 8, 0}, {5, 20, 0}, {1, 20, 0}, {9, 40, 0}, {1, 12, 180}};
    return ranges[round % COUNT_OF(ranges)];
}

/* Under its standard name, a routine with signs leaves some larger calls to OpenBLAS, which reads beyond its
   operands. Under a wheel's it has no LAPACK here, so all are ours. */
static trial draw_ours(const routine_row *row, const interface *through, size_range sizes) {
    const bool may_be_left = SIGN_SOURCE(row->names) != NO_CHOICE && (sizes.most > 25 || sizes.longest);
    return draw_trial(row, may_be_left && through == &interfaces[FORTRAN] ? &interfaces[SCIPY] : through,
                      sizes, true);
}

static void results_agree(void **state) {
    const routine_row *row = row_with_a_peer(state);
    restart_random(1);
    for (const interface *through = interfaces; through < interfaces + INTERFACE_COUNT; through++) {
        if (!is_named(row, through))
            continue;
        int confirmed = 0;
        for (int round = 0; round < ROUNDS; round++)
            confirmed += check((trial[]){draw_ours(row, through, sizes_of(round))});
        assert_true(confirmed >= ROUNDS / 4);
    }
    if (!IS_SLOW)
        check((trial[]){draw_ours(row, &interfaces[FORTRAN], (size_range){129, 140, 0})});
}

/* Adds 1 to an integer. A number changes by a small part of the array's largest. Returns false if it has
   drawn a column without results, as a unit triangle has one. */
static bool spoil_an_element(const trial *t, int k) {
    const element_type type = type_of_argument(kind_at(t->ours.row, k), t->ours.row->type);
    const operand x = array_at(t->ours, k);
    if (x.part & PART_SPOILED || x.view.cols == 0)
        return false;
    const int col = random_between(0, (int)x.view.cols - 1);
    if (first_row_in(x.part, col) == end_row_in(x.part, col, x.view.rows))
        return false;
    char *element = address_in(
        x.view, random_between((int)first_row_in(x.part, col), (int)end_row_in(x.part, col, x.view.rows) - 1),
        col);
    if (holds_integers(kind_at(t->ours.row, k))) {
        set_integer(element, integer_at(element, 0, t->ours.is_wide) + 1, t->ours.is_wide);
        return true;
    }
    double largest = 1;
    FOR_EACH_ELEMENT (x, i, j)
        largest = fmax(largest, size_of(number_in(type, x.view, i, j)));
    const number old = number_at(type, element);
    store_number(type, element, old.re + largest / 32, old.im);
    return true;
}

static void the_judge_catches_a_spoiled_result(void **state) {
    const routine_row *row = row_with_a_peer(state);
    restart_random(2);
    for (int k = 0; k < row->count; k++) {
        if (!is_written(kind_at(row, k)))
            continue;
        int confirmed = 0, caught = 0, unjudged = 0;
        for (int round = 0; confirmed < 20 && round < 200; round++) {
            const interface *through = &interfaces[is_named(row, &interfaces[CBLAS]) ? round % 2 : FORTRAN];
            trial t = draw_trial(row, through, (size_range){1, 6, 0}, true);
            if (!check(&t))
                continue;
            confirmed++;
            if (array_at(t.ours, k).part & PART_SPOILED)
                unjudged++;
            if (!spoil_an_element(&t, k))
                continue;
            if (judge_trial(&t).kind != DIFFERS)
                fail_trial(&t, "the judge missed a spoiled result");
            caught++;
        }
        assert_true(caught > 0 || unjudged >= 10);
    }
}

/* The number in the last report, or -1 if there has been none. With a row, the report must bear its name. */
static int reported_position(const routine_row *row) {
    const char *report = take_xerbla_report();
    if (!*report || (row && strncasecmp(report, row->name, strlen(row->name)) != 0))
        return -1;
    return (int)strtol(strchr(report, ':') + 1, NULL, 10);
}

/* What the other library says of a bad call, or -1 if there is none to ask. In CBLAS we follow OpenBLAS. */
static int position_for_peer(trial *t) {
    const routine_row *row = t->theirs.row;
    void *function = t->theirs.is_fortran ? function_of(REFERENCE, row, true) : NULL;
    if (!function && !(row->names & OF_LAPACK)) /* its trtrs reports the last bad argument */
        function = function_of(OPENBLAS, row, t->theirs.is_fortran);
    if (!function || !row->judge)
        return -1;
    invoke(function, &t->theirs);
    const int position = reported_position(NULL);
    if (position < 0)
        fail_trial(t, "the other library takes a call that we refuse");
    return position;
}

static void check_refusal(trial t, int i) {
    const routine_row *row = t.ours.row;
    const argument_kind kind = kind_at(row, i);
    const int info = index_of_kind(row, KIND_INFO), has_layout = kind_at(row, 0) == KIND_CBLAS_LAYOUT;
    const bool is_swapped = has_layout && i > 0 && t.ours.at[0].integer == ROW_MAJOR;
    const trial good = t;
    t.ours.at[i].integer = t.theirs.at[i].integer = is_flag(kind)       ? (ptrdiff_t)spelling_of(kind).count
                                                    : kind == KIND_SIZE ? -1
                                                                        : least_step(t.ours, i) - 1;
    /* Of two bad arguments, the first is reported. */
    const int size = index_of_kind(row, KIND_SIZE);
    if (size > i && !is_swapped && random_between(0, 1))
        t.ours.at[size].integer = t.theirs.at[size].integer = -1;
    run_quietly(&t);
    const int position = reported_position(row), theirs = position_for_peer(&t);
    /* A row-major call is numbered after its change to column-major, so only the peer knows the number. */
    if (position < 0 || (!is_swapped && position != i + !has_layout) || (theirs >= 0 && position != theirs))
        fail_trial(&t, "xerbla_ did not get the right number");
    if (info >= 0) {
        if (integer_at(t.ours.at[info].array, 0, false) != -position)
            fail_trial(&t, "info is not the negative position");
        memcpy(t.ours.at[info].array, t.before.at[info].array, sizeof(int));
    }
    if (!are_outputs_untouched(&good))
        fail_trial(&t, "a refused call wrote its output");
}

/* R is no flag to the reference, which would report it first. */
static bool conjugates_only(const row_call *c) {
    for (int i = 0; i < c->row->count; i++)
        if (kind_at(c->row, i) == KIND_OP && c->at[i].integer == OP_CONJUGATE)
            return true;
    return false;
}

static void each_bad_argument_is_refused(void **state) {
    const routine_row *row = *state;
    if (row->names & IS_FUNCTION) /* which refuses nothing; test_norms.c has its odd arguments */
        skip();
    restart_random(3);
    for (int round = 0; round < ROUNDS; round++) {
        const interface *through = &interfaces[is_named(row, &interfaces[CBLAS]) ? round % 2 : FORTRAN];
        trial t;
        do
            t = draw_trial(row, through, (size_range){1, 5, 0}, false);
        while (conjugates_only(&t.ours));
        for (int i = 0; i < row->count; i++) {
            const argument_kind kind = kind_at(row, i);
            if (kind == KIND_CBLAS_LAYOUT ? !through->is_fortran
                                          : is_flag(kind) || kind == KIND_SIZE || is_step(kind))
                check_refusal(t, i);
        }
    }
}

int main(void) {
    open_briskblas();
    open_peers();
    require_requested_isa();
    int failures = !first_row();
    for (const registered_row *r = first_row(); r; r = r->next) {
        void *row = (void *)r->row;
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(each_bad_argument_is_refused, row),
            cmocka_unit_test_prestate(results_agree, row),
            cmocka_unit_test_prestate(the_judge_catches_a_spoiled_result, row),
        };
        /* A routine without a judge has its results tested by a program of its own. */
        printf("%s\n", r->row->name);
        failures +=
            _cmocka_run_group_tests(r->row->name, tests, r->row->judge ? COUNT_OF(tests) : 1, NULL, NULL);
    }
    return failures > 0;
}
