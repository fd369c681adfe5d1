/* The routines of a triangle and vectors as plain loops, which need no room. They serve when memory has run
   out, and for a complex diagonal that is too large or small to invert. */
#include "kernel/generic/level2/half.h"

static char *address_of(const half_problem *p, ptrdiff_t i, ptrdiff_t j) {
    return p->a + i * ELEMENT_BYTES + j * p->across;
}

/* Element (i, j) of A, or with `transposes` of A'. */
static element entry(const half_problem *p, bool transposes, ptrdiff_t i, ptrdiff_t j) {
    return element_conjugate_if(p->conjugates_a,
                                element_at(transposes ? address_of(p, j, i) : address_of(p, i, j)));
}

static element x_at(const half_problem *p, ptrdiff_t i) { return element_at(p->x + i * p->x_step); }

/* Of row i beside the diagonal, with x. */
static element dot_beside(const half_problem *p, bool transposes, bool conjugates, ptrdiff_t i) {
    const bool is_before = p->is_lower != transposes;
    element sum = element_of(0, 0);
    for (ptrdiff_t j = is_before ? 0 : i + 1; j < (is_before ? i : p->n); j++)
        sum = element_multiply_add(element_conjugate_if(conjugates, entry(p, transposes, i, j)), x_at(p, j),
                                   sum);
    return sum;
}

COLD void KERNEL(symv_plainly)(const half_problem *p) {
    for (ptrdiff_t i = 0; i < p->n; i++) {
        const element beside = element_add(dot_beside(p, false, false, i), dot_beside(p, true, true, i)),
                      sum = element_add(beside, element_scale(x_at(p, i), real_at(address_of(p, i, i))));
        element_update(p->y + i * p->y_step, element_multiply(element_of_scalar(&p->alpha), sum),
                       element_of_scalar(&p->beta));
    }
}

COLD void KERNEL(trsv_plainly)(const half_problem *p) {
    for (ptrdiff_t done = 0; done < p->n; done++) {
        const ptrdiff_t i = p->is_lower != p->transposes ? done : p->n - 1 - done;
        const element rest = element_subtract(x_at(p, i), dot_beside(p, p->transposes, false, i));
        element_store(p->x + i * p->x_step,
                      p->has_unit_diagonal ? rest : element_divide(rest, entry(p, false, i, i)));
    }
}

/* Element (i, j) of alpha x conj(v)'. */
static element term(const half_problem *p, bool is_rank_two, ptrdiff_t i, ptrdiff_t j) {
    const element v = is_rank_two ? element_at(p->y + j * p->y_step) : x_at(p, j);
    return element_multiply(element_multiply(element_of_scalar(&p->alpha), x_at(p, i)), element_conjugate(v));
}

COLD void KERNEL(syr_plainly)(const half_problem *p, bool is_rank_two) {
    for (ptrdiff_t j = 0; j < p->n; j++) {
        for (ptrdiff_t i = p->is_lower ? j : 0; i < (p->is_lower ? p->n : j + 1); i++) {
            char *const out = address_of(p, i, j);
            element sum = term(p, is_rank_two, i, j);
            if (is_rank_two)
                sum = element_add(sum, element_conjugate(term(p, true, j, i)));
            element_store(out,
                          i == j ? element_of(real_at(out) + element_re(sum), 0)
                                 : element_add(element_at(out), element_conjugate_if(p->conjugates_a, sum)));
        }
    }
}
