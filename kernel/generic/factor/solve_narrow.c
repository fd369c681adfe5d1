/* Solves with small factors, one right-hand side at a time. Each entry fills a vector of its own, since the
   time goes to the chain from one unknown to the next. A group of unknowns takes the terms of the earlier
   ones from memory, but for the last group's, which are still in registers. */
/* Built for: vectors of up to 16 bytes, in few registers. */
#include "kernel/generic/factor/pivots.h"

enum { GROUP = 4 };

/* An unknown, and what the imaginary part of a factor's entry multiplies. */
typedef struct {
    vec x, turned;
} unknown;

/* A triangle as a lower one. An upper one is walked from its far end, by negative steps. */
typedef struct {
    const char *first;
    ptrdiff_t down, across, size;
    char *x;
    ptrdiff_t step;
    unsigned factor;
} walk;

INLINE unknown unknown_of(vec x, vec conjugating) {
    return (unknown){x, IS_COMPLEX ? vec_times_i(vec_flip(x, vec_dup(conjugating, 1))) : x};
}

/* The product is rounded first, as in the reference. Then an unknown that is exactly 0 there is so here, and
   an estimate of the condition goes by its sign. */
INLINE vec less_term(vec sum, unknown u, const char *entry) {
    const vec product = u.x * real_at(entry);
    return sum - (IS_COMPLEX ? vec_fma_scalar(u.turned, real_at(entry + REAL_BYTES), product) : product);
}

static NOINLINE COLD vec divided_with_care(vec v, vec pivot) {
    const element quotient = element_divide(vec_element(v, 0), vec_element(pivot, 0));
    return vec_splat_element((const char *)&quotient);
}

/* A complex reciprocal does not wait for the chain. */
INLINE vec quotient_of(vec v, vec pivot) {
    if (!IS_COMPLEX)
        return v / pivot;
    const vec size = bounded_sizes(pivot);
    return LIKELY(has_normal_reciprocal(size)) ? vec_scale(v, vec_factor_by_lane(reciprocal_of(pivot, size)))
                                               : divided_with_care(v, pivot);
}

/* Rows beyond the last repeat it. */
INLINE void substitute(walk w) {
    const vec conjugating = conjugating_if(w.factor & FACTOR_CONJUGATED);
    unknown latest[GROUP] = {0};
    for (ptrdiff_t i = 0;; i += GROUP) {
        const char *rows[GROUP];
        vec sums[GROUP];
        UNROLL
        for (int r = 0; r < GROUP; r++) {
            const ptrdiff_t row = r == 0 ? i : smaller(i + r, w.size - 1);
            rows[r] = opaque(w.first + row * w.down);
            sums[r] = vec_splat_element(w.x + row * w.step);
        }
        ptrdiff_t at = 0;
        char *x = w.x;
        for (ptrdiff_t left = i - GROUP; left > 0; left--, at += w.across, x += w.step) {
            const unknown earlier = unknown_of(vec_splat_element(x), conjugating);
            UNROLL
            for (int r = 0; r < GROUP; r++)
                sums[r] = less_term(sums[r], earlier, rows[r] + at);
        }
        if (i > 0) {
            UNROLL
            for (int c = 0; c < GROUP; c++, at = opaque_offset(at + w.across), x += w.step) {
                UNROLL
                for (int r = 0; r < GROUP; r++)
                    sums[r] = less_term(sums[r], latest[c], rows[r] + at);
            }
        }
        UNROLL
        for (int c = 0; c < GROUP; c++, at = opaque_offset(at + w.across), x += w.step) {
            if (!(w.factor & FACTOR_UNIT))
                sums[c] = quotient_of(sums[c], vec_flip(vec_splat_element(rows[c] + at), conjugating));
            store_entry(x, sums[c]);
            if (i + c + 1 == w.size)
                return;
            latest[c] = unknown_of(sums[c], conjugating);
            UNROLL
            for (int r = c + 1; r < GROUP; r++)
                sums[r] = less_term(sums[r], latest[c], rows[r] + at);
        }
    }
}

INLINE void exchange_entries_of(const factored_matrix *f, char *x, ptrdiff_t first, ptrdiff_t direction) {
    const pivot_list pivots = f->pivots;
    for (ptrdiff_t k = first, left = f->n; left > 0; left--, k += direction)
        exchange_entries(x + k * ELEMENT_BYTES, x + pivot_at(pivots, k) * ELEMENT_BYTES);
}

void KERNEL(narrow_solve)(const factored_matrix *f, const matrix_view *b) {
    for (ptrdiff_t j = 0; j < b->cols && f->pivots.data && !exchanges_last(f); j++)
        exchange_entries_of(f, b->data + j * b->across, 0, 1);
    for (int is_upper = !f->lower; is_upper <= (f->upper != 0); is_upper++) {
        const triangle t = triangle_of_factor(ELEMENT_TYPE, f, is_upper);
        char *x = b->data + (is_upper ? t.size - 1 : 0) * ELEMENT_BYTES;
        for (ptrdiff_t left = b->cols; left > 0; left--, x += b->across)
            substitute((walk){opaque(t.first), t.down, t.across, t.size, x,
                              is_upper ? -ELEMENT_BYTES : ELEMENT_BYTES, is_upper ? f->upper : f->lower});
    }
    for (ptrdiff_t j = 0; j < b->cols && f->pivots.data && exchanges_last(f); j++)
        exchange_entries_of(f, b->data + j * b->across, f->n - 1, -1);
}
