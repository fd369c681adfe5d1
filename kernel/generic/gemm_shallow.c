/* Products with so short a k that the time goes to writing C. A column of C is written from top to bottom, in
   aligned vectors, and one vector at either end covers the rest:

       column      |.......................|
       vectors     [ head ]           [ tail ]      computed first and stored last, since they overlap
                      [   ][   ][   ][   ]

   The sums are those of the tiles, to the bit. */
#include "kernel/generic/gemm_tile.h"

typedef struct {
    const char *a[SHALLOW_DEPTH];
    vec from_b[SHALLOW_DEPTH][PARTS];
    vec_factor alpha, beta;
    bool scales;
    unsigned conjugate;
} column_factors;

INLINE vec result_at(use_of_c use, int depth, const column_factors *f, const char *c, ptrdiff_t at) {
    vec sums[2] = {vec_zero(), vec_zero()};
    UNROLL
    for (int l = 0; l < depth; l++) {
        UNROLL
        for (int part = 0; part < PARTS; part++)
            sums[part] = vec_fma(vec_load(f->a[l] + at), f->from_b[l][part], sums[part]);
    }
    if (IS_COMPLEX)
        tile_combine_parts(tile_shape_of(1, 1, LANES), sums, f->conjugate);
    return with_c(use, !IS_COMPLEX || f->scales ? vec_scale(sums[0], f->alpha) : sums[0], c + at, f->beta);
}

INLINE void down_columns(use_of_c use, int depth, const gemm_terms *t, const char *a, const char *b, char *c,
                         ptrdiff_t m, ptrdiff_t n) {
    const ptrdiff_t last = m * ELEMENT_BYTES - VECTOR_BYTES, b_down = t->b_down, b_across = t->b_across,
                    c_across = t->c_across;
    column_factors f = {.alpha = vec_factor_of(&t->alpha),
                        .beta = vec_factor_of(&t->beta),
                        .scales = !equals(&t->alpha, 1),
                        .conjugate = IS_COMPLEX ? t->conjugate : 0};
    UNROLL
    for (int l = 0; l < depth; l++)
        f.a[l] = a + l * t->a_across;
    for (; n > 0; n--, b += b_across, c += c_across) {
        UNROLL
        for (int i = 0; i < depth * PARTS; i++)
            f.from_b[i / PARTS][i % PARTS] =
                vec_splat(real_at(b + i / PARTS * b_down + i % PARTS * REAL_BYTES));
        const vec head = result_at(use, depth, &f, c, 0), tail = result_at(use, depth, &f, c, last);
        ptrdiff_t at = VECTOR_BYTES - (ptrdiff_t)((uintptr_t)c & (VECTOR_BYTES - ELEMENT_BYTES));
        for (; at + VECTOR_BYTES < last; at += 2 * VECTOR_BYTES) {
            vec_store(c + at, result_at(use, depth, &f, c, at));
            vec_store(c + at + VECTOR_BYTES, result_at(use, depth, &f, c, at + VECTOR_BYTES));
        }
        if (at < last)
            vec_store(c + at, result_at(use, depth, &f, c, at));
        vec_store(c, head);
        vec_store(c + last, tail);
    }
}

void KERNEL(gemm_shallow)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                          ptrdiff_t n) {
    UNROLL
    for (int depth = 1; depth <= SHALLOW_DEPTH; depth++)
        if (depth == t->k)
            FOR_USE_OF_C(t, down_columns, depth, t, a, b, c, m, n);
}
