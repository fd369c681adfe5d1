/* Convolution of the caller's NCHW planes, for filters that see too few inputs to repay a copy of them. A
   tile is one vector of a row by PLANES_TILE_ROWS rows. It loads each of their inputs once for every column
   of the filter, and uses it for all taps of that column which meet it. Masks make the padding at the sides.

   With a stride of 2, the even lanes come from one load and the odd lanes from a second, so the sums are out
   of order until they are stored:

       columns  0 1 2 3 4 5 6
       loads    0 . 2 .
                      . 4 . 6           lanes  0 4 2 6 */
#include "kernel/generic/conv_kernels.h"
#include "masked_load.h"

enum { ROWS = PLANES_TILE_ROWS, MOST_TAPS = 7, WORDS = REAL_BYTES / 4 };

/* Constants wherever a tile is inlined: the taps that share a load, and the stride along a row. With several
   taps, that is the stride down the rows too. */
typedef struct {
    int taps, stride;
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

INLINE void add_column(planes_shape s, vec *sums, const char *in, const row_lanes *lanes, plane_rows rows,
                       const char **weights, ptrdiff_t weights_step) {
    const int stride = s.taps > 1 ? s.stride : 1;
    vec column[MOST_TAPS];
    UNROLL
    for (int t = 0; t < s.taps; t++, *weights = opaque(*weights + weights_step))
        column[t] = vec_splat(real_at(*weights));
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
        for (int j = 0; j < ROWS; j++)
            if (i >= j * stride && i < j * stride + s.taps)
                sums[j] = vec_fma(x, column[i - j * stride], sums[j]);
        keep_until_here(x);
    }
}

/* What all tiles share, in bytes. With shared loads, a tile's rows are a dilation apart. */
typedef struct {
    conv_axis x;
    ptrdiff_t channels, y_taps;
    ptrdiff_t plane, row_step, tap_step; /* in the input; the last is between the filter's rows */
    ptrdiff_t out_step;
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
                add_column(s, sums, in, &lanes, rows, &weights, taps);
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

INLINE void finish(planes_shape s, vec *sums, const planes_layout *p, const band *b, ptrdiff_t col) {
    const vec bias = vec_splat(real_at(b->bias));
    const vec_words order = order_of(s);
    const ptrdiff_t cols = p->x.outputs, rows = b->rows, step = p->out_step;
    char *out = b->out + col * REAL_BYTES;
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
    vec sums[ROWS];
    UNROLL
    for (int j = 0; j < ROWS; j++)
        sums[j] = vec_zero();
    prefetch_lines(b->in_ahead + col * inputs * REAL_BYTES, inputs * VECTOR_BYTES);
    prefetch_lines(b->out_ahead + col * ROWS * REAL_BYTES, ROWS * VECTOR_BYTES);
    col = larger(0, smaller(col, p->x.outputs - LANES));
    add_terms(s, sums, p, b, col);
    finish(s, sums, p, b, col);
}

INLINE void compute_tiles(planes_shape s, planes_layout p, band b) {
    for (ptrdiff_t col = 0; col < p.x.outputs; col += LANES)
        compute_tile(s, &p, &b, col);
}

typedef void tiles_function(const planes_layout *p, const band *b);
#define DEFINE_TILES(taps, stride)                                                                           \
    static void tiles_##taps##_by_##stride(const planes_layout *p, const band *b) {                          \
        compute_tiles((planes_shape){taps, stride}, *p, *b);                                                 \
    }
DEFINE_TILES(1, 1)
DEFINE_TILES(3, 1)
DEFINE_TILES(5, 1)
DEFINE_TILES(7, 1)
DEFINE_TILES(1, 2)
DEFINE_TILES(3, 2)
DEFINE_TILES(5, 2)

/* Takes one band through all groups and filters, which may be many and small. */
static void compute_band(const conv_planes *p, const planes_layout *layout, tiles_function *tile, band b) {
    const ptrdiff_t filter = p->channels * p->y.taps * p->x.taps * REAL_BYTES;
    const ptrdiff_t out_plane = p->y.outputs * p->x.outputs * REAL_BYTES, ahead = b.in_ahead - b.in;
    for (ptrdiff_t g = 0; g < p->groups; g++, b.in += p->channels * layout->plane) {
        for (ptrdiff_t f = 0; f < p->filters; f++) {
            b.in_ahead = b.in + ahead + smaller(f, p->channels - 1) * layout->plane;
            tile(layout, &b);
            b.weights += filter, b.bias += REAL_BYTES, b.out += out_plane, b.out_ahead += out_plane;
        }
    }
}

/* So many groups make a round, in which each band visits all of them. Small planes then share the work of
   setting a band up, and still stay in L1. */
enum { ROUND_BYTES = 4096 };

void KERNEL_OF_WIDTH(conv_planes)(const conv_planes *p) {
    static tiles_function *const tiles[2][MOST_TAPS / 2 + 1] = {
        {tiles_1_by_1, tiles_3_by_1, tiles_5_by_1, tiles_7_by_1}, {tiles_1_by_2, tiles_3_by_2, tiles_5_by_2}};
    const bool shares = shares_rows(&p->y, &p->x);
    tiles_function *const tile = tiles[p->x.stride - 1][shares ? p->y.taps / 2 : 0];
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
                                  phases * out_line,
                                  p->rectifies};
    const ptrdiff_t rows_ahead = ROWS * phases, end = p->row + p->rows;
    const ptrdiff_t in_ahead = groups > 1 ? groups * group
                                          : smaller((rows_ahead * p->y.stride + p->y.pad) * in_line, group),
                    out_ahead = groups > 1 || p->filters > 1 ? groups * out_plane
                                                             : smaller(rows_ahead * out_line, out_plane);
    conv_planes round = *p;
    for (ptrdiff_t g = 0; g < p->groups; g += groups) {
        const ptrdiff_t first = g * p->filters;
        char *const out = p->out + first * out_plane;
        band b = {p->in + g * group,
                  p->weights + first * p->channels * p->y.taps * p->x.taps * REAL_BYTES,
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
                compute_band(&round, &layout, tile, b);
            }
        }
    }
}
