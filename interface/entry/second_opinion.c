#include "interface/entry/second_opinion.h"

#include "driver/observe/nesting.h"
#include "kernel/kernel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static ptrdiff_t bytes_of_copy(const operand *x) {
    const ptrdiff_t most = PTRDIFF_MAX / 4 / MOST_ARGUMENTS;
    return round_up(smaller(capped_product(capped_product(x->view.rows, x->view.cols), x->bytes), most),
                    CACHE_LINE);
}

/* A copy without gaps, in the zeroed memory at *room. */
static matrix_view copy_of(const operand *x, bool is_read, char **room) {
    const matrix_view from = x->view, to = {*room, from.rows, from.cols, x->bytes, from.rows * x->bytes};
    for (ptrdiff_t j = 0; is_read && j < from.cols; j++)
        for (ptrdiff_t i = first_row_in(x->part, j); i < end_row_in(x->part, j, from.rows); i++)
            memcpy(address_in(to, i, j), address_in(from, i, j), (size_t)x->bytes);
    *room += bytes_of_copy(x);
    return to;
}

bool brisk_prepare_opinion(second_opinion *o, const routine_row *row, const arrival *in,
                           const call_site *site) {
    operand operands[MOST_ARGUMENTS] = {0};
    if (!row->judge || row->describe(in, operands) != ARGUMENTS_OK)
        return false;
    ptrdiff_t bytes = 0;
    bool are_outputs_read = true; /* if not they may hold NaNs, which some libraries fail to ignore */
    for (int i = 0; i < row->count; i++) {
        const argument_kind kind = row->arguments[i].kind;
        if (kind == KIND_WORK_SIZE && operands[row->arguments[i].array].view.rows == 0)
            return false; /* a query */
        if (is_beta(kind))
            are_outputs_read = !brisk_is_zero(type_of_argument(kind, row->type), operands[i].view.data);
        bytes += is_written(kind) ? 2 * bytes_of_copy(&operands[i]) : 0;
    }
    const int saved_errno = errno;
    o->row = row;
    o->in = in;
    o->function = bytes > 0 ? brisk_counterpart(site->symbol, site->caller, true).function : NULL;
    char *room = o->copies = o->function ? calloc(1, (size_t)bytes) : NULL;
    errno = saved_errno;
    for (int i = 0; room && i < row->count; i++) {
        const operand *x = &operands[i];
        const bool is_read = is_updated(row->arguments[i].kind) && are_outputs_read;
        o->all[i] = (evidence){type_of_argument(row->arguments[i].kind, row->type), x->part, x->view, x->view,
                               x->view};
        if (is_written(row->arguments[i].kind)) {
            o->all[i].before = copy_of(x, is_read, &room);
            o->all[i].theirs = copy_of(x, is_read, &room);
        }
    }
    return room;
}

static void run_on_copies(const second_opinion *o) {
    const routine_row *row = o->row;
    argument given[MOST_ARGUMENTS];
    union {
        int narrow;
        int64_t wide;
    } steps[MOST_ARGUMENTS];
    for (int i = 0; i < row->count; i++) {
        const argument_facts *facts = &row->arguments[i];
        given[i] = o->in->given[i];
        if (is_written(facts->kind))
            given[i].pointer = o->all[i].theirs.data;
        if (is_step(facts->kind) && is_written(row->arguments[facts->array].kind)) {
            const ptrdiff_t step =
                facts->kind == KIND_INCREMENT ? 1 : larger(o->all[facts->array].theirs.rows, 1);
            set_integer(&steps[i], step, o->in->is_wide);
            given[i] = o->in->is_fortran ? (argument){.pointer = &steps[i]} : (argument){.word = step};
        }
    }
    const nesting outer = brisk_nesting(nesting_here(false));
    brisk_set_nesting(nesting_here(true));
    (o->in->is_fortran ? row->invoke_fortran : row->invoke_cblas)(o->function, given);
    brisk_set_nesting(outer);
}

verdict brisk_ask_opinion(second_opinion *o, bool is_wanted) {
    const int saved_errno = errno;
    verdict finding = {.kind = UNCHECKED};
    if (is_wanted) {
        const unsigned flags = brisk_float_flags();
        const uint64_t modes = brisk_float_modes();
        brisk_set_float_modes(modes); /* turns traps off */
        run_on_copies(o);
        finding = o->row->judge(o->in, o->all);
        brisk_restore_float_state(modes, flags);
    }
    free(o->copies);
    errno = saved_errno;
    return finding;
}
