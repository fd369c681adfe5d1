/* Passes along the pixels, and along the channels. */
/* Built for: real types. */
#include "kernel/generic/conv/tile.h"

/* ---- Along the pixels: the columns are filters ---- */

/* In bytes. Further ahead, the lines of all streams would not fit L1. */
enum { STREAM_AHEAD = 256 };

INLINE void pixels_tile(tile_shape s, const conv_pass *p, ptrdiff_t offset) {
    const char *window = opaque(p->window + offset), *weights = p->weights;
    const ptrdiff_t *tap = p->taps, *const end = tap + p->depth;
    const bool streams = p->streams;
    vec sums[PANEL_SUMS];
    tile_clear(s, sums);
    do {
        tile_row row;
        if (streams) /* each term is a stream of its own, and they are too many for the processor to follow */
            prefetch_lines(window + *tap + STREAM_AHEAD, s.vectors * VECTOR_BYTES);
        tile_row_start(s, &row, weights, REAL_BYTES);
        tile_step(s, sums, opaque(window + *tap), &row);
        weights = opaque(weights + s.cols * REAL_BYTES);
    } while (++tap < end);
    finish(s, sums, p, p->bias, true, (tile_outputs){p->out + offset, NULL});
}

/* Tiles of `pixels` each, from one byte offset to another. */
typedef void pixels_function(const conv_pass *p, ptrdiff_t pixels, ptrdiff_t offset, ptrdiff_t end);
#define IS_PIXELS_TILE(vectors, cols) ((vectors) <= CONV_VECTORS && (cols) <= CONV_COLS(CONV_VECTORS))
#define DEFINE_PIXELS(vectors, cols)                                                                         \
    static void pixels_##vectors##x##cols(const conv_pass *p, ptrdiff_t pixels, ptrdiff_t offset,            \
                                          ptrdiff_t end) {                                                   \
        for (; IS_PIXELS_TILE(vectors, cols) && offset < end; offset += (vectors)*VECTOR_BYTES)              \
            pixels_tile(tile_shape_of(vectors, cols, pixels), p, offset);                                    \
    }
FOR_CONV_TILES(DEFINE_PIXELS)
#define PIXELS_ENTRY(vectors, cols) IS_PIXELS_TILE(vectors, cols) ? pixels_##vectors##x##cols : NULL,

/* A part of a vector must share its tile with the vector that it overlaps, or passes would add twice there.
 */
void KERNEL(conv_along_pixels)(const conv_pass *p) {
    static pixels_function *const tiles[] = {FOR_CONV_TILES(PIXELS_ENTRY)};
    enum { TALLEST = CONV_VECTORS * LANES };
    const ptrdiff_t rest = p->count % TALLEST, last = rest > 0 && rest < LANES ? rest + LANES : rest;
    const ptrdiff_t middle = (p->count - last) % TALLEST, first = p->count - last - middle;
    if (first > 0)
        tiles[conv_tile_index(CONV_VECTORS, p->width)](p, TALLEST, 0, first * REAL_BYTES);
    if (middle > 0)
        tiles[conv_tile_index(middle / LANES, p->width)](p, middle, first * REAL_BYTES,
                                                         (first + middle) * REAL_BYTES);
    if (last > 0)
        tiles[conv_tile_index(divide_up(last, LANES), p->width)](p, last, (first + middle) * REAL_BYTES,
                                                                 p->count * REAL_BYTES);
}

/* ---- Along the channels: the columns are pixels, and no operand is broadcast ---- */

INLINE void channels_tiles(tile_shape s, const conv_pass *p, const tile_cursor *at) {
    const char *starts[CONV_MOST_COLS], *weights = p->weights, *ahead = at->ahead;
    UNROLL
    for (int j = 0; j < s.cols; j++)
        starts[j] = opaque(p->window + at->pixels[j]);
    for (ptrdiff_t offset = 0; offset < p->width * REAL_BYTES; offset += VECTOR_BYTES) {
        const ptrdiff_t *tap = p->taps, *const end = tap + p->depth;
        vec sums[CONV_MOST_COLS];
        tile_clear(s, sums);
        do {
            const vec weight = in_register(vec_load(weights));
            const ptrdiff_t index = opaque_offset(*tap + offset);
            UNROLL
            for (int j = 0; j < s.cols; j++)
                sums[j] = vec_fma(vec_load(starts[j] + index), weight, sums[j]);
            keep_until_here(weight);
            prefetch_to_l2(ahead);
            ahead += at->ahead_step;
            weights += VECTOR_BYTES;
        } while (++tap < end);
        finish(s, sums, p, p->bias + offset, false, (tile_outputs){at->out.start + offset, NULL});
    }
}

#define DEFINE_CHANNELS(vectors, cols)                                                                       \
    static void channels_##cols(const conv_pass *p, const tile_cursor *at) {                                 \
        channels_tiles(whole_tile(vectors, cols), p, at);                                                    \
    }
FOR_CONV_COLS(DEFINE_CHANNELS, 1)
#define CHANNELS_ENTRY(vectors, cols) channels_##cols,

void KERNEL(conv_along_channels)(const conv_pass *p) {
    static tile_function *const tiles[] = {FOR_CONV_COLS(CHANNELS_ENTRY, 1)};
    const col_split split = split_cols(p->count, 1);
    const ptrdiff_t terms = p->width / LANES * p->depth;
    tile_cursor at = {.pixels = p->pixels, .out.start = p->out};
    for (ptrdiff_t i = 0; i < split.tiles; i++) {
        const ptrdiff_t cols = split.cols + (i < split.wide);
        look_ahead(&at, p, take_from_agenda(p->agenda, p->agenda->pace * terms), terms);
        tiles[cols - 1](p, &at);
        at.pixels += cols;
        at.out.start += cols * p->out_step;
    }
}
