/* Many reflectors in turn. They pass over as many columns at a time as stay in L1. */
#include "kernel/generic/orthogonal/reflectors.h"

/* A real reflector has only two multiply-adds for each vector that it stores, so two of them go together.
   Their heads lie in one vector. */
enum { GROUP = 4, TOGETHER = IS_COMPLEX ? 1 : 2 };

INLINE ptrdiff_t columns_at_a_time(const padded *c) {
    enum { NEAR_BYTES = GEMM_NEAR_BYTES * 3 / 4 };
    if (LIKELY(c->step * c->cols <= GEMM_NEAR_BYTES))
        return c->cols;
    return larger(divide_down(NEAR_BYTES, c->step) & -GROUP, GROUP);
}

/* The reflectors of a padded copy, in the order in which they meet a matrix. */
typedef struct {
    reflectors q;
    bool is_adjoint;
} sequence;

INLINE element tau_of(const sequence *s, ptrdiff_t k) {
    return element_conjugate_if(s->is_adjoint, element_at(s->q.tau + k * s->q.tau_step));
}

INLINE char *reflector_of(const sequence *s, ptrdiff_t k) { return s->q.v.data + k * s->q.v.across; }

INLINE void reflect_once(const sequence *s, ptrdiff_t k, const padded *c, ptrdiff_t first, ptrdiff_t end) {
    if (first < end)
        KERNEL(reflect_columns)(reflector_of(s, k), k, tau_of(s, k), (padded[]){columns_of(c, first, end)});
}

/* The totals of a group's sums, each in all lanes, times `by`. */
INLINE void spread_totals(vec sums[GROUP], vec by) {
    enum { AT_ONCE = GROUP < (int)LANES ? GROUP : LANES };
    UNROLL
    for (int j = 0; j < GROUP; j += AT_ONCE) {
        const vec totals = vec_fold(sums + j, AT_ONCE) * by;
        UNROLL
        for (int l = 0; l < AT_ONCE; l++)
            sums[j + l] = vec_splat_lane(totals, l);
    }
}

/* Real reflectors j and then k, on whole groups. The second meets C + v x, whose product with it follows from
   that of the two reflectors. */
static void reflect_twice(const sequence *s, ptrdiff_t j, ptrdiff_t k, const padded *c) {
    const ptrdiff_t head = head_of(k), bytes = whole_vectors(c->rows) - head, step = c->step;
    const char *const v = reflector_of(s, j) + head, *const w = reflector_of(s, k) + head;
    const vec v_head = head_of_reflector(v - head, j), w_head = head_of_reflector(w - head, k);
    const vec of_v = vec_splat(-element_re(tau_of(s, j))), of_w = vec_splat(-element_re(tau_of(s, k)));
    for (char *group = c->data + head, *const end = group + c->cols * step; group < end;
         group += GROUP * step) {
        vec x[GROUP], y[GROUP], mutual = v_head * w_head;
        UNROLL
        for (int l = 0; l < GROUP; l++) {
            x[l] = v_head * vec_load(group + l * step);
            y[l] = w_head * vec_load(group + l * step);
        }
        for (ptrdiff_t at = VECTOR_BYTES; at < bytes; at += VECTOR_BYTES) {
            const vec v_rows = in_register(vec_load(v + at)), w_rows = in_register(vec_load(w + at));
            mutual = vec_fma(v_rows, w_rows, mutual);
            UNROLL
            for (int l = 0; l < GROUP; l++) {
                const vec entries = in_register(vec_load(group + l * step + at));
                x[l] = vec_fma(v_rows, entries, x[l]);
                y[l] = vec_fma(w_rows, entries, y[l]);
                keep_until_here(entries);
            }
        }
        mutual = vec_fold(&mutual, 1) * of_w;
        spread_totals(x, of_v);
        spread_totals(y, of_w);
        UNROLL
        for (int l = 0; l < GROUP; l++)
            y[l] = vec_fma(mutual, x[l], y[l]);
        vec v_rows = v_head, w_rows = w_head;
        for (ptrdiff_t at = 0;;) {
            UNROLL
            for (int l = 0; l < GROUP; l++) {
                char *const entries = group + l * step + at;
                vec_store(entries, vec_fma(w_rows, y[l], vec_fma(v_rows, x[l], vec_load(entries))));
            }
            if ((at += VECTOR_BYTES) >= bytes)
                break;
            v_rows = in_register(vec_load(v + at));
            w_rows = in_register(vec_load(w + at));
        }
    }
}

