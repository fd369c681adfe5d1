/* Substitution for one vector width. The lanes are separate systems, so every step is a whole-vector one:

       x[i] = (alpha * x[i] - the sum over l < i of T(i, l) * x[l]) / T(i, i)

   A few unknowns at a time are the columns of a GEMM tile. It adds up what the earlier ones contribute, and
   they are then solved in its registers. */
/* Built for: real types, every vector width. */
#include "kernel/generic/triangle/trsm_tiles.h"
#include "kernel/generic/gemm/tile.h"

INLINE void solve_unknowns(tile_shape s, vec *sums, const triangle *t, const char *corner, char *x,
                           ptrdiff_t step, ptrdiff_t count, const element *reciprocals) {
    UNROLL
    for (int j = 0; j < s.cols;
         j++, x = (char *)opaque(x + step), corner = opaque(corner + t->down + t->across)) {
        if (j == count)
            return;
        vec solved[TILE_MAX_VECTORS];
        UNROLL
        for (int v = 0; v < s.vectors; v++)
            solved[v] = vec_fma_scalar(tile_load(s, x, v), element_of_scalar(&t->alpha),
                                       -sums[sum_index(s, j, 0, v)]);
        if (reciprocals) {
            UNROLL
            for (int v = 0; v < s.vectors; v++)
                solved[v] *= vec_splat(reciprocals[j]);
        } else if (!t->has_unit_diagonal) {
            UNROLL
            for (int v = 0; v < s.vectors; v++)
                solved[v] /= vec_splat_element(corner);
        }
        tile_store(tile_column(s), solved, x, 0);
        const char *below = corner;
        UNROLL
        for (int i = j + 1; i < s.cols; i++) {
            if (i == count)
                break;
            below = opaque(below + t->down);
            tile_add_product(s, sums, solved, i, below);
        }
    }
}

INLINE void solve(tile_shape s, const triangle *shared, const element *reciprocals, char *x, ptrdiff_t step) {
    const triangle t = *shared;
    vec sums[TILE_SUMS];
    /* The odd unknowns come first, where there is nothing to add up. */
    ptrdiff_t done = t.size % s.cols;
    tile_clear(s, sums);
    if (done > 0)
        solve_unknowns(s, sums, &t, t.first, x, step, done, reciprocals);
    for (; done < t.size; done += s.cols) {
        tile_row row;
        tile_clear(s, sums);
        tile_row_start(s, &row, t.first + done * t.down, t.down);
        char *earlier = x;
        for (ptrdiff_t left = done; left > 0; left--, earlier = (char *)opaque(earlier + step)) {
            tile_step(s, sums, earlier, &row);
            tile_row_advance(s, &row, t.across);
        }
        solve_unknowns(s, sums, &t, row.groups[0], earlier, step, s.cols,
                       reciprocals ? reciprocals + done : NULL);
    }
}

#define DEFINE_SOLVE(vectors)                                                                                \
    static void solve_##vectors(const triangle *t, const element *reciprocals, char *x, ptrdiff_t step,      \
                                ptrdiff_t systems) {                                                         \
        if (HAS_HEIGHT(vectors) && (vectors) <= SOLVE_VECTORS)                                               \
            solve(tile_shape_of(vectors, SOLVE_COLS, systems), t, reciprocals, x, step);                     \
    }
DEFINE_SOLVE(0)
DEFINE_SOLVE(1)
DEFINE_SOLVE(2)
DEFINE_SOLVE(3)

solve_tile *const KERNEL_OF_WIDTH(solve_tiles)[] = {solve_0, solve_1, solve_2, solve_3};
