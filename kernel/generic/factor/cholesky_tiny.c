/* The smallest Cholesky factors, in registers. Each entry fills a vector of its own. Row i of L needs only
   the rows above, so one unrolled loop serves every order. An upper triangle is read as its transpose. */
/* Built for: vectors of up to 16 bytes, in few registers. */
#include "kernel/generic/factor/cholesky.h"

/* The sum less x times the conjugate of y. */
INLINE vec less_product(vec sum, vec x, vec y) {
    return vec_scale_add(x, vec_factor_by_lane(-vec_conjugate(y)), sum);
}

ptrdiff_t KERNEL(tiny_cholesky)(const cholesky_problem *p) {
    const ptrdiff_t down = p->is_lower ? ELEMENT_BYTES : p->a.across,
                    across = p->is_lower ? p->a.across : ELEMENT_BYTES;
    vec l[TINY_ORDER][TINY_ORDER] = {0}, roots[TINY_ORDER] = {0};
    ptrdiff_t n = p->a.rows, info = 0;
    const char *row = p->a.data;
    UNROLL
    for (int i = 0; i < TINY_ORDER; i++, row += down) {
        if (i >= n)
            break;
        const real entry = real_at(row + i * across), doubtful = doubtful_size(p, entry);
        vec pivot = vec_splat(entry);
        UNROLL
        for (int j = 0; j < i; j++) {
            vec x = vec_splat_element(row + j * across);
            UNROLL
            for (int k = 0; k < j; k++)
                x = less_product(x, l[i][k], l[j][k]);
            x = l[i][j] = x / roots[j];
            pivot = IS_COMPLEX ? pivot - (x * x + vec_swap_pairs(x * x)) : vec_fma(-x, x, pivot);
        }
        if (LIKELY(pivot[0] > doubtful)) {
            roots[i] = hidden(vec_sqrt(pivot));
            continue;
        }
        roots[i] = pivot;
        n = info = verdict_on(p, i, pivot[0], doubtful);
    }
    char *out = (char *)opaque(p->a.data);
    UNROLL
    for (int i = 0; i < TINY_ORDER; i++, out += down) {
        if (i >= n)
            break;
        UNROLL
        for (int j = 0; j < i; j++)
            store_entry(out + j * across, l[i][j]);
        element_store(out + i * across, element_of(roots[i][0], 0));
    }
    if (p->b.cols > 0 && info == 0) {
        const factored_matrix f = cholesky_factors(p->a, p->is_lower);
        KERNEL(solve)(&f, &p->b);
    }
    return info;
}
