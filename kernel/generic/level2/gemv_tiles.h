/* What the files of gemv share. */
#ifndef BRISK_GEMV_TILES_H
#define BRISK_GEMV_TILES_H

#include "kernel/generic/gemm/kernels.h"
#include "kernel/level2.h"

_Static_assert(!IS_COMPLEX, "gemv neither conjugates nor multiplies complex numbers");

/* By vector width, and then by height in vectors, as the GEMM tiles are. y is contiguous. */
typedef gemv_kernel *const gemv_tile_table[];
extern INTERNAL gemv_tile_table KERNEL(gemv_by_columns_16), KERNEL(gemv_by_columns_32),
    KERNEL(gemv_by_columns_64);
/* By vector width, for any m. x and y are contiguous. */
INTERNAL gemv_kernel KERNEL(gemv_by_rows_16), KERNEL(gemv_by_rows_32), KERNEL(gemv_by_rows_64);

/* Computes most of the rows, for contiguous ones of up to GEMV_SHORT_ROW terms. Returns the rows done. */
INTERNAL ptrdiff_t KERNEL(gemv_short_rows)(const gemm_terms *t, const char *a, const char *x, char *y,
                                           ptrdiff_t m);

#endif
