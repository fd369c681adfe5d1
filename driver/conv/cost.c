/* The cost model. It counts what a schedule does, and gives each kind of work a price in cycles. The prices
   are a least-squares fit to timings of random layers and blocks on an Intel Skylake server. */
#include "driver/conv/agenda.h"
#include "driver/conv/choice.h"

typedef enum {
    MULTIPLYING, /* cycles of the tiles' loops, if nothing made them wait */
    SPLIT_LOADS, /* vectors of a window that are loaded from any offset */
    TILES,       /* calls of a tile */
    TILE_SUMS,   /* vectors that they finish */
    PASSES,      /* calls of a kernel that runs tiles */
    JOBS,
    MOVES,       /* calls that copy a box */
    COPIED,      /* vectors */
    TURNED,      /* vectors that are transposed */
    GATHERED,    /* single elements */
    TRANSFORMED, /* vectors into or out of a position */
    PIECES,      /* calls of a transform */
    FROM_L2,     /* bytes of operands that the tiles do not find in L1 */
    FROM_FAR,    /* bytes that are not in L2, but are prefetched */
    WAITING,     /* cycles by which those outlast the multiplying */
    SPILT,       /* bytes that are neither in L2 nor prefetched */
    SCATTERED,   /* runs of a large image, at whose start the processor has prefetched nothing */
    WORK_KINDS
} work_kind;

static const double prices[WORK_KINDS] = {
    [MULTIPLYING] = 1.2, [SPLIT_LOADS] = 0.22, [TILES] = 30,      [TILE_SUMS] = 1,    [PASSES] = 43,
    [JOBS] = 220,        [MOVES] = 100,        [COPIED] = 6.6,    [TURNED] = 6.5,     [GATHERED] = 2,
    [TRANSFORMED] = 4.4, [PIECES] = 130,       [FROM_L2] = 0.005, [FROM_FAR] = 0.034, [WAITING] = 0.5,
    [SPILT] = 0.064,     [SCATTERED] = 18,
};

/* What one core can draw from beyond L2, and what it takes to prepare weights in memory that is new. */
#define FAR_BYTES_PER_CYCLE 5.5
#define CYCLES_PER_PREPARED_BYTE 1.5

typedef struct {
    double amounts[WORK_KINDS];
} tally;

static double pieces_of(ptrdiff_t total, ptrdiff_t piece) { return (double)divide_up(total, piece); }
static double at_least(double x, double least) { return x > least ? x : least; }

/* From 0, for what fits a cache with room to spare, to 1 for what is far larger. */
static double share_missing(double bytes, ptrdiff_t cache) {
    return at_least(1 - 0.7 * (double)cache / at_least(bytes, 1), 0);
}

/* One term of a tile is bound by two multiply-adds a cycle, by two loads, or by a multiply-add's latency. */
static double term_cycles(double vectors, double cols) {
    return at_least(at_least(vectors * cols / 2, (vectors + cols + 2) / 2), 4);
}

/* `times` passes of `depth` terms over a panel of `vectors` by `cols`. */
static void count_passes(tally *t, const conv_kernels *k, double times, double depth, double vectors,
                         ptrdiff_t cols) {
    const ptrdiff_t sums = k->tile_vectors * k->tile_cols;
    const double tiles =
        pieces_of(cols, smaller(CONV_MOST_COLS, divide_down(sums, (ptrdiff_t)(vectors + 0.99))));
    t->amounts[MULTIPLYING] += times * tiles * depth * term_cycles(vectors, (double)cols / tiles);
    t->amounts[TILES] += times * tiles;
    t->amounts[TILE_SUMS] += times * vectors * (double)cols;
    t->amounts[PASSES] += times;
}

static void count_moves(tally *t, const conv_problem *p, double times, box_steps scratch, box_steps image,
                        box_sizes sizes) {
    const ptrdiff_t element = bytes_of(p->type), lanes = kernels_of(p)->lanes;
    const double channels = (double)sizes.channels, rows = (double)sizes.rows, cols = (double)sizes.cols;
    const bool is_by_cols = image.col == element && scratch.col == element;
    const bool is_whole_rows = image.col == sizes.channels * element && scratch.col == image.col;
    t->amounts[MOVES] += times;
    if (is_by_cols || (image.channel == element && scratch.channel == element)) {
        const double lines = times * rows * (is_by_cols ? channels : is_whole_rows ? 1 : cols);
        const ptrdiff_t length = is_by_cols      ? sizes.cols
                                 : is_whole_rows ? sizes.cols * sizes.channels
                                                 : sizes.channels;
        t->amounts[COPIED] += lines * pieces_of(length, lanes);
    } else if (sizes.channels > 1 && (image.col == element || image.channel == element) &&
               (image.col == element) == (scratch.channel == element)) {
        t->amounts[TURNED] +=
            times * rows * pieces_of(sizes.channels, lanes) * pieces_of(sizes.cols, lanes) * (double)lanes;
    } else {
        t->amounts[GATHERED] += times * channels * rows * cols;
    }
    const double runs = !p->is_nhwc ? channels : sizes.channels * element < image.col ? rows * cols / 4 : 1;
    t->amounts[SCATTERED] +=
        times * runs * share_missing((double)(input_bytes(p) + output_bytes(p)), brisk_settings()->l2_bytes);
}

