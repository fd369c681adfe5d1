/* The tiles of substitution, with which trsm covers its systems. */
#ifndef BRISK_TRSM_TILES_H
#define BRISK_TRSM_TILES_H

#include "kernel/generic/gemm/kernels.h"
#include "kernel/triangle.h"

_Static_assert(!IS_COMPLEX, "trsm neither conjugates nor divides complex numbers");

/* The tallest tile, and its unknowns. */
enum { SOLVE_VECTORS = PANEL_SUMS >= 12 ? 3 : 2, SOLVE_COLS = PANEL_SUMS / SOLVE_VECTORS };

/* Without the reciprocals of the diagonal, it divides. */
typedef void solve_tile(const triangle *t, const element *reciprocals, char *x, ptrdiff_t step,
                        ptrdiff_t systems);

/* By vector width, and then by height in vectors, as the GEMM tiles are. */
typedef solve_tile *const solve_tile_table[];
extern INTERNAL solve_tile_table KERNEL(solve_tiles_16), KERNEL(solve_tiles_32), KERNEL(solve_tiles_64);

#endif
