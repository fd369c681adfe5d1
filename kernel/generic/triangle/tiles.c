/* trsm and trmm for one vector width. The lanes are separate problems, so every step is a whole-vector one,
   and none meets the missing triangle:

       trsm   x[i] = (alpha * x[i] - the sum over l < i of T(i, l) * x[l]) / T(i, i)      from the first i on
       trmm   x[i] = alpha * the sum over l <= i of T(i, l) * x[l]                        from the last i back

   A few i at a time are the columns of a GEMM tile. It adds up what the earlier elements contribute, and the
   corner of the triangle is then done in its registers. The odd ones are the first, which have no earlier
   ones. */
/* Built for: every vector width. */
#include "kernel/generic/triangle/tiles.h"
#include "kernel/generic/gemm/tile.h"

/* Starts the sums of the elements from `first` on. Returns their corner of the triangle. */
INLINE const char *add_earlier(tile_shape s, vec *sums, const triangle *t, const char *x, ptrdiff_t step,
                               ptrdiff_t first) {
    tile_row row;
    tile_clear(s, sums);
    tile_row_start(s, &row, t->first + first * t->down, t->down);
    for (; first > 0; first--, x = opaque(x + step)) {
        tile_step(s, sums, x, &row);
        tile_row_advance(s, &row, t->across);
    }
    return row.groups[0];
}

/* Adds element j's terms to the sums of the later ones. */
INLINE void add_below(tile_shape s, vec *sums, const vec *column, int j, ptrdiff_t count,
                      const char *diagonal, ptrdiff_t down) {
    UNROLL
    for (int i = j + 1; i < s.cols; i++) {
        if (i == count)
            break;
        diagonal = opaque(diagonal + down);
        tile_add_product(s, sums, column, i, diagonal);
    }
}

/* Made anew for each corner. Kept in registers, it would drive out sums. */
INLINE tile_scaling scaling_of(const triangle *t) {
    __asm__ volatile("" : "+r"(t));
    gemm_terms terms = {.conjugate = IS_COMPLEX && t->conjugates ? CONJUGATE_B : 0};
    copy_scalar(&terms.alpha, &t->alpha);
    return tile_scaling_of(&terms);
}

/* alpha x - the sum, for vector v of element j. */
INLINE vec remainder_of(tile_shape s, const vec *sums, int j, int v, const char *x, const tile_scaling *by) {
    vec sum = sums[sum_index(s, j, 0, v)];
    if (IS_COMPLEX)
        sum = vec_fma(vec_swap_pairs(sums[sum_index(s, j, PARTS - 1, v)]), by->by_im, sum);
    return LIKELY(!by->rotates) ? vec_fma(tile_load(s, x, v), by->real_factor, -sum)
                                : vec_scale(tile_load(s, x, v), by->alpha) - sum;
}

INLINE void solve_corner(tile_shape s, vec *sums, tile_scaling scaling, const triangle *t, const char *corner,
                         char *x, ptrdiff_t step, ptrdiff_t count, const char *reciprocals) {
    UNROLL
    for (int j = 0; j < s.cols;
         j++, x = (char *)opaque(x + step), corner = opaque(corner + t->down + t->across)) {
        if (j == count)
            return;
        vec solved[TILE_MAX_VECTORS];
        UNROLL
        for (int v = 0; v < s.vectors; v++)
            solved[v] = remainder_of(s, sums, j, v, x, &scaling);
        if (reciprocals) {
            scalar given;
            memcpy(&given, reciprocals + j * ELEMENT_BYTES, ELEMENT_BYTES);
            const vec_factor reciprocal = vec_factor_of(&given);
            UNROLL
            for (int v = 0; v < s.vectors; v++)
                solved[v] = vec_scale(solved[v], reciprocal);
        } else if (!IS_COMPLEX && !t->has_unit_diagonal) {
            UNROLL
            for (int v = 0; v < s.vectors; v++)
                solved[v] /= vec_splat_element(corner);
        }
        tile_store(tile_column(s), solved, x, 0);
        add_below(s, sums, solved, j, count, corner, t->down);
    }
}

INLINE void solve(tile_shape s, const triangle *given, const char *reciprocals, char *x, ptrdiff_t step) {
    const triangle own = copy_of_triangle(given), *const t = &own;
    vec sums[TILE_SUMS];
    for (ptrdiff_t done = 0, count = (size_t)(t->size - 1) % s.cols + 1; done < t->size;
         done += count, count = s.cols) {
        const char *const corner = add_earlier(s, sums, t, x, step, done);
        solve_corner(s, sums, scaling_of(given), t, corner, x + done * step, step, count,
                     reciprocals ? reciprocals + done * ELEMENT_BYTES : NULL);
    }
}

INLINE void multiply_corner(tile_shape s, vec *sums, tile_scaling scaling, const triangle *t,
                            const char *corner, char *x, ptrdiff_t step, ptrdiff_t count) {
    UNROLL
    for (int j = 0; j < s.cols;
         j++, x = (char *)opaque(x + step), corner = opaque(corner + t->down + t->across)) {
        if (j == count)
            return;
        vec column[TILE_MAX_VECTORS], *const own = sums + sum_index(s, j, 0, 0);
        tile_load_column(s, column, x);
        if (t->has_unit_diagonal) {
            UNROLL
            for (int v = 0; v < s.vectors; v++)
                own[v] += column[v];
        } else {
            tile_add_product(s, sums, column, j, corner);
        }
        tile_scale(tile_column(s), own, &scaling);
        tile_store(tile_column(s), own, x, 0);
        add_below(s, sums, column, j, count, corner, t->down);
    }
}

INLINE void multiply(tile_shape s, const triangle *given, char *x, ptrdiff_t step) {
    const triangle own = copy_of_triangle(given), *const t = &own;
    vec sums[TILE_SUMS];
    for (ptrdiff_t left = t->size; left > 0; left -= s.cols) {
        const ptrdiff_t first = larger(left - s.cols, 0);
        const char *const corner = add_earlier(s, sums, t, x, step, first);
        multiply_corner(s, sums, scaling_of(given), t, corner, x + first * step, step, left - first);
    }
}

#define EXISTS(height) (HAS_HEIGHT(height) && (height) <= SOLVE_VECTORS && ((height) > 0 || LANES > 1))
#define DEFINE_TILES(height)                                                                                 \
    static void solve_##height(const triangle *t, const char *reciprocals, char *x, ptrdiff_t step,          \
                               ptrdiff_t vectors) {                                                          \
        if (EXISTS(height))                                                                                  \
            solve(tile_shape_of(height, SOLVE_COLS, vectors), t, reciprocals, x, step);                      \
    }                                                                                                        \
    static void multiply_##height(const triangle *t, const char *unused, char *x, ptrdiff_t step,            \
                                  ptrdiff_t vectors) {                                                       \
        (void)unused;                                                                                        \
        if (EXISTS(height))                                                                                  \
            multiply(tile_shape_of(height, SOLVE_COLS, vectors), t, x, step);                                \
    }
DEFINE_TILES(0)
DEFINE_TILES(1)
DEFINE_TILES(2)
DEFINE_TILES(3)

const triangle_tiles KERNEL_OF_WIDTH(triangle_tiles)[] = {
    {solve_0, multiply_0}, {solve_1, multiply_1}, {solve_2, multiply_2}, {solve_3, multiply_3}};
