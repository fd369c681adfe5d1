/* Tile shapes for an unknown processor: 16 registers, and no fused multiply-add.
   kernel/generic/gemm/tile.h says what each one means. */
#ifndef BRISK_SHAPES_H
#define BRISK_SHAPES_H

enum {
    TILE_SUMS = 8,
    TILE_MAX_VECTORS = 3,
    TILE_MAX_COLS = 8,
    PANEL_VECTORS = 2,
    PANEL_SUMS = 8,
    DOT_SUMS = 8,
    CONV_VECTORS = 2,
    IS_VECTOR_ISA = 0,
    IS_TIMED_LARGE = 0,
};

#endif
