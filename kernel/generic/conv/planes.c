/* Convolution of the caller's NCHW planes, for filters that see too few inputs to repay a copy of them. A
   tile is one vector of a row by PLANES_TILE_ROWS rows. It loads each of their inputs once for every column
   of the filter, and uses it for all taps of that column which meet it. Masks make the padding at the sides.

   With a stride of 2, the even lanes come from one load and the odd lanes from a second, so the sums are out
   of order until they are stored:

       columns  0 1 2 3 4 5 6
       loads    0 . 2 .
                      . 4 . 6           lanes  0 4 2 6 */
/* Built for: real types, every vector width. */
#include "kernel/generic/conv/kernels.h"
#include "masked.h"

enum { ROWS = PLANES_TILE_ROWS, MOST_TAPS = 7, WORDS = REAL_BYTES / 4 };

/* Constants wherever a tile is inlined: the taps that share a load, and the stride along a row. With several
   taps, that is the stride down the rows too. */
typedef struct {
    int taps, stride;
    int filters;
} planes_shape;

/* The lanes of one tap that lie within a row. */
typedef struct {
    vec_bits keep[2];
    bool is_readable;
} row_lanes;

INLINE row_lanes lanes_from(planes_shape s, ptrdiff_t col, ptrdiff_t cols) {
    row_lanes lanes = {.is_readable = col >= 0 && col + s.stride * LANES <= cols};
    UNROLL
    for (int load = 0; load < s.stride; load++) {
        vec_bits at = {0};
        UNROLL
        for (int i = 0; i < LANES; i++)
            at[i] = i % s.stride == load ? load * (LANES - 1) + i : -8 * PLANES_MOST_EXTENT;
        at += (real_bits)col;
        lanes.keep[load] = (at - (real_bits)cols) & ~at;
    }
    return lanes;
}

/* The rows of a plane that a tile reads, as offsets. */
typedef struct {
    ptrdiff_t first, step, end;
} plane_rows;

/* `weights` moves on by `taps` rows of the filter, each `across` long. */
INLINE void add_column(planes_shape s, vec *sums, const char *in, const row_lanes *lanes, plane_rows rows,
                       const char **weights, ptrdiff_t across, ptrdiff_t next_filter) {
    const int stride = s.taps > 1 ? s.stride : 1;
    vec column[2][MOST_TAPS];
    UNROLL
    for (int t = 0; t < s.taps; t++, *weights = opaque(*weights + across)) {
        UNROLL
        for (int f = 0; f < s.filters; f++)
            column[f][t] = vec_splat(real_at(*weights + f * next_filter));
    }
    UNROLL
    for (int i = 0; i < (ROWS - 1) * stride + s.taps;
         i++, rows.first = opaque_offset(rows.first + rows.step)) {
        if (!LIKELY((size_t)rows.first < (size_t)rows.end))
            continue;
        vec x = vec_zero();
        UNROLL
        for (int load = 0; load < s.stride; load++)
            x = vec_load_kept(x, in + rows.first + load * (VECTOR_BYTES - REAL_BYTES), lanes->keep[load],
                              lanes->is_readable);
        UNROLL
        for (int n = 0; n < s.filters * ROWS; n++) {
            const int tap = i - n % ROWS * stride;
            if (tap >= 0 && tap < s.taps)
                sums[n] = vec_fma(x, column[n / ROWS][tap], sums[n]);
        }
        keep_until_here(x);
    }
}

/* What all tiles share, in bytes. With shared loads, a tile's rows are a dilation apart. */
typedef struct {
    conv_axis x;
    ptrdiff_t channels, y_taps;
    ptrdiff_t plane, row_step, tap_step; /* in the input; the last is between the filter's rows */
    ptrdiff_t filter, out_step, out_plane;
    bool rectifies;
} planes_layout;

/* One filter's outputs in the rows of a tile. */
typedef struct {
    const char *in, *weights, *bias;
    char *out;
    ptrdiff_t top, rows; /* the offset of the first input row, and the rows of outputs */
    const char *in_ahead, *out_ahead;
} band;

