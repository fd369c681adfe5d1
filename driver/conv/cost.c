/* The cost model. It counts what a schedule does, and gives each kind of work a price in cycles. The prices
   are a least-squares fit to timings of random layers and blocks: up to SCATTERED on an Intel Skylake server,
   and from there on an AMD Zen 4 with both instruction sets. */
#include "driver/conv/cost.h"

#include "driver/conv/agenda.h"
#include "driver/conv/regions.h"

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
    IN_PLANES,   /* terms of tiles that read the caller's planes where they are, each from another line */
    ALIASED,     /* those among them whose lines fall into few sets of the caches, or come from afar */
    LISTED,      /* pixels of regions */
    MASKED,      /* loads of the tiles of planes; with a stride, two of them and their merging */
    COLUMNS,     /* of a filter, in those tiles */
    PLANE_TILES,
    SLID, /* rows of a filter that slide over a vector of outputs */
    WIDE, /* MULTIPLYING again if a vector has 64 bytes, which some processors take in two halves */
    WORK_KINDS
} work_kind;

static const double prices[WORK_KINDS] = {
    [MULTIPLYING] = 1.2, [SPLIT_LOADS] = 0.22, [TILES] = 30,       [TILE_SUMS] = 1,    [PASSES] = 43,
    [JOBS] = 220,        [MOVES] = 100,        [COPIED] = 6.6,     [TURNED] = 6.5,     [GATHERED] = 2,
    [TRANSFORMED] = 4.4, [PIECES] = 130,       [FROM_L2] = 0.005,  [FROM_FAR] = 0.034, [WAITING] = 0.5,
    [SPILT] = 0.064,     [SCATTERED] = 18,     [IN_PLANES] = 0.6,  [ALIASED] = 2.5,    [LISTED] = 6,
    [MASKED] = 0.7,      [COLUMNS] = 3,        [PLANE_TILES] = 65, [SLID] = 0.45,      [WIDE] = 0.45,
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
        times * runs * share_missing((double)(input_bytes(p) + output_bytes(p)), brisk_machine()->l2_bytes);
}

/* Weights that are read `times` over, beside scratch memory. */
static void count_weights(tally *t, double times, double bytes, ptrdiff_t scratch_bytes) {
    const double missing = share_missing(bytes + (double)scratch_bytes, brisk_machine()->l2_bytes);
    t->amounts[FROM_L2] += times * bytes;
    t->amounts[FROM_FAR] += times * bytes * missing;
    t->amounts[WAITING] +=
        at_least(times * bytes * missing / FAR_BYTES_PER_CYCLE - 0.8 * t->amounts[MULTIPLYING], 0);
}

/* The taps that meet the image, on average. */
static double taps_within(const conv_axis *a) {
    ptrdiff_t taps = 0;
    for (stretch s = {0}; s.first + s.count < a->outputs; taps += s.count * s.taps)
        s = brisk_stretch_from(a, s.first + s.count, a->outputs);
    return (double)taps / (double)a->outputs;
}

/* The first of the panels waits for an input that is not in L2. */
static void count_in_planes(tally *t, const conv_problem *p, double terms, double panels) {
    enum { ALIASING_BYTES = 1024, WAYS = 8 };
    const bool aliases = p->in.box.channel % ALIASING_BYTES == 0;
    t->amounts[IN_PLANES] += terms;
    if (p->channels > WAYS)
        t->amounts[ALIASED] +=
            terms * (aliases ? 1
                             : share_missing((double)input_bytes(p), brisk_machine()->l2_bytes) / panels /
                                   (double)taps_of(p));
}

static void count_regions(tally *t, const conv_problem *p, const windowed_schedule *s) {
    const double panels = pieces_of(p->filters, s->panel), vectors = pieces_of(p->filters, s->lanes) / panels;
    const double times = (double)(p->batch * p->groups) / (double)s->block.images * panels;
    const ptrdiff_t depth = brisk_region_passes(p).depth;
    /* With several taps, a tile's lines of the planes have left L1 when it comes back to them. */
    const double revisits = taps_of(p) > 1 ? 4 : 1;
    stretches ys, xs;
    brisk_list_stretches(&ys, &p->y, 0, p->y.outputs);
    brisk_list_stretches(&xs, &p->x, 0, p->x.outputs);
    for (const stretch *y = ys.items; y < ys.items + ys.count; y++) {
        for (const stretch *x = xs.items; x < xs.items + xs.count; x++) {
            const ptrdiff_t rows = smaller(y->count, s->block.rows), cols = smaller(x->count, s->block.cols),
                            terms = y->taps * x->taps * p->channels;
            const double passes = x->taps == p->x.taps
                                      ? pieces_of(terms, depth)
                                      : (double)y->taps * pieces_of(x->taps * p->channels, depth);
            const double blocks = times * (double)(y->count * x->count) / (double)(rows * cols);
            count_passes(t, kernels_of(p), blocks * passes, (double)terms / passes, vectors,
                         s->block.images * rows * cols);
            /* A tile reads more lines when it spans more rows or images. */
            const double lines = (double)p->x.stride / (double)kernels_of(p)->tile_cols +
                                 1 / (double)p->x.outputs +
                                 (s->block.images > 1 ? 1 / (double)(rows * cols) : 0);
            if (!p->is_nhwc)
                count_in_planes(t, p,
                                blocks * (double)(terms * s->block.images * rows * cols) * lines * revisits,
                                panels);
        }
    }
    t->amounts[LISTED] +=
        (double)pixels_of(p) * pieces_of(p->filters, s->filters) * pieces_of(p->groups, s->groups);
}

