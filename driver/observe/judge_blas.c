/* The judges of BLAS routines. */
#include "driver/observe/number.h"

bool brisk_is_zero(element_type type, const void *address) {
    /* By its bits, since comparing a signalling NaN would raise a flag in the program. */
    uint64_t parts[2] = {0, 0};
    memcpy(parts, address, (size_t)bytes_of(type));
    const scalar signs = is_single(type) ? (scalar){.s = {-0.0F, -0.0F}} : (scalar){.d = {-0.0, -0.0}};
    uint64_t sign_bits;
    memcpy(&sign_bits, &signs, sizeof sign_bits);
    return ((parts[0] | parts[1]) & ~sign_bits) == 0;
}

typedef struct {
    number alpha, beta;
    evidence a, b; /* with no columns and no rows, for a copy */
    int count;     /* 2 if the transpose is added too */
} product;

typedef struct {
    double size;
    bool are_finite;
    bool skips_non_finite; /* such an element meets the missing triangle */
} terms;

/* The value that element (i, j) had before the call, or its conjugate. False where a triangle has none. */
static bool find_element(const evidence *e, ptrdiff_t i, ptrdiff_t j, number *found) {
    const bool is_stored = i >= first_row_in(e->part, j) && i < end_row_in(e->part, j, e->before.rows);
    if (!is_stored && i != j && !(e->part & PART_MIRRORED))
        return false;
    *found = is_stored ? number_in(e->type, e->before, i, j)
             : i == j  ? (number){1, 0}
                       : number_in(e->type, e->before, j, i);
    if (i == j && e->part & PART_REAL_DIAGONAL)
        found->im = 0;
    return true;
}

static ptrdiff_t count_terms(const product *p) { return p->count * p->a.before.cols; }

static terms terms_of(const product *p, const evidence *c, ptrdiff_t i, ptrdiff_t j) {
    number old = {0, 0}, a, b;
    find_element(c, i, j, &old);
    const double alpha = size_of(p->alpha);
    terms t = {0, is_finite(old) && is_finite(p->alpha) && is_finite(p->beta), false};
    for (int turned = 0; turned < p->count; turned++) {
        for (ptrdiff_t l = 0; l < p->a.before.cols; l++) {
            const bool has_a = find_element(&p->a, turned ? j : i, l, &a),
                       has_b = find_element(&p->b, l, turned ? i : j, &b);
            if (has_a && has_b) {
                t.size += size_of(a) * size_of(b);
                t.are_finite &= is_finite(a) && is_finite(b);
            }
            t.skips_non_finite |= !has_a && has_b && !is_finite(b);
        }
    }
    /* A small alpha does not undo an overflow in the sum. */
    t.size =
        (is_huge(c->type, t.size) && alpha < 1 ? t.size : alpha * t.size) + size_of(p->beta) * size_of(old);
    return t;
}

/* NaN and infinity count as equal: which of them a sum gives can depend on its order. */
static bool element_agrees(const product *p, const evidence *c, ptrdiff_t i, ptrdiff_t j) {
    const number ours = number_in(c->type, c->ours, i, j), theirs = number_in(c->type, c->theirs, i, j);
    const double distance = size_of(minus(ours, theirs));
    if (!is_finite(ours) && !is_finite(theirs))
        return true;
    if (is_finite(theirs) && distance <= allowance(c->type, count_terms(p), size_of(theirs)))
        return true;
    const terms t = terms_of(p, c, i, j);
    /* An input that is not finite must show in our result. Some libraries skip it where it meets a zero. */
    if (!t.are_finite)
        return !is_finite(ours);
    /* Others multiply it by the zeros of the missing triangle. */
    if (t.skips_non_finite && !is_finite(theirs))
        return true;
    return is_huge(c->type, t.size) || distance <= allowance(c->type, count_terms(p), t.size);
}

static verdict judge_elements(const product *p, const evidence *c) {
    for (ptrdiff_t j = 0; j < c->ours.cols; j++)
        for (ptrdiff_t i = first_row_in(c->part, j); i < end_row_in(c->part, j, c->ours.rows); i++)
            if (!element_agrees(p, c, i, j))
                return differs_at(c, i, j);
    return (verdict){.kind = AGREES};
}

static verdict judge_products(int count, const void *alpha, evidence a, evidence b, const void *beta,
                              evidence c) {
    return judge_elements(
        &(product){number_at(c.type, alpha), beta ? number_at(c.type, beta) : (number){1, 0}, a, b, count},
        &c);
}

verdict brisk_judge_product(const void *alpha, evidence a, evidence b, const void *beta, evidence c) {
    return judge_products(1, alpha, a, b, beta, c);
}

verdict brisk_judge_two_products(const void *alpha, evidence a, evidence b, const void *beta, evidence c) {
    return judge_products(2, alpha, a, b, beta, c);
}

verdict brisk_judge_copy(evidence b) { return judge_elements(&(product){.alpha = {1, 0}}, &b); }

static bool is_column_finite(element_type type, matrix_view v, ptrdiff_t j) {
    for (ptrdiff_t i = 0; i < v.rows; i++)
        if (!is_finite(number_in(type, v, i, j)))
            return false;
    return true;
}

/* Solutions of an ill-conditioned system may lie far apart and both be right. So this compares what they make
   of each equation, in the order of solving, up to the first unknown that is not finite. Returns the first
   equation that differs, or -1. */
static ptrdiff_t first_unequal_equation(const evidence *t, const evidence *x, ptrdiff_t system) {
    const element_type type = t->type;
    const ptrdiff_t n = t->ours.rows, step = t->part & PART_LOWER ? 1 : -1, first = step > 0 ? 0 : n - 1;
    for (ptrdiff_t done = 0, i = first; done < n; done++, i += step) {
        number difference = {0, 0}, weight = {1, 0}, ours = {0, 0}, theirs = {0, 0};
        double size = 0, weights = 0;
        for (ptrdiff_t l = first; l != i + step; l += step) {
            ours = number_in(type, x->ours, l, system);
            theirs = number_in(type, x->theirs, l, system);
            weight =
                l == i && t->part & PART_WITHOUT_DIAGONAL ? (number){1, 0} : number_in(type, t->ours, i, l);
            difference = plus_product(difference, weight, minus(ours, theirs));
            size += size_of(weight) *
                    ((is_finite(ours) ? size_of(ours) : 0) + (is_finite(theirs) ? size_of(theirs) : 0));
            weights += size_of(weight);
        }
        if (!isfinite(size) || is_huge(type, size) || (!is_finite(ours) && !is_finite(theirs)))
            return -1;
        /* Some let a later infinity reach the earlier unknowns. */
        if (is_finite(ours) && !is_finite(theirs) && !is_column_finite(type, x->before, system))
            return -1;
        /* Libraries differ on 0 / 0, and some overflow in the reciprocal of a tiny diagonal. */
        if (!is_finite(ours) || !is_finite(theirs))
            return is_huge(type, (1 + size) / size_of(weight)) ? -1 : i;
        if (size_of(difference) > allowance(type, done, size) + weights * allowance(type, 0, 0))
            return i;
    }
    return -1;
}

verdict brisk_judge_triangular(evidence t, evidence x) {
    for (ptrdiff_t system = 0; system < x.ours.cols; system++) {
        const ptrdiff_t i = first_unequal_equation(&t, &x, system);
        if (i >= 0)
            return differs_at(&x, i, system);
    }
    return (verdict){.kind = AGREES};
}
