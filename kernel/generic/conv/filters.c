/* A pass along the filters: the columns of a tile are pixels. */
/* Built for: real types, every vector width. */
#include "kernel/generic/conv/tile.h"

/* Narrower vectors serve only filters that one of them holds. */
#define IS_FILTERS_TILE(vectors, cols)                                                                       \
    (IS_CONV_TILE(vectors, cols) && ((vectors) == 1 || BRISK_VECTOR_BYTES == BRISK_WIDEST_BYTES))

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
    if (!at->out.offsets)
        __builtin_unreachable();
    finish(s, sums, p, p->bias, false, at->out);
}

#define DEFINE_FILTERS(vectors, cols)                                                                        \
    static void filters_##vectors##x##cols(const conv_pass *p, const tile_cursor *at) {                      \
        if (IS_FILTERS_TILE(vectors, cols))                                                                  \
            filters_tile(whole_tile(vectors, cols), p, at);                                                  \
    }
FOR_CONV_TILES(DEFINE_FILTERS)
#define FILTERS_ENTRY(vectors, cols) IS_FILTERS_TILE(vectors, cols) ? filters_##vectors##x##cols : NULL,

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

void KERNEL_OF_WIDTH(conv_along_filters)(const conv_pass *p) {
    static tile_function *const tiles[] = {FOR_CONV_TILES(FILTERS_ENTRY)};
    const ptrdiff_t vectors = p->width / LANES;
    const col_split split = split_cols(p->count, vectors);
    const ptrdiff_t pace = smaller(CACHE_LINE, urgent_pace(p->ahead, p->agenda, split.tiles * p->depth));
    lookahead urgent = p->ahead;
    ptrdiff_t evenly[CONV_MOST_COLS];
    for (int j = 0; j < CONV_MOST_COLS; j++)
        evenly[j] = j * p->out_step;
    tile_cursor at = {.pixels = p->pixels, .out = {p->out, p->outs ? p->outs : evenly}};
    for (ptrdiff_t i = 0; i < split.tiles; i++) {
        const ptrdiff_t cols = split.cols + (i < split.wide);
        look_ahead(&at, p, next_lookahead(&urgent, pace, p->agenda, p->depth), p->depth);
        tiles[conv_tile_index(vectors, cols)](p, &at);
        at.pixels += cols;
        if (p->outs)
            at.out.offsets += cols;
        else
            at.out.start += cols * p->out_step;
    }
}