INLINE void add_terms(planes_shape s, vec *sums, const planes_layout *p, const band *b, ptrdiff_t col) {
    const ptrdiff_t taps = p->x.taps * REAL_BYTES;
    const char *first = b->weights;
    col = col * s.stride - p->x.pad;
    do {
        const row_lanes lanes = lanes_from(s, col, p->x.inputs);
        const char *in = b->in + col * REAL_BYTES, *weights = first;
        ptrdiff_t channels = p->channels;
        do {
            plane_rows rows = {b->top, p->row_step, p->plane};
            for (ptrdiff_t t = s.taps > 1 ? 1 : p->y_taps; t > 0; t--, rows.first += p->tap_step)
                add_column(s, sums, in, &lanes, rows, &weights, taps, p->filter);
            in = opaque(in + p->plane);
        } while (--channels);
        col += p->x.dilation;
    } while ((first += REAL_BYTES) < b->weights + taps);
}

/* For vec_permute: where each output is among the lanes. */
INLINE vec_words order_of(planes_shape s) {
    const vec_words lane = word_numbers() / WORDS;
    return s.stride == 1 ? word_numbers()
                         : (lane % (LANES / 2) * 2 + lane / (LANES / 2)) * WORDS + word_numbers() % WORDS;
}

INLINE void finish(planes_shape s, vec *sums, const planes_layout *p, const band *b, int filter,
                   ptrdiff_t col) {
    const vec bias = vec_splat(real_at(b->bias + filter * REAL_BYTES));
    const vec_words order = order_of(s);
    const ptrdiff_t cols = p->x.outputs, rows = b->rows, step = p->out_step;
    char *out = b->out + filter * p->out_plane + col * REAL_BYTES;
    UNROLL
    for (int j = 0; j < ROWS; j++)
        sums[j] += bias;
    if (p->rectifies) {
        UNROLL
        for (int j = 0; j < ROWS; j++)
            sums[j] = vec_rectify(sums[j]);
    }
    if (cols >= LANES) {
        UNROLL
        for (int j = 0; j < ROWS; j++, out = (char *)opaque(out + step))
            if (LIKELY(j < rows))
                vec_store(out, s.stride == 1 ? sums[j] : vec_permute(sums[j], order));
        return;
    }
    const vec_part part = vec_part_of(cols);
    const vec_words part_order = (vec_words)vec_load_part((const char *)&order, part);
    UNROLL
    for (int j = 0; j < ROWS; j++, out = (char *)opaque(out + step))
        if (LIKELY(j < rows))
            vec_store_part(out, part, vec_permute(sums[j], part_order));
}

/* A tile goes down the rows, which the processor cannot foresee. So each prefetches its share of a later
   band. The last vector of a row overlaps its neighbour. */
INLINE void compute_tile(planes_shape s, const planes_layout *p, const band *b, ptrdiff_t col) {
    const ptrdiff_t inputs = ROWS * s.stride * s.stride;
    vec sums[2 * ROWS];
    UNROLL
    for (int j = 0; j < s.filters * ROWS; j++)
        sums[j] = vec_zero();
    prefetch_lines(b->in_ahead + col * inputs * REAL_BYTES, inputs * VECTOR_BYTES);
    UNROLL
    for (int f = 0; f < s.filters; f++)
        prefetch_lines(b->out_ahead + f * p->out_plane + col * ROWS * REAL_BYTES, ROWS * VECTOR_BYTES);
    col = larger(0, smaller(col, p->x.outputs - LANES));
    add_terms(s, sums, p, b, col);
    UNROLL
    for (int f = 0; f < s.filters; f++)
        finish(s, sums + f * ROWS, p, b, f, col);
}

INLINE void compute_tiles(planes_shape s, planes_layout p, band b) {
    for (ptrdiff_t col = 0; col < p.x.outputs; col += LANES)
        compute_tile(s, &p, &b, col);
}

typedef void tiles_function(const planes_layout *p, const band *b);
#define DEFINE_TILES(name, taps, stride, filters)                                                            \
    static void name##_##taps##_by_##stride(const planes_layout *p, const band *b) {                         \
        if ((filters) == 1 || DOUBLES_TILES)                                                                 \
            compute_tiles((planes_shape){taps, stride, filters}, *p, *b);                                    \
    }
DEFINE_TILES(single, 1, 1, 1)
DEFINE_TILES(single, 3, 1, 1)
DEFINE_TILES(single, 5, 1, 1)
DEFINE_TILES(single, 7, 1, 1)
DEFINE_TILES(single, 1, 2, 1)
DEFINE_TILES(single, 3, 2, 1)
DEFINE_TILES(single, 5, 2, 1)
DEFINE_TILES(pair, 3, 1, 2)
DEFINE_TILES(pair, 5, 1, 2)
DEFINE_TILES(pair, 3, 2, 2)