/* Weights that are read `times` over, beside scratch memory. */
static void count_weights(tally *t, double times, double bytes, ptrdiff_t scratch_bytes) {
    const double missing = share_missing(bytes + (double)scratch_bytes, brisk_settings()->l2_bytes);
    t->amounts[FROM_L2] += times * bytes;
    t->amounts[FROM_FAR] += times * bytes * missing;
    t->amounts[WAITING] +=
        at_least(times * bytes * missing / FAR_BYTES_PER_CYCLE - 0.8 * t->amounts[MULTIPLYING], 0);
}

static void count_windowed_passes(tally *t, const conv_problem *p, const windowed_schedule *s,
                                  double blocks) {
    const conv_kernels *k = kernels_of(p);
    const block_sizes b = s->block;
    const double parts = pieces_of(p->channels, s->pass_channels), panels = pieces_of(p->filters, s->panel);
    const double depth = (double)(p->channels * taps_of(p)) / parts,
                 passes = blocks * (double)p->groups * panels * parts;
    if (s->direction == ALONG_FILTERS) {
        count_passes(t, k, passes, depth, pieces_of(p->filters, k->lanes) / panels,
                     b.images * b.rows * b.cols);
    } else if (s->direction == ALONG_CHANNELS) {
        const double vectors = blocks * pieces_of(p->groups, k->lanes) * (double)(b.images * b.rows * b.cols);
        t->amounts[MULTIPLYING] += vectors * depth * 0.7;
        t->amounts[TILE_SUMS] += vectors;
    } else {
        const ptrdiff_t bytes = offset_of(&s->sums, (pixel_place){b.images - 1, b.rows - 1, b.cols}, 0);
        const double vectors = pieces_of(bytes, k->lanes * bytes_of(p->type)),
                     cols = (double)p->filters / panels;
        const double tiles = pieces_of((ptrdiff_t)vectors, k->tile_vectors);
        const double window = (double)(s->window.steps.box.channel * s->pass_channels);
        t->amounts[MULTIPLYING] += passes * tiles * depth * term_cycles(vectors / tiles, cols);
        t->amounts[SPLIT_LOADS] += p->x.taps > 1 ? passes * depth * vectors : 0;
        t->amounts[TILES] += passes * tiles / 2;
        t->amounts[TILE_SUMS] += passes * vectors * cols;
        t->amounts[PASSES] += passes;
        t->amounts[FROM_L2] += passes * window * share_missing(window, brisk_settings()->l1_bytes);
    }
}

static void count_windowed(tally *t, const conv_problem *p, const windowed_schedule *s) {
    const block_sizes b = s->block;
    const conv_window *w = &s->window;
    /* In whole blocks' worth, since the last ones are short. */
    const double blocks = (double)pixels_of(p) / (double)(b.images * b.rows * b.cols);
    const double images = blocks * (double)(b.images * p->groups) / (double)s->groups;
    count_windowed_passes(t, p, s, blocks);
    count_weights(t, blocks,
                  (double)(p->groups * s->padded_filters * p->channels * taps_of(p) * bytes_of(p->type)),
                  s->scratch_bytes);
    t->amounts[JOBS] += (double)s->jobs;
    const double bytes = (double)(input_bytes(p) + output_bytes(p));
    if (uses_agenda(s)) /* a job's share of the images may be too much to prefetch */
        t->amounts[SPILT] += bytes * share_missing(bytes, brisk_settings()->l2_bytes) *
                             share_missing(bytes / (double)s->jobs, most_to_prefetch());
    if (!s->is_in_place) {
        const box_steps in = {p->in.box.channel, 0, smaller(w->x.step, p->x.inputs) * p->in.box.col};
        count_moves(
            t, p,
            images * (double)(w->y.phases * w->x.phases * p->channels) / (double)s->window_channels *
                pieces_of(p->filters, s->filters),
            w->steps.box, in,
            (box_sizes){s->groups * s->window_channels, length_of(&w->y, b.rows), length_of(&w->x, b.cols)});
    }
    const ptrdiff_t together = s->padded_filters > p->filters ? 1 : s->groups;
    if (s->is_staged)
        count_moves(t, p, images * (double)(s->groups * p->filters) / (double)(together * s->filters),
                    s->sums.box, p->out.box, (box_sizes){together * s->filters, b.rows, b.cols});
}