/* A tile does not leave out the rows below its last output, unless they are below the image too. */
static void count_planes(tally *t, const conv_problem *p, ptrdiff_t lanes) {
    const bool shares = shares_rows(&p->y, &p->x);
    const ptrdiff_t phases = shares ? p->y.dilation : 1;
    const double planes = (double)(p->batch * p->groups * p->filters),
                 across = pieces_of(p->x.outputs, lanes);
    const double bands = (double)phases * pieces_of(divide_up(p->y.outputs, phases), PLANES_TILE_ROWS);
    const double columns = planes * across * (double)(p->channels * p->x.taps);
    const double terms = (double)p->y.outputs * taps_within(&p->y) + (double)(phases * p->y.taps) / 2;
    const double loads =
        shares ? (double)p->y.inputs + (bands - (double)phases) * (double)(p->y.taps - p->y.stride) : terms;
    t->amounts[MULTIPLYING] += columns * terms / 2;
    const double pairing = kernels_of(p)->doubles_tiles && pairs_filters(&p->y, &p->x)
                               ? pieces_of(p->filters, 2) / (double)p->filters
                               : 1;
    t->amounts[MASKED] += pairing * columns * loads * (p->x.stride == 1 ? 1 : 3);
    t->amounts[COLUMNS] += pairing * columns * bands * (shares ? 1 : (double)p->y.taps);
    t->amounts[TILE_SUMS] += planes * across * (double)p->y.outputs;
    t->amounts[PLANE_TILES] += pairing * planes * bands * across;
}

static void count_sliding(tally *t, const conv_problem *p) {
    enum { LEAST_COLS = 4 }; /* of a tile */
    const ptrdiff_t phases = smaller(p->x.dilation, p->x.outputs);
    const double rows = (double)(p->batch * p->y.outputs * phases);
    const double vectors = rows * (double)round_up(divide_up(p->x.outputs, phases), LEAST_COLS) *
                           pieces_of(p->groups * p->filters, kernels_of(p)->lanes);
    const double slid = vectors * (double)p->channels * taps_within(&p->y);
    t->amounts[MULTIPLYING] += slid * (double)p->x.taps / 2;
    t->amounts[SLID] += slid * (double)p->x.stride;
    t->amounts[TILE_SUMS] += vectors;
    t->amounts[PASSES] += rows;
}

static ptrdiff_t lanes_in_use(const conv_problem *p, const windowed_schedule *s) {
    return s->method == CONV_PLANES ? narrowest_lanes(p, p->x.outputs) : s->lanes;
}

