/* Tile shapes for 32 registers of 64 bytes. kernel/generic/gemm/tile.h says what each one means. */
#ifndef BRISK_SHAPES_H
#define BRISK_SHAPES_H

enum {
    TILE_SUMS = 27,
    TILE_MAX_VECTORS = 4,
    TILE_MAX_COLS = 16,
    PANEL_VECTORS = 3,
    PANEL_SUMS = 24,
    DOT_SUMS = 24,
    CONV_VECTORS = 4,
    IS_VECTOR_ISA = 1,
    IS_TIMED_LARGE = 1,
};

#endif