/* The transforms of `channels`, `times` over, and the copies that they need. */
static void count_transforms(tally *t, const conv_problem *p, const winograd_schedule *s, double times,
                             ptrdiff_t channels, bool of_input) {
    const ptrdiff_t lanes = kernels_of(p)->lanes, element = bytes_of(p->type), extra = of_input ? 2 : 0,
                    outputs = outputs_of(s->size);
    const double tiles = times * (double)(p->groups * s->tile_count), vectors = pieces_of(channels, lanes);
    const box_steps image = of_input ? p->in.box : p->out.box;
    t->amounts[TRANSFORMED] += tiles * vectors * (double)positions_of(s->size);
    if (p->is_nhwc) {
        const double inner =
            at_least((double)s->tile_rows - 1.5, 0) * at_least((double)s->tile_cols - 1.5, 0);
        const double copied = channels % lanes ? 1 : 1 - inner / (double)(s->tile_rows * s->tile_cols);
        t->amounts[PIECES] += tiles * pieces_of(channels, 8 * lanes);
        count_moves(t, p, tiles * copied, (box_steps){element, 0, 0}, image,
                    (box_sizes){channels, outputs + extra, outputs + extra});
    } else {
        const ptrdiff_t run =
            even_piece(smaller(s->tiles, s->tile_cols), (STRIP_VECTORS - extra) / outputs, 1);
        const double pieces =
            tiles * vectors * (1 / (double)run + (s->tiles % s->tile_cols ? 1 / (double)s->tiles : 0));
        t->amounts[PIECES] += pieces;
        count_moves(t, p, pieces, (box_steps){element, 0, 0}, image,
                    (box_sizes){smaller(channels, lanes), outputs + extra,
                                smaller(run * outputs + extra, p->x.inputs)});
    }
}

static void count_winograd(tally *t, const conv_problem *p, const winograd_schedule *s) {
    const conv_kernels *k = kernels_of(p);
    const double blocks = (double)s->tile_count / (double)s->tiles, positions = (double)positions_of(s->size);
    const double parts = pieces_of(s->padded_channels, WINOGRAD_DEPTH),
                 panels = pieces_of(p->filters, s->panel);
    const double uses = pieces_of(s->padded_filters, s->filters);
    const double reads = s->channels < s->padded_channels ? uses : pieces_of(s->padded_filters, s->share);
    count_passes(t, k, blocks * (double)p->groups * positions * panels * parts,
                 (double)s->padded_channels / parts, pieces_of(p->filters, k->lanes) / panels, s->tiles);
    count_weights(t, pieces_of(s->tile_count, s->tiles), (double)transformed_weight_bytes(s, p), s->strip_at);
    count_transforms(t, p, s, reads, p->channels, true);
    count_transforms(t, p, s, 1, p->filters, false);
    t->amounts[JOBS] += (double)s->jobs;
    /* The weights that stream past push the tiles and the sums out. */
    const double weights = positions * (double)(s->filters * s->padded_channels * bytes_of(p->type));
    const double stages = (double)(p->groups * s->tile_count * bytes_of(p->type)) * positions *
                          ((double)s->padded_channels * (reads + uses) +
                           (double)s->padded_filters * (s->tiles_at == s->tiles_position ? 1 : 2));
    t->amounts[SPILT] +=
        stages * share_missing((double)s->strip_at +
                                   (weights < (double)s->strip_at ? weights : (double)s->strip_at) / 2,
                               brisk_settings()->l2_bytes);
}

double brisk_conv_cost(const brisk_conv_plan *plan, bool runs_once) {
    tally t = {{0}};
    if (is_winograd(plan->choice.method))
        count_winograd(&t, &plan->problem, &plan->winograd);
    else
        count_windowed(&t, &plan->problem, &plan->windowed);
    double cycles = 0;
    for (int kind = 0; kind < WORK_KINDS; kind++)
        cycles += prices[kind] * t.amounts[kind];
    if (plan->threads > 1) /* the jobs of the busiest thread, and a little for one that starts late */
        cycles *= (pieces_of(plan->jobs, plan->threads) + 0.1) / (double)plan->jobs;
    return cycles + (runs_once ? CYCLES_PER_PREPARED_BYTE * (double)plan->table_bytes : 0);
}
