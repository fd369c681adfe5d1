/* Convolution without a transform. A table of offsets leads from each pixel to its inputs, so one loop serves
   every filter size, stride, dilation and layout. */
#include "kernel/generic/conv_kernels.h"
#include "kernel/generic/gemm_tile.h"

/* Adds the bias or the earlier passes' sums, rectifies and stores. The bias of sum (v, j) is a vector at
   v * VECTOR_BYTES, or with `bias_by_col` the real at j. */
INLINE void finish(tile_shape s, vec *sums, const conv_pass *p, const char *bias, bool bias_by_col,
                   char *out) {
    const ptrdiff_t step = p->out_step;
    if (!p->bias) {
        tile_add_c(s, sums, out, step, NULL);
    } else {
        UNROLL
        for (int i = 0; i < s.cols * s.vectors; i++)
            sums[i] += bias_by_col ? vec_splat(real_at(bias + i / s.vectors * REAL_BYTES))
                                   : vec_load(bias + i % s.vectors * VECTOR_BYTES);
    }
    if (p->rectifies) {
        UNROLL
        for (int i = 0; i < s.cols * s.vectors; i++)
            sums[i] = vec_rectify(sums[i]);
    }
    tile_store(s, sums, out, step);
}

INLINE tile_shape whole_tile(int vectors, int cols) { return tile_shape_of(vectors, cols, vectors * LANES); }

/* Where a tile of pixels is. */
typedef struct {
    const ptrdiff_t *pixels;
    char *out;
    const char *ahead;
    ptrdiff_t ahead_step; /* for each term */
} tile_cursor;

typedef void tile_function(const conv_pass *p, const tile_cursor *at);

INLINE void look_ahead(tile_cursor *at, const conv_pass *p, lookahead piece, ptrdiff_t terms) {
    at->ahead = piece.bytes ? piece.start : p->weights;
    at->ahead_step = piece.bytes ? smaller(CACHE_LINE, divide_up(piece.bytes, terms)) : 0;
}

/* ---- Along the filters: the columns are pixels ---- */

INLINE void filters_tile(tile_shape s, const conv_pass *p, const tile_cursor *at) {
    const char *starts[CONV_MOST_COLS], *weights = p->weights, *ahead = at->ahead;
    const ptrdiff_t *tap = p->taps, *const end = tap + p->depth, ahead_step = at->ahead_step;
    vec sums[PANEL_SUMS];
    tile_clear(s, sums);
    UNROLL
    for (int j = 0; j < s.cols; j++)
        starts[j] = opaque(p->window + at->pixels[j]);
    do {
        const ptrdiff_t offset = *tap;
        vec column[CONV_VECTORS];
        prefetch_to_l2(ahead);
        ahead += ahead_step;
        tile_load_column(s, column, weights);
        UNROLL
        for (int j = 0; j < s.cols; j++)
            tile_add_product(s, sums, column, j, starts[j] + offset);
        tile_release_column(s, column);
        weights = opaque(weights + s.vectors * VECTOR_BYTES);
    } while (++tap < end);
    finish(s, sums, p, p->bias, false, at->out);
}

#define DEFINE_FILTERS(vectors, cols)                                                                        \
    static void filters_##vectors##x##cols(const conv_pass *p, const tile_cursor *at) {                      \
        if (IS_CONV_TILE(vectors, cols))                                                                     \
            filters_tile(whole_tile(vectors, cols), p, at);                                                  \
    }
FOR_CONV_TILES(DEFINE_FILTERS)
#define FILTERS_ENTRY(vectors, cols) IS_CONV_TILE(vectors, cols) ? filters_##vectors##x##cols : NULL,

/* What a tile of `depth` terms prefetches: `pace` bytes of the urgent memory for each, else of the agenda. */
INLINE lookahead next_lookahead(lookahead *urgent, ptrdiff_t pace, conv_agenda *agenda, ptrdiff_t depth) {
    if (urgent->bytes == 0)
        return take_from_agenda(agenda, agenda->pace * depth);
    const lookahead piece = {urgent->start, smaller(urgent->bytes, pace * depth)};
    urgent->start += piece.bytes;
    urgent->bytes -= piece.bytes;
    return piece;
}

