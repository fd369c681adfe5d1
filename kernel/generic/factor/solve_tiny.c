/* Solves with the smallest factors, one right-hand side at a time and in registers. Each entry fills a vector
   of its own. */
/* Built for: vectors of up to 16 bytes. */
#include "kernel/generic/factor/pivots.h"

/* conj(T) x = b is T conj(x) = conj(b). */
INLINE void conjugate_all(bool conjugates, vec *x) {
    if (IS_COMPLEX && conjugates) {
        UNROLL
        for (int i = 0; i < LU_SMALL_ORDER; i++)
            x[i] = vec_conjugate(x[i]);
    }
}

INLINE vec divided_by(vec v, const char *entry) {
    const vec pivot = vec_splat_element(entry);
    divisor d;
    set_divisor(&d, pivot, bounded_sizes(pivot));
    return divided(v, &d);
}

/* Entry (i, j) of a factor is at a + i * down + j * across. */
typedef struct {
    ptrdiff_t down, across;
} steps;

INLINE steps steps_of(unsigned factor, ptrdiff_t across) {
    across = opaque_offset(across); /* or every address would be worked out before the loop, and spilled */
    return factor & FACTOR_TURNED ? (steps){across, ELEMENT_BYTES} : (steps){ELEMENT_BYTES, across};
}

INLINE void solve_forwards(vec *x, const factored_matrix *f) {
    const steps s = steps_of(f->lower, f->across);
    const char *row = f->a;
    UNROLL
    for (int i = 0; i < LU_SMALL_ORDER; i++, row += s.down) {
        if (i >= f->n)
            break;
        const char *entry = row;
        UNROLL
        for (int k = 0; k < i; k++, entry = opaque(entry + s.across))
            x[i] = less_multiple(x[i], x[k], entry);
        if (!(f->lower & FACTOR_UNIT))
            x[i] = divided_by(x[i], entry);
    }
}

INLINE void solve_backwards(vec *x, const factored_matrix *f) {
    const steps s = steps_of(f->upper, f->across);
    UNROLL
    for (int k = LU_SMALL_ORDER - 1; k >= 0; k--) {
        if (k >= f->n)
            continue;
        const char *entry = f->a + k * (s.down + s.across);
        if (!(f->upper & FACTOR_UNIT))
            x[k] = divided_by(x[k], entry);
        UNROLL
        for (int i = k - 1; i >= 0; i--)
            x[i] = less_multiple(x[i], x[k], entry = opaque(entry - s.down));
    }
}

void KERNEL(tiny_solve)(const factored_matrix *f, const matrix_view *b) {
    const ptrdiff_t n = f->n;
    row_order from = ROWS_IN_ORDER, to = ROWS_IN_ORDER;
    if (f->pivots.data) {
        for (ptrdiff_t k = 0; k < n; k++)
            from = with_places_exchanged(from, k, pivot_at(f->pivots, k) & 7);
        if (f->lower & FACTOR_TURNED)
            to = from, from = ROWS_IN_ORDER;
    }
    char *column = b->data;
    for (ptrdiff_t left = b->cols; left > 0; left--, column += b->across) {
        vec x[LU_SMALL_ORDER] = {0};
        from = (row_order)opaque_offset(from);
        to = (row_order)opaque_offset(to);
        UNROLL
        for (int i = 0; i < LU_SMALL_ORDER; i++) {
            if (i >= n)
                break;
            x[i] = vec_splat_element(column + row_at(from, i) * ELEMENT_BYTES);
        }
        conjugate_all(f->lower & FACTOR_CONJUGATED, x);
        if (f->lower)
            solve_forwards(x, f);
        conjugate_all((f->lower ^ f->upper) & FACTOR_CONJUGATED, x);
        if (f->upper)
            solve_backwards(x, f);
        conjugate_all(f->upper & FACTOR_CONJUGATED, x);
        UNROLL
        for (int i = 0; i < LU_SMALL_ORDER; i++) {
            if (i >= n)
                break;
            vec_store_lane(column + row_at(to, i) * ELEMENT_BYTES, x[i], 0);
        }
    }
}