typedef struct {
    tiles_function *single, *pair; /* of filters; the second may be NULL */
} tile_choice;

static tile_choice tiles_for(const conv_planes *p) {
    static const tile_choice tiles[2][MOST_TAPS / 2 + 1] = {
        {{single_1_by_1, NULL},
         {single_3_by_1, pair_3_by_1},
         {single_5_by_1, pair_5_by_1},
         {single_7_by_1, NULL}},
        {{single_1_by_2, NULL}, {single_3_by_2, pair_3_by_2}, {single_5_by_2, NULL}}};
    return tiles[p->x.stride - 1][shares_rows(&p->y, &p->x) ? p->y.taps / 2 : 0];
}

/* Takes one band through all groups and filters, which may be many and small. */
static void compute_band(const conv_planes *p, const planes_layout *layout, tile_choice tiles, band b) {
    const ptrdiff_t ahead = b.in_ahead - b.in;
    for (ptrdiff_t g = 0; g < p->groups; g++, b.in += p->channels * layout->plane) {
        for (ptrdiff_t f = 0, channel = 0, count; f < p->filters; f += count, channel++) {
            count = DOUBLES_TILES && f + 1 < p->filters && tiles.pair ? 2 : 1;
            b.in_ahead = b.in + ahead + smaller(channel, p->channels - 1) * layout->plane;
            (count == 2 ? tiles.pair : tiles.single)(layout, &b);
            b.weights += count * layout->filter, b.bias += count * REAL_BYTES;
            b.out += count * layout->out_plane, b.out_ahead += count * layout->out_plane;
        }
    }
}

/* So many groups make a round, in which each band visits all of them. Small planes then share the work of
   setting a band up, and still stay in L1. */
enum { ROUND_BYTES = 4096 };

void KERNEL_OF_WIDTH(conv_planes)(const conv_planes *p) {
    const bool shares = shares_rows(&p->y, &p->x);
    const tile_choice tiles = tiles_for(p);
    const ptrdiff_t in_line = p->x.inputs * REAL_BYTES, plane = p->y.inputs * in_line,
                    group = p->channels * plane;
    const ptrdiff_t out_line = p->x.outputs * REAL_BYTES, out_plane = p->y.outputs * out_line;
    const ptrdiff_t phases = shares ? p->y.dilation : 1, groups = divide_up(ROUND_BYTES, group);
    const planes_layout layout = {p->x,
                                  p->channels,
                                  p->y.taps,
                                  plane,
                                  (shares ? phases : p->y.stride) * in_line,
                                  p->y.dilation * in_line,
                                  p->channels * p->y.taps * p->x.taps * REAL_BYTES,
                                  phases * out_line,
                                  out_plane,
                                  p->rectifies};
    const ptrdiff_t rows_ahead = ROWS * phases, end = p->row + p->rows;
    const ptrdiff_t in_ahead = groups > 1 ? groups * group
                                          : smaller((rows_ahead * p->y.stride + p->y.pad) * in_line, group),
                    out_ahead = groups > 1 || p->filters > 1 ? larger(groups, 2) * out_plane
                                                             : smaller(rows_ahead * out_line, out_plane);
    conv_planes round = *p;
    for (ptrdiff_t g = 0; g < p->groups; g += groups) {
        const ptrdiff_t first = g * p->filters;
        char *const out = p->out + first * out_plane;
        band b = {p->in + g * group,
                  p->weights + first * layout.filter,
                  p->bias + first * REAL_BYTES,
                  NULL,
                  0,
                  0,
                  NULL,
                  NULL};
        round.groups = smaller(groups, p->groups - g);
        for (ptrdiff_t done = p->row; done < end;) {
            for (ptrdiff_t row = done, stop = smaller(done + phases, end); row < stop;
                 row++, done += b.rows) {
                b.rows = smaller(ROWS, phases == 1 ? end - row : divide_up(end - row, phases));
                b.top = (row * p->y.stride - p->y.pad) * in_line;
                b.out = out + row * out_line;
                b.in_ahead = b.in + done * p->y.stride * in_line + in_ahead;
                b.out_ahead = out + done * out_line + out_ahead;
                compute_band(&round, &layout, tiles, b);
            }
        }
    }
}
