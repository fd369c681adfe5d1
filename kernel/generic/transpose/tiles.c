/* Transposes a matrix by register tiles of one vector width. At an edge the last tile moves back to fit, and
   copies some elements a second time. */
/* Built for: every vector width, in few registers. */
#include "kernel/generic/crowding.h"
#include "kernel/generic/transpose/square.h"

/* Each character is a block of the source, with vectors of two blocks:

       SQUARE  ##    TALL  #    FLAT  ##    BANDED  ####
               ##          #                        ####

   Only a square shuffles between blocks. The others load or store single blocks instead, of which few cross a
   cache line. */
typedef enum { SQUARE, TALL, FLAT, BANDED } tile_shape;

enum {
    HAS_BLOCK_TILES = BLOCKS == 2,
    /* With fewer columns than this, the tiles can write them all side by side, and read the source just once.
     */
    WIDE_MATRIX = 4 * BAND,
    /* A side of fewer tiles than this does not repay an extra one. */
    LONG_SIDE_TILES = 4,
};

INLINE ptrdiff_t rows_of(tile_shape shape) { return shape == FLAT ? BLOCK_ELEMENTS : LANES; }
INLINE ptrdiff_t cols_of(tile_shape shape) {
    return shape == TALL ? BLOCK_ELEMENTS : shape == BANDED ? BAND : LANES;
}

INLINE void move_square(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                        ptrdiff_t to_step) {
    vec v[LANES];
    load_tile(v, from, from_step, 0, false);
    turn_tile(change, v);
    store_tile(to, to_step, v, false);
}

/* `count` tall tiles, side by side. */
INLINE void move_tall(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                      ptrdiff_t to_step, int count) {
    const char *starts[BLOCKS];
    UNROLL
    for (int b = 0; b < BLOCKS; b++)
        starts[b] = opaque(from + b * BLOCK_ELEMENTS * from_step);
    UNROLL
    for (int tile = 0; tile < count; tile++) {
        vec v[BLOCK_ELEMENTS];
        UNROLL
        for (int i = 0; i < BLOCK_ELEMENTS; i++) {
            const char *blocks[BLOCKS];
            UNROLL
            for (int b = 0; b < BLOCKS; b++)
                blocks[b] = starts[b] + i * from_step + tile * BLOCK_BYTES;
            v[i] = changed(change, in_register(vec_of_blocks(blocks)));
        }
        vec_transpose_blocks(v, BLOCK_ELEMENTS);
        UNROLL
        for (int i = 0; i < BLOCK_ELEMENTS; i++)
            vec_store(to + i * to_step, v[i]);
        to = (char *)opaque(to + BLOCK_ELEMENTS * to_step);
    }
}

INLINE void move_flat(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                      ptrdiff_t to_step) {
    vec v[BLOCK_ELEMENTS];
    UNROLL
    for (int i = 0; i < BLOCK_ELEMENTS; i++)
        v[i] = changed(change, in_register(vec_load(from + i * from_step)));
    vec_transpose_blocks(v, BLOCK_ELEMENTS);
    UNROLL
    for (int b = 0; b < BLOCKS; b++) {
        UNROLL
        for (int i = 0; i < BLOCK_ELEMENTS; i++) {
            const union {
                vec whole;
                block blocks[BLOCKS];
            } parts = {v[i]};
            *(unaligned_block *)(to + i * to_step) = parts.blocks[b];
        }
        to = (char *)opaque(to + BLOCK_ELEMENTS * to_step);
    }
}

/* The tiles along one side. */
typedef struct {
    ptrdiff_t side, second, last; /* the size of each, and where those two start */
    ptrdiff_t from_step, to_step; /* of an element */
} tiling;

/* If all lines are out of alignment by the same amount, the second tile moves back to make up for that. */
INLINE ptrdiff_t second_start(const char *lines, ptrdiff_t step, ptrdiff_t length, ptrdiff_t side) {
    const size_t bytes = (size_t)side * ELEMENT_BYTES;
    const bool aligns = (size_t)step % bytes == 0 && length >= LONG_SIDE_TILES * side;
    return aligns ? side - (ptrdiff_t)((uintptr_t)lines % bytes / ELEMENT_BYTES) : side;
}

