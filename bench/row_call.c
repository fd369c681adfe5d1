#include "bench/row_call.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static registered_row *rows;

static bool comes_before(const routine_row *x, const routine_row *y) {
    const int order = strcmp(x->name + 1, y->name + 1);
    return order ? order < 0 : x->type < y->type;
}

/* Sorted, so that a seed draws the same calls in whatever order the constructors run. */
void brisk_register_row(registered_row *new_row) {
    registered_row **place = &rows;
    while (*place && comes_before((*place)->row, new_row->row))
        place = &(*place)->next;
    new_row->next = *place;
    *place = new_row;
}

const registered_row *first_row(void) { return rows; }

int index_of_kind(const routine_row *row, argument_kind kind) {
    for (int i = 0; i < row->count; i++)
        if (kind_at(row, i) == kind)
            return i;
    return -1;
}

static argument pass(row_call *c, int i) {
    const argument_kind kind = kind_at(c->row, i);
    const ptrdiff_t integer = c->at[i].integer;
    if (is_array(kind))
        return (argument){.pointer = c->at[i].array};
    if (is_scalar(kind)) {
        const element_type type = type_of_argument(kind, c->row->type);
        if (c->is_fortran || type >= TYPE_C)
            return (argument){.pointer = &c->at[i].factor};
        return type == TYPE_S ? (argument){.s = c->at[i].factor.s[0]} : (argument){.d = c->at[i].factor.d[0]};
    }
    if (!c->is_fortran)
        return (argument){.word = integer + (is_flag(kind) ? spelling_of(kind).first : 0)};
    /* What follows a letter or a narrow integer must not count. */
    memset(&c->stored[i], 0x55, sizeof c->stored[i]);
    if (is_flag(kind)) {
        const char letter = letter_of_flag(kind, integer);
        memset(&c->stored[i], c->has_small_letters ? tolower(letter) : letter, 1);
    } else if (c->is_wide) {
        c->stored[i] = integer;
    } else {
        memcpy(&c->stored[i], &(int){(int)integer}, sizeof(int));
    }
    return (argument){.pointer = &c->stored[i]};
}

arrival arrival_of(row_call *c) {
    for (int i = 0; i < c->row->count; i++)
        c->given[i] = pass(c, i);
    return (arrival){c->given, c->is_fortran, c->is_wide};
}

int first_fault(row_call c) {
    const arrival in = arrival_of(&c);
    return c.row->describe(&in, (operand[MOST_ARGUMENTS]){0});
}

/* In a row-major call two inputs may change places, so this marks the array and looks where it went. */
operand array_at(row_call c, int i) {
    char mark, *const array = c.at[i].array;
    for (int j = 0; j < c.row->count; j++) {
        c.at[j].array = j == i ? &mark : NULL;
        if (kind_at(c.row, j) == KIND_INCREMENT)
            c.at[j].integer = labs(c.at[j].integer);
    }
    const arrival in = arrival_of(&c);
    operand operands[MOST_ARGUMENTS] = {0};
    c.row->describe(&in, operands);
    for (int j = 0; j < c.row->count; j++)
        if (operands[j].view.data == &mark)
            i = j;
    operands[i].view.data = array;
    return operands[i];
}

ptrdiff_t least_step(row_call c, int i) {
    if (kind_at(c.row, i) == KIND_INCREMENT)
        return 1;
    if (kind_at(c.row, i) == KIND_WORK_SIZE) {
        ptrdiff_t too_few = 0;
        for (ptrdiff_t more = (ptrdiff_t)1 << 30; more > 0; more /= 2) {
            c.at[i].integer = too_few + more;
            too_few += first_fault(c) == i + 1 ? more : 0;
        }
        return too_few + 1;
    }
    const matrix_view v = array_at(c, c.row->arguments[i].array).view;
    if (kind_at(c.row, i) != KIND_NEW_LEADING)
        return larger(v.rows, 1);
    /* The array may have been transposed by then. */
    c.at[i].integer = larger(smaller(v.rows, v.cols), 1);
    return first_fault(c) == ARGUMENTS_OK ? c.at[i].integer : larger(v.rows, v.cols);
}

ptrdiff_t span_of(operand x) {
    const matrix_view v = x.view;
    return v.rows > 0 && v.cols > 0 ? (v.rows - 1) * v.down + (v.cols - 1) * v.across + x.bytes : 0;
}

void store_number(element_type type, void *address, double re, double im) {
    const scalar x =
        type == TYPE_S || type == TYPE_C ? (scalar){.s = {(float)re, (float)im}} : (scalar){.d = {re, im}};
    memcpy(address, &x, (size_t)bytes_of(type));
}
