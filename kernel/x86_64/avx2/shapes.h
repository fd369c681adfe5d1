/* Tile shapes for 16 registers of 32 bytes. kernel/generic/gemm/tile.h says what each one means. */
#ifndef BRISK_SHAPES_H
#define BRISK_SHAPES_H

enum {
    TILE_SUMS = 12,
    TILE_MAX_VECTORS = 3,
    TILE_MAX_COLS = 12,
    PANEL_VECTORS = 3,
    PANEL_SUMS = 12,
    DOT_SUMS = 8,
    CONV_VECTORS = 2,
    IS_VECTOR_ISA = 1,
    IS_TIMED_LARGE = 1,
};

#endif