static void count_windowed_passes(tally *t, const conv_problem *p, const windowed_schedule *s,
                                  double blocks) {
    const conv_kernels *k = kernels_of(p);
    const block_sizes b = s->block;
    const double parts = pieces_of(p->channels, s->pass_channels), panels = pieces_of(p->filters, s->panel);
    const double depth = (double)(p->channels * taps_of(p)) / parts,
                 passes = blocks * (double)p->groups * panels * parts;
    if (s->method == CONV_PLANES) {
        count_planes(t, p, lanes_in_use(p, s));
    } else if (s->direction == ALONG_FILTERS) {
        if (s->method == CONV_REGIONS)
            count_regions(t, p, s);
        else
            count_passes(t, k, passes, depth, pieces_of(p->filters, k->lanes) / panels,
                         b.images * b.rows * b.cols);
    } else if (slides(s)) {
        count_sliding(t, p);
    } else if (s->direction == ALONG_CHANNELS) {
        const double vectors = blocks * pieces_of(p->groups, k->lanes) * (double)(b.images * b.rows * b.cols);
        t->amounts[MULTIPLYING] += vectors * depth * 0.7;
        t->amounts[TILE_SUMS] += vectors;
    } else {
        const ptrdiff_t bytes = offset_of(&s->sums, (pixel_place){b.images - 1, b.rows - 1, b.cols}, 0);
        const double vectors = s->is_staged ? pieces_of(bytes, k->lanes * bytes_of(p->type))
                                            : pieces_of(p->x.outputs, k->lanes) * (double)p->batch / blocks,
                     cols = (double)p->filters / panels;
        const double tiles = pieces_of((ptrdiff_t)(vectors + 0.5), k->tile_vectors);
        /* In place, it is read strip by strip. */
        const double window = s->is_in_place ? 0 : (double)(s->window.steps.box.channel * s->pass_channels);
        t->amounts[MULTIPLYING] += passes * tiles * depth * term_cycles(vectors / tiles, cols);
        if (s->is_in_place)
            count_in_planes(t, p, passes * tiles * depth, panels);
        t->amounts[SPLIT_LOADS] +=
            p->x.taps > 1 || (s->is_in_place && p->x.inputs % k->lanes) ? passes * depth * vectors : 0;
        t->amounts[TILES] += passes * tiles / 2;
        t->amounts[TILE_SUMS] += passes * vectors * cols;
        t->amounts[PASSES] += passes;
        t->amounts[FROM_L2] += passes * window * share_missing(window, brisk_machine()->l1_bytes);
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
        t->amounts[SPILT] += bytes * share_missing(bytes, brisk_machine()->l2_bytes) *
                             share_missing(bytes / (double)s->jobs, most_to_prefetch());
    if (s->is_in_place && (s->method == CONV_REGIONS || s->method == CONV_PIXELS)) {
        /* Each panel of regions reads the block's input again. */
        const double input = (double)input_bytes(p), block = input / blocks / (double)p->groups;
        t->amounts[SPILT] += input * (s->method == CONV_REGIONS ? pieces_of(p->filters, s->panel) - 1 : 0) *
                             share_missing(block, brisk_machine()->l2_bytes / 2);
        if (!p->is_nhwc)
            t->amounts[SCATTERED] += blocks *
                                     (double)(p->groups * (p->channels + (s->is_staged ? 0 : p->filters))) *
                                     share_missing(bytes, brisk_machine()->l2_bytes / 2);
    }
    if (!s->is_in_place) {
        const box_steps in = {p->in.box.channel, 0, smaller(w->x.step, p->x.inputs) * p->in.box.col};
        count_moves(
            t, p,
            images * (double)(w->y.phases * w->x.phases * p->channels) / (double)s->window_channels *
                pieces_of(p->filters, s->filters),
            w->steps.box, in,
            (box_sizes){s->groups * s->window_channels, length_of(&w->y, b.rows), length_of(&w->x, b.cols)});
    }
    if (s->is_staged && !p->is_nhwc) /* moving the sums to many planes at once is slow far from L2 */
        t->amounts[SPILT] +=
            (double)output_bytes(p) * share_missing((double)output_bytes(p), 4 * brisk_machine()->l2_bytes);
    const ptrdiff_t together = s->padded_filters > p->filters ? 1 : s->groups;
    if (s->is_staged)
        count_moves(t, p, images * (double)(s->groups * p->filters) / (double)(together * s->filters),
                    s->sums.box, p->out.box, (box_sizes){together * s->filters, b.rows, b.cols});
}

/* The transforms of `channels`, `times` over, and the copies that they need. */
static void count_transforms(tally *t, const conv_problem *p, const winograd_schedule *s, double times,
                             ptrdiff_t channels, bool of_input) {
    const ptrdiff_t lanes = kernels_of(p)->lanes, element = bytes_of(p->type),
                    extra = of_input ? margin_of(s->size) : 0, outputs = outputs_of(s->size);
    const double tiles = times * (double)(p->groups * s->tile_count), vectors = pieces_of(channels, lanes);
    const box_steps image = of_input ? p->in.box : p->out.box;
    t->amounts[TRANSFORMED] += tiles * vectors * (double)positions_of(s->size);
    if (p->is_nhwc) {
        const double edge = s->size == WINOGRAD_2_OF_5 && of_input ? 2.5 : 1.5; /* tiles, on average */
        const double inner =
            at_least((double)s->tile_rows - edge, 0) * at_least((double)s->tile_cols - edge, 0);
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
                               brisk_machine()->l2_bytes);
}

double brisk_conv_cost(const brisk_conv_plan *plan, bool runs_once) {
    tally t = {{0}};
    if (is_winograd(plan->choice.method))
        count_winograd(&t, &plan->problem, &plan->winograd);
    else
        count_windowed(&t, &plan->problem, &plan->windowed);
    const conv_problem *p = &plan->problem;
    const ptrdiff_t lanes =
        is_winograd(plan->choice.method) ? kernels_of(p)->lanes : lanes_in_use(p, &plan->windowed);
    t.amounts[WIDE] = lanes * bytes_of(p->type) == CACHE_LINE ? t.amounts[MULTIPLYING] : 0;
    double cycles = 0;
    for (int kind = 0; kind < WORK_KINDS; kind++)
        cycles += prices[kind] * t.amounts[kind];
    if (plan->threads > 1) /* the jobs of the busiest thread, and a little for one that starts late */
        cycles *= (pieces_of(plan->jobs, plan->threads) + 0.1) / (double)plan->jobs;
    return cycles + (runs_once ? CYCLES_PER_PREPARED_BYTE * (double)plan->table_bytes : 0);
}