INLINE void move_tiles(const vec_change *change, tile_shape shape, const char *from, ptrdiff_t from_step,
                       char *to, ptrdiff_t to_step, tiling outer, tiling inner) {
    for (ptrdiff_t i = 0, next_i = outer.second;; i = smaller(next_i, outer.last), next_i += outer.side) {
        for (ptrdiff_t j = 0, next_j = inner.second;; j = smaller(next_j, inner.last), next_j += inner.side) {
            const char *source = from + i * outer.from_step + j * inner.from_step;
            char *target = to + i * outer.to_step + j * inner.to_step;
            if (shape == SQUARE)
                move_square(change, source, from_step, target, to_step);
            else if (shape == FLAT)
                move_flat(change, source, from_step, target, to_step);
            else
                move_tall(change, source, from_step, target, to_step, (int)cols_of(shape) / BLOCK_ELEMENTS);
            if (j == inner.last)
                break;
        }
        if (i == outer.last)
            return;
    }
}

/* Tiles go down the rows, and so continue the lines of `to`; or across, and continue those of `from`. */
typedef enum { DOWN, ACROSS } direction;

INLINE void move_matrix(tile_shape shape, direction way, bool aligns, MOVER_PARAMETERS) {
    const ptrdiff_t high = rows_of(shape), wide = cols_of(shape);
    const tiling down = {high, aligns ? second_start(to, to_step, rows, high) : high, rows - high, from_step,
                         ELEMENT_BYTES},
                 across = {wide, aligns ? second_start(from, from_step, cols, wide) : wide, cols - wide,
                           ELEMENT_BYTES, to_step};
    WITH_CHANGE(change, move_tiles, shape, from, from_step, to, to_step, way == DOWN ? across : down,
                way == DOWN ? down : across);
}

static NOINLINE void one_square(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step,
                                const combination *change) {
    WITH_CHANGE(change, move_square, from, from_step, to, to_step);
}
static NOINLINE void squares_down(MOVER_PARAMETERS) { move_matrix(SQUARE, DOWN, false, MOVER_ARGUMENTS); }
static NOINLINE void squares_across(MOVER_PARAMETERS) { move_matrix(SQUARE, ACROSS, true, MOVER_ARGUMENTS); }
static NOINLINE void tall_down(MOVER_PARAMETERS) { move_matrix(TALL, DOWN, true, MOVER_ARGUMENTS); }
static NOINLINE void tall_across(MOVER_PARAMETERS) { move_matrix(TALL, ACROSS, false, MOVER_ARGUMENTS); }
static NOINLINE void flat_across(MOVER_PARAMETERS) { move_matrix(FLAT, ACROSS, false, MOVER_ARGUMENTS); }
static NOINLINE void bands_down(MOVER_PARAMETERS) { move_matrix(BANDED, DOWN, true, MOVER_ARGUMENTS); }

static void move_across(MOVER_PARAMETERS) {
    if (HAS_BLOCK_TILES && rows < LANES)
        flat_across(MOVER_ARGUMENTS);
    else if (HAS_BLOCK_TILES && cols < LANES)
        tall_across(MOVER_ARGUMENTS);
    else
        squares_across(MOVER_ARGUMENTS);
}

/* A cache line that a tile leaves unfinished should still be in L1 for the tile that finishes it. So the
   tiles continue the lines that are crowded, and few of them at a time. */
static NOINLINE void move_crowded(MOVER_PARAMETERS) {
    const bool has_short_output = rows < BAND || (rows < 2 * BAND && !are_crowded(rows, from_step));
    if (!are_crowded(cols, to_step))
        move_across(MOVER_ARGUMENTS);
    else if (VECTOR_BYTES == CACHE_LINE)
        squares_down(MOVER_ARGUMENTS);
    else if (has_short_output)
        (HAS_BLOCK_TILES ? LESSER_KERNEL(transpose_tiles_16) : squares_down)(MOVER_ARGUMENTS);
    else if (!are_crowded(rows, from_step))
        (HAS_BLOCK_TILES ? tall_down : squares_down)(MOVER_ARGUMENTS);
    else
        (cols >= WIDE_MATRIX ? bands_down : move_across)(MOVER_ARGUMENTS);
}

void KERNEL_OF_WIDTH(transpose_tiles)(MOVER_PARAMETERS) {
    if (rows == LANES && cols == LANES)
        one_square(from, from_step, to, to_step, change);
    else if (are_crowded(rows, from_step) || are_crowded(cols, to_step))
        move_crowded(MOVER_ARGUMENTS);
    else if (smaller(rows, cols) < LANES || (cols < WIDE_MATRIX && rows >= WIDE_MATRIX))
        move_across(MOVER_ARGUMENTS);
    else if (BLOCK_ELEMENTS == 1 && VECTOR_BYTES < CACHE_LINE && cols >= WIDE_MATRIX)
        bands_down(MOVER_ARGUMENTS); /* its squares are too small to repay their loop */
    else
        squares_down(MOVER_ARGUMENTS);
}
