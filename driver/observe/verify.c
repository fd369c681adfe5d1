#include "driver/observe/verify.h"

#include "driver/provider/caller.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    double re, im;
} number;

static bool is_single(element_type type) { return type == TYPE_S || type == TYPE_C; }

static number number_at(element_type type, const void *address) {
    scalar x = {.d = {0, 0}};
    memcpy(&x, address, (size_t)bytes_of(type));
    return is_single(type) ? (number){x.s[0], x.s[1]} : (number){x.d[0], x.d[1]};
}

static double size_of(number x) { return __builtin_fabs(x.re) + __builtin_fabs(x.im); }
static double size_at(element_type type, const void *address) { return size_of(number_at(type, address)); }
static bool is_finite(number x) { return isfinite(x.re) && isfinite(x.im); }

/* The rows of column j that belong to the output. */
static ptrdiff_t first_row(const output_matrix *o, ptrdiff_t j) { return o->kind == LOWER_PRODUCT ? j : 0; }
static ptrdiff_t end_row(const output_matrix *o, ptrdiff_t j) {
    return o->kind == UPPER_PRODUCT ? j + 1 : o->rows;
}

void brisk_begin_verifying(verification *v, const forwarding *forward, element_type type,
                           output_matrix output) {
    const blas_library *library = brisk_fallback_for(forward, true);
    const ptrdiff_t element = bytes_of(type), count = capped_product(output.rows, output.cols);
    const int saved_errno = errno;
    v->function = library ? library->routines[forward->routine] : NULL;
    v->copy = v->function ? calloc((size_t)count, 2 * (size_t)element) : NULL;
    errno = saved_errno;
    v->type = type;
    v->output = output;
    v->ld.wide = output.rows;
    v->ld.narrow = (int)output.rows;
    /* An output that the call does not read may hold NaNs, which some libraries fail to ignore. */
    const bool is_read =
        output.kind != MOVED && (output.kind >= SOLVED_COLUMNS || size_at(type, &v->product.terms.beta) != 0);
    for (ptrdiff_t j = 0; v->copy && is_read && j < output.cols; j++) {
        const ptrdiff_t first = first_row(&output, j);
        for (ptrdiff_t at = j * output.rows + first; at < 2 * count; at += count)
            memcpy(v->copy + at * element, output.data + j * output.across + first * element,
                   (size_t)((end_row(&output, j) - first) * element));
    }
}

void brisk_before_second_opinion(verification *v, forwarding *forward) {
    forward->function = v->function;
    v->float_flags = brisk_float_flags();
    v->float_modes = brisk_float_modes();
    brisk_set_float_modes(v->float_modes);
}

typedef struct {
    number ours, theirs, old;
} element_pair;

static element_pair pair_at(const verification *v, ptrdiff_t i, ptrdiff_t j) {
    const output_matrix *o = &v->output;
    const ptrdiff_t element = bytes_of(v->type);
    const char *const theirs = v->copy + (j * o->rows + i) * element;
    return (element_pair){number_at(v->type, o->data + j * o->across + i * element),
                          number_at(v->type, theirs),
                          number_at(v->type, theirs + o->rows * o->cols * element)};
}

static double distance_of(element_pair e) {
    return size_of((number){e.ours.re - e.theirs.re, e.ours.im - e.theirs.im});
}

/* How far apart two correct sums of so many terms may lie, if the terms' sizes add up to `size`. Each term
   may also be lost to underflow. */
static double allowance(element_type type, ptrdiff_t terms, double size) {
    return 4 * (double)(terms + 4) *
           (is_single(type) ? FLT_EPSILON * size + FLT_MIN : DBL_EPSILON * size + DBL_MIN);
}

/* Then the order of the sums decides whether they overflow. */
static bool is_huge(element_type type, double size) {
    return size >= (is_single(type) ? FLT_MAX : DBL_MAX) / 4;
}

static double size_of_terms(const verification *v, ptrdiff_t i, ptrdiff_t j, number old) {
    const gemm_problem *p = &v->product;
    const gemm_terms *t = &p->terms;
    const double alpha = size_at(v->type, &t->alpha);
    double sum = 0;
    for (ptrdiff_t l = 0; l < t->k; l++)
        sum += size_at(v->type, p->a + i * t->a_down + l * t->a_across) *
               size_at(v->type, p->b + l * t->b_down + j * t->b_across);
    return (is_huge(v->type, sum) && alpha < 1 ? sum : alpha * sum) +
           size_at(v->type, &t->beta) * size_of(old);
}