/* The reflectors from `least`, which is even, up to `bound`, on the columns from `first` up to `end`. */
static void reflect_in_turn(const sequence *s, ptrdiff_t least, ptrdiff_t bound, const padded *c,
                            ptrdiff_t first, ptrdiff_t end) {
    const ptrdiff_t groups = end - ((end - first) & -GROUP), onward = s->is_adjoint ? 1 : -1;
    for (ptrdiff_t k = s->is_adjoint ? least : bound - 1; k >= least && k < bound; k += onward) {
        const bool is_pair = TOGETHER == 2 && groups < end && (k ^ 1) == k + onward && k + onward < bound &&
                             !(element_is_zero(tau_of(s, k)) && element_is_zero(tau_of(s, k + onward)));
        if (is_pair) {
            reflect_twice(s, k, k + onward, (padded[]){columns_of(c, groups, end)});
            reflect_once(s, k, c, first, groups);
            k += onward;
        }
        reflect_once(s, k, c, first, is_pair ? groups : end);
    }
}

/* Whether reflectors k and k + 1, of `count`, go together up to column `end`. */
INLINE bool go_together(ptrdiff_t k, ptrdiff_t count, ptrdiff_t end) {
    return TOGETHER == 2 && !(k & 1) && k + 1 < count && k + 2 + GROUP <= end;
}

/* Reflector k's turn on the columns after its own, up to `end`. Of two that go together, the earlier takes
   only the later one's column alone. */
INLINE void reflect_later_columns(const sequence *s, ptrdiff_t k, ptrdiff_t count, const padded *a,
                                  ptrdiff_t end) {
    if (go_together(k - 1, count, end))
        reflect_in_turn(s, k - 1, k + 1, a, k + 1, end);
    else
        reflect_once(s, k, a, k + 1, go_together(k, count, end) ? k + 2 : end);
}

void KERNEL(factor_padded)(const padded *a, char *taus) {
    const ptrdiff_t count = smaller(a->rows, a->cols);
    const sequence s = {{view_of(a), taus, ELEMENT_BYTES}, true};
    for (ptrdiff_t first = 0, width = columns_at_a_time(a); first < a->cols; first += width) {
        const ptrdiff_t end = smaller(first + width, a->cols);
        if (first > 0)
            reflect_in_turn(&s, 0, smaller(first, count), a, first, end);
        for (ptrdiff_t k = first; k < smaller(end, count); k++) {
            element_store(taus + k * ELEMENT_BYTES, KERNEL(make_reflector)(column_of(a, k), k, a->rows));
            reflect_later_columns(&s, k, count, a, end);
        }
    }
}

/* Reflector k becomes its own column k. */
INLINE void expand_column(char *column, ptrdiff_t k, ptrdiff_t rows, element tau) {
    char *x = column + head_of(k);
    const vec_factor by = factor_of(element_negate(tau));
    clear_vectors(column, 0, head_of(k));
    vec_store(x, vec_scale_add(head_of_reflector(column, k), by, unit_at(k)));
    for (x += VECTOR_BYTES; x < column + rows * ELEMENT_BYTES; x += VECTOR_BYTES)
        vec_store(x, vec_scale_add(vec_load(x), by, vec_zero()));
}

void KERNEL(expand_padded)(const padded *a, ptrdiff_t count, char *taus) {
    const sequence s = {{view_of(a), taus, ELEMENT_BYTES}, false};
    const ptrdiff_t width = columns_at_a_time(a);
    for (ptrdiff_t j = count; j < a->cols; j++)
        set_unit_column(column_of(a, j), a->rows, j);
    for (ptrdiff_t end = a->cols, first; end > 0; end = first) {
        first = end <= width ? 0 : round_up(end, width) - width;
        for (ptrdiff_t k = smaller(end, count) - 1; k >= first; k--) {
            reflect_later_columns(&s, k, count, a, end);
            expand_column(column_of(a, k), k, a->rows, tau_of(&s, k));
        }
        if (first > 0)
            reflect_in_turn(&s, 0, smaller(first, count), a, first, end);
    }
}

void KERNEL(apply_padded)(const reflectors *q, bool is_adjoint, const padded *c) {
    for (ptrdiff_t first = 0, width = columns_at_a_time(c); first < c->cols; first += width)
        reflect_in_turn(&(sequence){*q, is_adjoint}, 0, q->v.cols, c, first, smaller(first + width, c->cols));
}
