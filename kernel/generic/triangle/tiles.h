/* The tiles with which trsm and trmm cover their vectors. */
#ifndef BRISK_TRIANGLE_TILES_H
#define BRISK_TRIANGLE_TILES_H

#include "kernel/generic/gemm/kernels.h"
#include "kernel/triangle.h"

/* The tallest tile, and the elements of each vector that it holds. */
enum { SOLVE_VECTORS = PANEL_SUMS >= 12 ? 3 : 2, SOLVE_COLS = PANEL_SUMS / SOLVE_VECTORS / PARTS };

/* Element i of vector j is at x + i * step + j * (one element). `reciprocals` are those of the diagonal, for
   trsm. A real one may be NULL, and then the tile divides. */
typedef void triangle_tile(const triangle *t, const char *reciprocals, char *x, ptrdiff_t step,
                           ptrdiff_t vectors);

/* By vector width, and then by height, as the GEMM tiles are. */
typedef struct {
    triangle_tile *solve, *multiply;
} triangle_tiles;
extern INTERNAL const triangle_tiles KERNEL(triangle_tiles_16)[], KERNEL(triangle_tiles_32)[],
    KERNEL(triangle_tiles_64)[];

/* Dividing takes several times as long as multiplying, and rounds once instead of twice. So real reciprocals
   are used only where long sums hide their rounding and many vectors share them. */
INLINE bool wants_reciprocals(const triangle *t, ptrdiff_t vectors) {
    enum { LEAST_SIZE = 24 };
    return !t->has_unit_diagonal && (IS_COMPLEX || (t->size >= LEAST_SIZE && vectors > LANES));
}

/* Makes them in `room`, in whole vectors. Returns that, or NULL if one is too near the ends of the range. */
INTERNAL const char *KERNEL(invert_triangles_diagonal)(char *room, const triangle *t);

/* Field by field, as copy_terms does. The stores to x cannot alias the copy. */
INLINE triangle copy_of_triangle(const triangle *t) {
    triangle own = {
        t->first,     t->down, t->across, t->size, t->has_unit_diagonal, IS_COMPLEX && t->conjugates,
        {.d = {0, 0}}};
    copy_scalar(&own.alpha, &t->alpha);
    return own;
}

#endif
