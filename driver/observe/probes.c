#include "driver/observe/probes.h"

#include <stdlib.h>

number brisk_entry(const matrix *a, ptrdiff_t i, ptrdiff_t j) {
    const bool is_outside = a->part & (i < j ? PART_LOWER : i > j ? PART_UPPER : 0);
    if (is_outside && !(a->part & PART_MIRRORED))
        return (number){0, 0};
    number x = number_in(a->type, a->view, is_outside ? j : i, is_outside ? i : j);
    x.im = i == j && a->part & PART_REAL_DIAGONAL ? 0 : x.im;
    return is_outside != a->is_conjugated ? conjugate_of(x) : x;
}

static double square_of(number x) { return x.re * x.re + x.im * x.im; }

double brisk_norm(const matrix *a) {
    double sum = 0;
    for (ptrdiff_t j = 0; j < a->view.cols; j++)
        for (ptrdiff_t i = 0; i < a->view.rows; i++)
            sum += square_of(brisk_entry(a, i, j));
    return __builtin_sqrt(sum);
}

static verdict first_difference(const evidence *e) {
    for (ptrdiff_t j = 0; j < e->ours.cols; j++)
        for (ptrdiff_t i = first_row_in(e->part, j); i < end_row_in(e->part, j, e->ours.rows); i++)
            if (size_of(minus(number_in(e->type, e->ours, i, j), number_in(e->type, e->theirs, i, j))) != 0)
                return differs_at(e, i, j);
    return (verdict){.kind = DIFFERS};
}

verdict brisk_judge_both(identity_check *holds, const void *context, ptrdiff_t length, const evidence *shown,
                         const evidence *info) {
    const ptrdiff_t ours = integer_in(info->ours, 0), theirs = integer_in(info->theirs, 0);
    if (ours != 0)
        return (verdict){ours == theirs ? AGREES : DIFFERS, (double)ours, (double)theirs};
    number *const memory = calloc(3 * (size_t)length + 1, sizeof *memory);
    if (!memory)
        return (verdict){.kind = UNCHECKED};
    probe p = {memory, memory + length, memory + 2 * length};
    const bool is_right = holds(context, OURS, &p) && (theirs != 0 || holds(context, THEIRS, &p));
    free(memory);
    return is_right ? (verdict){.kind = AGREES} : first_difference(shown);
}

void brisk_start_probe(probe *p, ptrdiff_t length) {
    uint64_t key = 1;
    for (ptrdiff_t i = 0; i < length; i++) {
        key = mix_into_key(key, key >> 29);
        p->x[i] = (number){(key >> 63 ? -1 : 1) * (0.75 + (double)(key >> 40 & 1023) / 2048), 0};
    }
}

void brisk_load_probe(probe *p, const matrix *column) {
    for (ptrdiff_t i = 0; i < column->view.rows; i++)
        p->x[i] = brisk_entry(column, i, 0);
}

static void take_spare(probe *p) { *p = (probe){p->spare, p->x, p->kept}; }

void brisk_keep_probe(probe *p) { *p = (probe){p->kept, p->spare, p->x}; }

void brisk_multiply_probe(probe *p, const matrix *a) {
    memset(p->spare, 0, (size_t)a->view.rows * sizeof(number));
    for (ptrdiff_t j = 0; j < a->view.cols; j++)
        for (ptrdiff_t i = 0; i < a->view.rows; i++)
            p->spare[i] = plus_product(p->spare[i], brisk_entry(a, i, j), p->x[j]);
    take_spare(p);
}

void brisk_multiply_by_diagonals(probe *p, const matrix *d, const matrix *e, unsigned sides) {
    const ptrdiff_t n = d->view.rows;
    for (ptrdiff_t i = 0; i < n; i++) {
        number sum = plus_product((number){0, 0}, brisk_entry(d, i, 0), p->x[i]);
        if (sides & PART_UPPER && i < n - 1)
            sum = plus_product(sum, brisk_entry(e, i, 0), p->x[i + 1]);
        if (sides & PART_LOWER && i > 0)
            sum = plus_product(sum, brisk_entry(e, i - 1, 0), p->x[i - 1]);
        p->spare[i] = sum;
    }
    take_spare(p);
}

void brisk_reflect_probe(probe *p, ptrdiff_t first, const matrix *v, const matrix *tau, bool is_adjoint) {
    number *const x = p->x + first;
    for (ptrdiff_t done = 0; done < v->view.cols; done++) {
        const ptrdiff_t k = is_adjoint ? done : v->view.cols - 1 - done;
        const number factor = is_adjoint ? conjugate_of(brisk_entry(tau, k, 0)) : brisk_entry(tau, k, 0);
        number dot = x[k];
        for (ptrdiff_t i = k + 1; i < v->view.rows; i++)
            dot = plus_product(dot, conjugate_of(brisk_entry(v, i, k)), x[i]);
        const number change = plus_product((number){0, 0}, (number){-factor.re, -factor.im}, dot);
        for (ptrdiff_t i = k; i < v->view.rows; i++)
            x[i] = plus_product(x[i], i == k ? (number){1, 0} : brisk_entry(v, i, k), change);
    }
}

double brisk_probe_length(const probe *p, ptrdiff_t length) {
    double sum = 0;
    for (ptrdiff_t i = 0; i < length; i++)
        sum += square_of(p->x[i]);
    return __builtin_sqrt(sum);
}

/* An input that is not finite leaves nothing to hold an answer to. */
bool brisk_is_as_kept(const probe *p, ptrdiff_t length, element_type type, ptrdiff_t terms, double size) {
    double sum = 0;
    for (ptrdiff_t i = 0; i < length; i++)
        sum += square_of(minus(p->x[i], p->kept[i]));
    return !isfinite(size * size) || __builtin_sqrt(sum) <= allowance(type, terms, size);
}