static bool has_infinite_input(const verification *v, ptrdiff_t i, ptrdiff_t j, number old) {
    const gemm_problem *p = &v->product;
    const gemm_terms *t = &p->terms;
    bool are_finite =
        is_finite(old) && is_finite(number_at(v->type, &t->alpha)) && is_finite(number_at(v->type, &t->beta));
    for (ptrdiff_t l = 0; l < t->k && are_finite; l++)
        are_finite = is_finite(number_at(v->type, p->a + i * t->a_down + l * t->a_across)) &&
                     is_finite(number_at(v->type, p->b + l * t->b_down + j * t->b_across));
    return !are_finite;
}

/* NaN and infinity count as equal: which of them a sum gives can depend on its order. */
static bool element_agrees(const verification *v, ptrdiff_t i, ptrdiff_t j) {
    const element_pair e = pair_at(v, i, j);
    const ptrdiff_t terms = v->output.kind == MOVED ? 0 : v->product.terms.k;
    if (!is_finite(e.ours) && !is_finite(e.theirs))
        return true;
    if (is_finite(e.theirs) && distance_of(e) <= allowance(v->type, terms, size_of(e.theirs)))
        return true;
    const double size = v->output.kind == MOVED ? 0 : size_of_terms(v, i, j, e.old);
    /* An input that is not finite must show in our result. Some libraries skip it where it meets a zero. */
    if (v->output.kind != MOVED && has_infinite_input(v, i, j, e.old))
        return !is_finite(e.ours);
    return is_huge(v->type, size) || distance_of(e) <= allowance(v->type, terms, size);
}

static element_pair unknown_at(const verification *v, ptrdiff_t system, ptrdiff_t unknown) {
    const ptrdiff_t at = v->systems.step < 0 ? v->systems.t.size - 1 - unknown : unknown;
    return v->output.kind == SOLVED_ROWS ? pair_at(v, system, at) : pair_at(v, at, system);
}

/* Solutions of an ill-conditioned system may lie far apart and both be right. So this compares what they make
   of each equation, up to the first unknown that is not finite. Returns the first equation that differs, or
   -1. */
static ptrdiff_t first_unequal_equation(const verification *v, ptrdiff_t system) {
    const triangle *t = &v->systems.t;
    for (ptrdiff_t i = 0; i < t->size; i++) {
        double difference = 0, size = 0, weights = 0, diagonal = 1;
        for (ptrdiff_t l = 0; l <= i; l++) {
            const element_pair e = unknown_at(v, system, l);
            const double weight = l == i && t->has_unit_diagonal
                                      ? 1
                                      : number_at(v->type, t->first + i * t->down + l * t->across).re;
            difference += weight * (e.ours.re - e.theirs.re);
            size += __builtin_fabs(weight) * ((is_finite(e.ours) ? size_of(e.ours) : 0) +
                                              (is_finite(e.theirs) ? size_of(e.theirs) : 0));
            diagonal = weight;
            weights += __builtin_fabs(weight);
        }
        const element_pair last = unknown_at(v, system, i);
        if (!isfinite(size) || is_huge(v->type, size) || (!is_finite(last.ours) && !is_finite(last.theirs)))
            return -1;
        /* Libraries differ on 0 / 0, and some overflow in the reciprocal of a tiny diagonal. */
        if (!is_finite(last.ours) || !is_finite(last.theirs))
            return is_huge(v->type, (1 + size) / __builtin_fabs(diagonal)) ? -1 : i;
        if (__builtin_fabs(difference) > allowance(v->type, i, size) + weights * allowance(v->type, 0, 0))
            return i;
    }
    return -1;
}

static verdict differs_at(element_pair e) { return (verdict){DIFFERS, e.ours.re, e.theirs.re}; }

static verdict compare(const verification *v) {
    const output_matrix *o = &v->output;
    if (o->kind == SOLVED_COLUMNS || o->kind == SOLVED_ROWS) {
        for (ptrdiff_t system = 0, i; system < v->systems.systems; system++)
            if ((i = first_unequal_equation(v, system)) >= 0)
                return differs_at(unknown_at(v, system, i));
        return (verdict){.kind = AGREES};
    }
    for (ptrdiff_t j = 0; j < o->cols; j++)
        for (ptrdiff_t i = first_row(o, j); i < end_row(o, j); i++)
            if (!element_agrees(v, i, j))
                return differs_at(pair_at(v, i, j));
    return (verdict){.kind = AGREES};
}

verdict brisk_end_verifying(verification *v, bool has_run) {
    const verdict result = has_run ? compare(v) : (verdict){.kind = UNCHECKED};
    if (has_run)
        brisk_restore_float_state(v->float_modes, v->float_flags);
    free(v->copy);
    return result;
}
