/* What the generic files of gemv, syrk and trsm share. They exist for the real types alone. */
#ifndef BRISK_REAL_KERNELS_H
#define BRISK_REAL_KERNELS_H

#include "kernel/generic/gemm/kernels.h"

/* The tallest tile of substitution, and its unknowns. */
enum { SOLVE_VECTORS = PANEL_SUMS >= 12 ? 3 : 2, SOLVE_COLS = PANEL_SUMS / SOLVE_VECTORS };

/* Without the reciprocals of the diagonal, it divides. */
typedef void solve_tile(const triangle *t, const real *reciprocals, char *x, ptrdiff_t step,
                        ptrdiff_t systems);

/* By vector width, and then by height in vectors, as the GEMM tiles are. y is contiguous. */
typedef gemv_kernel *const gemv_tile_table[];
typedef solve_tile *const solve_tile_table[];
extern INTERNAL gemv_tile_table KERNEL(gemv_by_columns_16), KERNEL(gemv_by_columns_32),
    KERNEL(gemv_by_columns_64);
extern INTERNAL solve_tile_table KERNEL(solve_tiles_16), KERNEL(solve_tiles_32), KERNEL(solve_tiles_64);
/* By vector width, for any m. x and y are contiguous. */
INTERNAL gemv_kernel KERNEL(gemv_by_rows_16), KERNEL(gemv_by_rows_32), KERNEL(gemv_by_rows_64);

/* Computes most of the rows, for contiguous ones of up to GEMV_SHORT_ROW terms. Returns the rows done. */
INTERNAL ptrdiff_t KERNEL(gemv_short_rows)(const gemm_terms *t, const char *a, const char *x, char *y,
                                           ptrdiff_t m);

/* The rows of the next strip, with `left` to go, such that the last strip is not a thin one. */
INLINE ptrdiff_t next_strip(ptrdiff_t left, ptrdiff_t vectors) {
    const ptrdiff_t most = vectors * LANES;
    return left <= most ? left : left <= most + LANES && vectors > 2 ? most - LANES : most;
}

INTERNAL gemv_kernel KERNEL(gemv);
INTERNAL syrk_kernel KERNEL(syrk);
INTERNAL trsm_kernel KERNEL(trsm);

#endif
