/* Matrix-vector products whose rows are contiguous and short, as in a list of points. A dot product would
   leave most lanes idle, so a vector's worth of rows is turned in registers, and the lanes are rows. */
/* Built for: real types. */
#include "kernel/generic/gemm/turn.h"
#include "kernel/generic/level2/gemv_tiles.h"

/* The last block of a row moves back to end with it, and brings only its new terms. */
INLINE vec products_of_rows(int depth, const char *a, ptrdiff_t down, const vec *factors) {
    vec sum = vec_zero(), v[BLOCK_ELEMENTS];
    UNROLL
    for (int l = 0; l < depth; l++) {
        const ptrdiff_t first = larger(0, smaller(l - l % BLOCK_ELEMENTS, depth - BLOCK_ELEMENTS));
        if (l == 0 && depth < BLOCK_ELEMENTS)
            turn_dense_lines(depth, v, a);
        else if (l % BLOCK_ELEMENTS == 0)
            turn_blocks(LANES, v, a + first * ELEMENT_BYTES, down);
        sum = l == 0 ? v[0] * factors[0] : vec_fma(v[l - first], factors[l], sum);
    }
    return sum;
}

/* The sums of neighbouring floats: those of `low`, then those of `high`. */
INLINE vec pair_sums(vec low, vec high) {
    vec_bits is_odd;
    vec_words order;
    UNROLL
    for (int i = 0; i < VECTOR_REALS; i++) {
        is_odd[i] = -(i % 2);
        order[i] = 2 * i % VECTOR_REALS + 2 * i / VECTOR_REALS;
    }
    return vec_permute(vec_select(is_odd, high, low) + vec_swap_pairs(vec_select(is_odd, low, high)), order);
}

/* Whether dense rows of that length are faster blended from whole vectors. */
INLINE bool repays_blending(int depth) {
    return BLOCKS > 2 && REAL_BYTES == 4 && (depth == 2 || depth == 5 || depth == 6);
}

/* Rows of an even length are taken as pairs, in two halves. */
INLINE vec products_of_blended(int depth, const char *a, const vec *factors) {
    const int reals = 2 - depth % 2, places = depth / reals;
    vec sums[2];
    UNROLL
    for (int half = 0; half < reals; half++) {
        UNROLL
        for (int l = 0; l < places; l++) {
            const vec v = blended_place(places, reals, l, a + half * places * VECTOR_BYTES);
            const vec factor = reals == 1 ? factors[l] : vec_zip_low(factors[2 * l], factors[2 * l + 1]);
            sums[half] = l == 0 ? v * factor : vec_fma(v, factor, sums[half]);
        }
    }
    return reals == 1 ? sums[0] : pair_sums(sums[0], sums[1]);
}

INLINE void multiply_rows(int depth, const gemv_problem *p, const char *a, const char *x, char *y,
                          ptrdiff_t groups) {
    const vec_factor alpha = vec_factor_of(&p->alpha), beta = vec_factor_of(&p->beta);
    const use_of_c use = equals(&p->beta, 0) ? C_UNREAD : C_SCALED;
    const ptrdiff_t down = p->a.down;
    vec factors[GEMV_SHORT_ROW];
    UNROLL
    for (int l = 0; l < depth; l++)
        factors[l] = vec_splat_element(x + l * ELEMENT_BYTES);
    if (repays_blending(depth) && down == depth * ELEMENT_BYTES)
        for (; groups > 0; groups--, a += LANES * down, y += VECTOR_BYTES)
            vec_store(y, with_c(use, vec_scale(products_of_blended(depth, a, factors), alpha), y, beta));
    for (; groups > 0; groups--, a += LANES * down, y += VECTOR_BYTES)
        vec_store(y, with_c(use, vec_scale(products_of_rows(depth, a, down, factors), alpha), y, beta));
}

/* Rows that are shorter than a block, and have gaps between them, must be read element by element. */
INLINE void multiply_gathered(int depth, const gemv_problem *p, const char *a, const char *x, char *y,
                              ptrdiff_t groups) {
    const element alpha = element_of_scalar(&p->alpha), beta = element_of_scalar(&p->beta);
    const ptrdiff_t down = p->a.down;
    element factors[BLOCK_ELEMENTS] = {0};
    UNROLL
    for (int l = 0; l < depth; l++)
        factors[l] = element_at(x + l * ELEMENT_BYTES);
    for (; groups > 0; groups--, a += BLOCK_ELEMENTS * down, y += BLOCK_BYTES) {
        block sum = gathered(a, down) * factors[0];
        UNROLL
        for (int l = 1; l < depth; l++)
            sum += gathered(a + l * ELEMENT_BYTES, down) * factors[l];
        *(unaligned_block *)y = beta == 0 ? sum * alpha : sum * alpha + *(unaligned_block *)y * beta;
    }
}

ptrdiff_t KERNEL(gemv_short_rows)(const gemv_problem *p, const char *a, const char *x, char *y, ptrdiff_t m) {
    if (p->a.cols == 1 || (p->a.cols < BLOCK_ELEMENTS && p->a.down != p->a.cols * ELEMENT_BYTES)) {
        UNROLL
        for (int depth = 1; depth < BLOCK_ELEMENTS; depth++)
            if (depth == p->a.cols)
                multiply_gathered(depth, p, a, x, y, m / BLOCK_ELEMENTS);
        return m / BLOCK_ELEMENTS * BLOCK_ELEMENTS;
    }
    const ptrdiff_t groups = divide_down(m - (p->a.cols < BLOCK_ELEMENTS), LANES);
    UNROLL
    for (int depth = 2; depth <= GEMV_SHORT_ROW; depth++)
        if (depth == p->a.cols)
            multiply_rows(depth, p, a, x, y, groups);
    return groups * LANES;
}