/* The pace that spreads the urgent memory over the tiles, and leaves the agenda its share of them. */
INLINE ptrdiff_t urgent_pace(lookahead urgent, const conv_agenda *agenda, ptrdiff_t terms) {
    return urgent.bytes == 0 ? 0 : divide_up(urgent.bytes, terms) + agenda->pace;
}

void KERNEL(conv_along_filters)(const conv_pass *p) {
    static tile_function *const tiles[] = {FOR_CONV_TILES(FILTERS_ENTRY)};
    const ptrdiff_t vectors = p->width / LANES;
    const col_split split = split_cols(p->count, vectors);
    const ptrdiff_t pace = smaller(CACHE_LINE, urgent_pace(p->ahead, p->agenda, split.tiles * p->depth));
    lookahead urgent = p->ahead;
    tile_cursor at = {.pixels = p->pixels, .out = p->out};
    for (ptrdiff_t i = 0; i < split.tiles; i++) {
        const ptrdiff_t cols = split.cols + (i < split.wide);
        look_ahead(&at, p, next_lookahead(&urgent, pace, p->agenda, p->depth), p->depth);
        tiles[conv_tile_index(vectors, cols)](p, &at);
        at.pixels += cols;
        at.out += cols * p->out_step;
    }
}

/* ---- Along the pixels: the columns are filters ---- */

INLINE void pixels_tile(tile_shape s, const conv_pass *p, ptrdiff_t offset) {
    const char *window = opaque(p->window + offset), *weights = p->weights;
    const ptrdiff_t *tap = p->taps, *const end = tap + p->depth;
    vec sums[PANEL_SUMS];
    tile_clear(s, sums);
    do {
        tile_row row;
        tile_row_start(s, &row, weights, REAL_BYTES);
        tile_step(s, sums, opaque(window + *tap), &row);
        weights = opaque(weights + s.cols * REAL_BYTES);
    } while (++tap < end);
    finish(s, sums, p, p->bias, true, p->out + offset);
}

typedef void pixels_function(const conv_pass *p, ptrdiff_t offset, ptrdiff_t end);
#define IS_PIXELS_TILE(vectors, cols) ((vectors) <= CONV_VECTORS && (cols) <= CONV_COLS(CONV_VECTORS))
#define DEFINE_PIXELS(vectors, cols)                                                                         \
    static void pixels_##vectors##x##cols(const conv_pass *p, ptrdiff_t offset, ptrdiff_t end) {             \
        for (; IS_PIXELS_TILE(vectors, cols) && offset < end; offset += (vectors)*VECTOR_BYTES)              \
            pixels_tile(whole_tile(vectors, cols), p, offset);                                               \
    }
FOR_CONV_TILES(DEFINE_PIXELS)
#define PIXELS_ENTRY(vectors, cols) IS_PIXELS_TILE(vectors, cols) ? pixels_##vectors##x##cols : NULL,

void KERNEL(conv_along_pixels)(const conv_pass *p) {
    static pixels_function *const tiles[] = {FOR_CONV_TILES(PIXELS_ENTRY)};
    const ptrdiff_t rest = p->count / LANES % CONV_VECTORS, end = p->count * REAL_BYTES,
                    whole = end - rest * VECTOR_BYTES;
    tiles[conv_tile_index(CONV_VECTORS, p->width)](p, 0, whole);
    if (rest > 0)
        tiles[conv_tile_index(rest, p->width)](p, whole, end);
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
        finish(s, sums, p, p->bias + offset, false, at->out + offset);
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
    tile_cursor at = {.pixels = p->pixels, .out = p->out};
    for (ptrdiff_t i = 0; i < split.tiles; i++) {
        const ptrdiff_t cols = split.cols + (i < split.wide);
        look_ahead(&at, p, take_from_agenda(p->agenda, p->agenda->pace * terms), terms);
        tiles[cols - 1](p, &at);
        at.pixels += cols;
        at.out += cols * p->out_step;
    }
}
