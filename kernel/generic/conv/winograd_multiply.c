/* The product at one position of Winograd's algorithm, on the GEMM tile. Its rows are filters, and its
   columns are image tiles. A panel of weights stays in L1 while it meets all of them. */
/* Built for: real types. */
#include "kernel/generic/conv/kernels.h"
#include "kernel/generic/gemm/tile.h"

/* The terms of one turn of the loop lie in one vector of channels. */
enum { TURN = (int)LANES < (int)WINOGRAD_DEPTH_STEP ? (int)LANES : (int)WINOGRAD_DEPTH_STEP };

/* So many bytes from `start` are prefetched at a time. */
typedef struct {
    const char *start;
    ptrdiff_t bytes;
} prefetcher;

INLINE void prefetch_some(prefetcher *p) {
    for (const char *const stop = p->start + p->bytes; p->start < stop; p->start += CACHE_LINE)
        prefetch_to_l2(p->start);
}

typedef struct {
    ptrdiff_t offset;   /* of the first column */
    prefetcher weights; /* in each turn */
    prefetcher agenda;  /* with each vector of channels */
} cursor;

INLINE void add_terms(tile_shape s, vec *sums, const winograd_product *p, const cursor *at) {
    const char *weights = p->weights, *tiles = p->tiles + at->offset;
    const ptrdiff_t vector_step = p->vector_step;
    prefetcher next_weights = at->weights, agenda = at->agenda;
    for (ptrdiff_t left = p->depth; left > 0; left -= LANES, tiles += vector_step) {
        const char *lane = tiles, *const end = lane + smaller(left, LANES) * REAL_BYTES;
        UNROLL
        for (ptrdiff_t line = 0; line < s.cols * VECTOR_BYTES; line += CACHE_LINE)
            prefetch_to_l1(tiles + vector_step + line);
        prefetch_some(&agenda);
        do {
            prefetch_some(&next_weights);
            UNROLL
            for (int step = 0; step < TURN; step++) {
                tile_row row;
                tile_row_start(s, &row, lane + step * REAL_BYTES, VECTOR_BYTES);
                tile_step(s, sums, weights + step * s.vectors * VECTOR_BYTES, &row);
            }
            weights = opaque(weights + TURN * s.vectors * VECTOR_BYTES);
            lane = opaque(lane + TURN * REAL_BYTES);
        } while (lane < end);
    }
}

INLINE void multiply_tile(tile_shape s, const winograd_product *p, const cursor *at) {
    vec sums[PANEL_SUMS];
    tile_clear(s, sums);
    add_terms(s, sums, p, at);
    const ptrdiff_t step = p->vector_step;
    char *const out = p->sums + at->offset;
    if (p->accumulates) {
        UNROLL
        for (int i = 0; i < s.cols * s.vectors; i++)
            sums[i] += vec_load(out + i % s.vectors * step + i / s.vectors * VECTOR_BYTES);
    }
    UNROLL
    for (int v = 0; v < s.vectors; v++) {
        char *const row = (char *)opaque(out + v * step);
        UNROLL
        for (int j = 0; j < s.cols; j++)
            vec_store(row + j * VECTOR_BYTES, sums[sum_index(s, j, 0, v)]);
    }
}

typedef void tile_function(const winograd_product *p, const cursor *at);
#define DEFINE_TILE(vectors, cols)                                                                           \
    static void tile_##vectors##x##cols(const winograd_product *p, const cursor *at) {                       \
        if (IS_CONV_TILE(vectors, cols))                                                                     \
            multiply_tile(tile_shape_of(vectors, cols, (vectors)*LANES), p, at);                             \
    }
FOR_CONV_TILES(DEFINE_TILE)
#define TILE_ENTRY(vectors, cols) IS_CONV_TILE(vectors, cols) ? tile_##vectors##x##cols : NULL,

void KERNEL(winograd_multiply)(const winograd_product *p) {
    static tile_function *const tiles[] = {FOR_CONV_TILES(TILE_ENTRY)};
    const ptrdiff_t vectors = p->width / LANES, turns = p->depth / TURN;
    const col_split split = split_cols(p->count, vectors);
    /* The next panel is as large as this one. Of its lines, so many are left for each turn. */
    ptrdiff_t lines = p->looks_ahead ? divide_up(TURN * vectors * VECTOR_BYTES, CACHE_LINE) : 0;
    const ptrdiff_t lines_each = divide_up(lines, split.tiles);
    cursor at = {.weights.start = p->weights + p->depth * p->width * REAL_BYTES};
    for (ptrdiff_t i = 0; i < split.tiles; i++) {
        const ptrdiff_t cols = split.cols + (i < split.wide);
        const lookahead piece = take_from_agenda(p->agenda, p->agenda->pace * p->depth);
        at.agenda = (prefetcher){piece.bytes ? piece.start : p->weights,
                                 divide_up(piece.bytes, WINOGRAD_DEPTH / LANES)};
        at.weights.bytes = smaller(lines, lines_each) * CACHE_LINE;
        tiles[conv_tile_index(vectors, cols)](p, &at);
        lines -= at.weights.bytes / CACHE_LINE;
        at.weights.start += at.weights.bytes * turns;
        at.offset += cols * VECTOR_BYTES;
    }
}
