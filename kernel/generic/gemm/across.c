/* A strip of a real product with so short a k that all of its A stays in registers. Each column of C is then
   stored as soon as it is summed, where a tile would store many at once and wait for them. Compiled once per
   vector width. The sums are those of the tiles, to the bit. */
/* Built for: real types, every vector width. */
#include "kernel/generic/gemm/tile.h"

/* The next column of C is loaded before this one is stored: a load that meets a recent partial store stalls.
 */
INLINE void across_columns(use_of_c use, tile_shape s, int depth, const gemm_terms *t, const char *a,
                           const char *b, char *c, ptrdiff_t n) {
    const ptrdiff_t b_down = t->b_down, b_across = t->b_across, c_across = t->c_across;
    const tile_scaling scaling = tile_scaling_of(t);
    const vec_factor beta = vec_factor_of(&t->beta);
    vec from_a[SHALLOW_DEPTH][TILE_MAX_VECTORS], from_c[TILE_MAX_VECTORS] = {0};
    UNROLL
    for (int l = 0; l < depth; l++)
        tile_load_column(s, from_a[l], a + l * t->a_across);
    if (use != C_UNREAD)
        tile_load_column(s, from_c, c);
    for (;; b += b_across, c += c_across) {
        vec sums[TILE_MAX_VECTORS];
        tile_clear(s, sums);
        UNROLL
        for (int l = 0; l < depth; l++)
            tile_add_product(s, sums, from_a[l], 0, b + l * b_down);
        tile_scale(s, sums, &scaling);
        UNROLL
        for (int v = 0; v < s.vectors; v++)
            sums[v] = with_c(use, sums[v], (const char *)&from_c[v], beta);
        if (use != C_UNREAD && n > 1)
            tile_load_column(s, from_c, c + c_across);
        tile_store(s, sums, c, 0);
        if (--n == 0)
            return;
    }
}

INLINE void across_at_any_depth(tile_shape s, const gemm_terms *t, const char *a, const char *b, char *c,
                                ptrdiff_t n) {
    UNROLL
    for (int depth = 1; depth <= SHALLOW_DEPTH; depth++)
        if (depth == t->k)
            FOR_USE_OF_C(t, across_columns, s, depth, t, a, b, c, n);
}

#define DEFINE_ACROSS(vectors)                                                                               \
    static void across_##vectors(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,    \
                                 ptrdiff_t n) {                                                              \
        if (HAS_HEIGHT(vectors))                                                                             \
            across_at_any_depth(tile_shape_of(vectors, 1, m), t, a, b, c, n);                                \
    }
DEFINE_ACROSS(0)
DEFINE_ACROSS(1)
DEFINE_ACROSS(2)
DEFINE_ACROSS(3)
DEFINE_ACROSS(4)

gemm_block *const KERNEL_OF_WIDTH(gemm_across)[] = {across_0, across_1, across_2, across_3, across_4};
