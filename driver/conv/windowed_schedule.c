#include "driver/conv/windowed_schedule.h"

#include "driver/conv/regions.h"

#include <string.h>

enum {
    /* The window and the sums share L2 with the weights that stream through it. */
    WINDOW_BYTES = 256 << 10,
    SUMS_BYTES = 128 << 10,
    MOST_PIXELS = 4096,
    STRIP_DEPTH = 96, /* the channels of a pointwise tile's pixels that stay in L1 */
};

static block_sizes block_of(const windowed_schedule *s, const conv_problem *p, ptrdiff_t pixels) {
    const ptrdiff_t rows = p->y.outputs, cols = cut_cols(s, p), lanes = kernels_of(p)->lanes;
    if (s->method == CONV_PLANES) { /* it keeps nothing, so the largest wish may stand for any image */
        const ptrdiff_t most =
            pixels == MOST_PIXELS ? rows : round_up(divide_up(pixels, cols), PLANES_TILE_ROWS);
        return (block_sizes){1, even_piece(rows, most, PLANES_TILE_ROWS), cols};
    }
    if (s->method == CONV_PIXELS && s->is_in_place)
        return (block_sizes){1, 1,
                             smaller(cols, even_piece(cols, pixels, kernels_of(p)->tile_vectors * lanes))};
    if (pixels < cols)
        return (block_sizes){1, 1, smaller(cols, even_piece(cols, pixels, pixels % lanes ? 1 : lanes))};
    if (pixels < rows * cols)
        return (block_sizes){1, even_piece(rows, pixels / cols, 1), cols};
    return (block_sizes){even_piece(p->batch, pixels / (rows * cols), 1), rows, cols};
}

/* The largest block of at most `pixels` whose window has room for one pass. Returns the channels that fit. */
static ptrdiff_t fit_block(windowed_schedule *s, const conv_problem *p, ptrdiff_t pixels) {
    const ptrdiff_t least = s->direction == ALONG_CHANNELS ? s->panel : s->pass_channels;
    /* A window that is little more than one output's would be copied again for nearly every output. */
    const ptrdiff_t room = larger(WINDOW_BYTES / bytes_of(p->type), least * (taps_of(p) + taps_of(p) / 2));
    for (;; pixels /= 2) {
        s->block = block_of(s, p, pixels);
        if (s->is_in_place)
            return p->groups * p->channels;
        brisk_window_choose(&s->window, p, s->direction, s->block);
        const ptrdiff_t channels = room / s->window.entries;
        if (channels >= least || pixels == 1)
            return larger(channels, least);
    }
}

/* Where the sums of one filter end, when they lie as the window's pixels do. */
static ptrdiff_t planar_sums_bytes(const windowed_schedule *s) {
    const pixel_place end = {s->block.images - 1, s->block.rows - 1, s->block.cols};
    return odd_lines(offset_of(&s->window.steps, end, 0));
}

static void fit_filters(windowed_schedule *s, const conv_problem *p, ptrdiff_t filters, ptrdiff_t channels) {
    const ptrdiff_t pixels = s->block.images * s->block.rows * s->block.cols;
    if (s->method == CONV_PLANES && s->block.rows < p->y.outputs) /* so that jobs follow the memory */
        filters = smaller(filters, p->filters);
    if (s->is_staged) /* along the pixels, the sums have the gaps that the window's rows have */
        filters = smaller(filters, SUMS_BYTES / bytes_of(p->type) /
                                       (s->direction == ALONG_PIXELS
                                            ? s->window.entries / (s->window.y.phases * s->window.x.phases)
                                            : pixels));
    s->groups = 1;
    s->filters = p->filters;
    s->window_channels = p->channels;
    if (slides(s)) {
        s->groups = p->groups;
    } else if (s->direction == ALONG_CHANNELS) {
        s->groups =
            even_piece(p->groups, larger(smaller(filters, channels) / s->panel, 1) * s->panel, s->panel);
    } else if (filters >= s->padded_filters && channels >= p->channels) {
        s->groups = even_piece(p->groups, smaller(filters / s->padded_filters, channels / p->channels), 1);
    } else {
        s->filters = even_piece(p->filters, larger(filters / s->panel, 1) * s->panel, s->panel);
        s->window_channels =
            even_piece(p->channels, channels / s->pass_channels * s->pass_channels, s->pass_channels);
    }
}

/* Returns the bytes of staged sums. */
static ptrdiff_t lay_out_sums(windowed_schedule *s, const conv_problem *p) {
    const ptrdiff_t element = bytes_of(p->type), lanes = s->lanes;
    const ptrdiff_t filters = s->groups * s->filters;
    if (!s->is_staged) {
        s->sums = p->out;
        return 0;
    }
    if (s->direction == ALONG_PIXELS) {
        s->sums = s->window.steps;
        s->sums.box.channel = planar_sums_bytes(s);
        return filters * s->sums.box.channel;
    }
    /* The idle lanes of one group's last vector must not reach the next group's sums. */
    const ptrdiff_t pixel =
        odd_lines(element * (s->direction == ALONG_CHANNELS ? round_up(filters, lanes)
                                                            : s->groups * round_up(s->filters, lanes)));
    s->sums = (tensor_steps){s->block.rows * s->block.cols * pixel, {element, s->block.cols * pixel, pixel}};
    return s->block.images * s->sums.image;
}

/* A tile reads a pixel's channels faster side by side, which repays transposing a much-used window. */
static bool repays_transposing(const windowed_schedule *s, const conv_problem *p) {
    enum { LEAST_USES = 256 };
    return s->window_channels >= kernels_of(p)->lanes && s->filters * taps_of(p) >= LEAST_USES;
}

/* Its places fit a narrow integer, and offsets into its padding do not overflow. */
static bool is_modest(const conv_axis *a) {
    return larger(larger(a->inputs, a->pad),
                  larger(capped_product(a->outputs, a->stride), capped_product(a->taps, a->dilation))) <=
           PLANES_MOST_EXTENT;
}

static bool can_skip(const conv_problem *p) {
    return p->skips_padding && is_modest(&p->y) && is_modest(&p->x);
}

static bool can_slide(const conv_problem *p) {
    const ptrdiff_t lanes = kernels_of(p)->lanes;
    const bool has_kernel = is_depthwise(p)
                                ? p->x.taps % 2 == 1 && p->x.taps >= 3 && p->x.taps <= SLIDE_MOST_TAPS
                                : p->x.taps == SLIDE_MIXED_TAPS;
    return p->is_nhwc && p->filters == p->channels && lanes % p->channels == 0 &&
           p->groups * p->channels >= lanes && has_kernel &&
           p->x.stride <= (p->x.dilation == 1 ? SLIDE_MOST_STRIDE : 1) && p->y.taps <= SLIDE_MOST_ROWS &&
           can_skip(p);
}

bool brisk_windowed_suits(const conv_problem *p, conv_method method) {
    switch (method) {
    case CONV_CHANNELS:
        return is_one_pass(p) && (is_depthwise(p) || can_slide(p));
    case CONV_PLANES:
        return is_one_pass(p) && !p->is_nhwc && p->x.stride <= 2 && can_skip(p);
    case CONV_REGIONS:
        return can_skip(p) && brisk_has_regions(p);
    default:
        return true;
    }
}

static void choose_passes(windowed_schedule *s, const conv_problem *p, conv_method method, ptrdiff_t lanes) {
    s->method = method;
    s->direction = direction_of(method);
    s->lanes = lanes;
    s->padded_filters = s->direction == ALONG_FILTERS ? round_up(p->filters, lanes) : p->filters;
    s->panel = s->direction == ALONG_FILTERS ? smaller(panel_of_vectors(p), s->padded_filters)
               : method == CONV_PIXELS       ? even_piece(p->filters, kernels_of(p)->tile_cols, 1)
               : method == CONV_PLANES       ? 1
                                             : lanes;
    const ptrdiff_t depth = method == CONV_PIXELS && taps_of(p) == 1 ? STRIP_DEPTH : PASS_DEPTH;
    s->pass_channels =
        method == CONV_REGIONS ? p->channels : even_piece(p->channels, larger(depth / taps_of(p), 1), 1);
}

static void choose_copies(windowed_schedule *s, const conv_problem *p) {
    switch (s->method) {
    case CONV_PIXELS:
        s->is_in_place = !p->is_nhwc && is_pointwise(p) && p->y.inputs == 1 && p->x.stride == 1 &&
                         p->x.outputs >= s->lanes;
        break;
    case CONV_CHANNELS:
        s->is_in_place = can_slide(p);
        break;
    case CONV_FILTERS:
        s->is_in_place = p->is_nhwc && is_pointwise(p);
        break;
    default:
        s->is_in_place = true;
    }
    s->is_staged =
        s->direction == ALONG_FILTERS ? !p->is_nhwc || s->padded_filters > p->filters : !s->is_in_place;
}

static void lay_out_scratch(windowed_schedule *s, const conv_problem *p) {
    if (s->is_in_place)
        brisk_window_in_place(&s->window, p);
    else if (s->direction == ALONG_CHANNELS)
        brisk_window_lay_out(&s->window, p, s->block, round_up(s->groups, kernels_of(p)->lanes), false);
    else
        brisk_window_lay_out(&s->window, p, s->block, s->groups * s->window_channels,
                             s->direction == ALONG_PIXELS || (!p->is_nhwc && !repays_transposing(s, p)));
    if (s->method == CONV_REGIONS) /* its lists take the window's place */
        s->window.bytes = region_list_bytes(s->block);
    /* The last vector along the pixels may read past the window, into the sums. */
    s->scratch_bytes = s->window.bytes + lay_out_sums(s, p);
}

void brisk_windowed_schedule(windowed_schedule *s, const conv_problem *p, conv_choice choice) {
    choose_passes(s, p, choice.method,
                  direction_of(choice.method) == ALONG_FILTERS ? narrowest_lanes(p, p->filters)
                                                               : kernels_of(p)->lanes);
    choose_copies(s, p);
    fit_filters(s, p, choice.filters, fit_block(s, p, smaller(choice.pixels, MOST_PIXELS)));
    lay_out_scratch(s, p);
    s->jobs = divide_up(p->batch, s->block.images) * divide_up(p->y.outputs, s->block.rows) *
              divide_up(cut_cols(s, p), s->block.cols) * divide_up(p->groups, s->groups) *
              divide_up(p->filters, s->filters);
}

void brisk_windowed_schedule_block(windowed_schedule *s, const conv_problem *p, block_sizes block) {
    *s = (windowed_schedule){.block = block, .is_staged = true};
    choose_passes(s, p, CONV_FILTERS, kernels_of(p)->lanes);
    brisk_window_choose(&s->window, p, ALONG_FILTERS, block);
    fit_filters(s, p, s->padded_filters,
                larger(WINDOW_BYTES / bytes_of(p->type) / s->window.entries, s->pass_channels));
    lay_out_scratch(s, p);
}

/* ---- Tables ---- */

typedef struct {
    ptrdiff_t weights, bias, taps, pixels;
} table_bytes;

static bool lists_pixels(const windowed_schedule *s) {
    return s->method == CONV_FILTERS || (s->method == CONV_CHANNELS && !slides(s));
}

static table_bytes table_bytes_of(const windowed_schedule *s, const conv_problem *p) {
    const ptrdiff_t filters = round_up(p->groups * s->padded_filters, kernels_of(p)->lanes);
    const ptrdiff_t element = bytes_of(p->type), offset = sizeof(ptrdiff_t);
    return (table_bytes){round_up(filters * p->channels * taps_of(p) * element, CACHE_LINE),
                         round_up(filters * element, CACHE_LINE), s->pass_channels * taps_of(p) * offset,
                         lists_pixels(s) ? s->block.images * s->block.rows * s->block.cols * offset : 0};
}

ptrdiff_t brisk_windowed_table_bytes(const windowed_schedule *s, const conv_problem *p) {
    const table_bytes bytes = table_bytes_of(s, p);
    return round_up(bytes.weights + 2 * bytes.bias + bytes.taps + bytes.pixels, CACHE_LINE);
}

/* Panels lie one after another, each as [term][filter]. Their spare filters are 0. The terms are in the
   caller's order, but CONV_REGIONS has all channels of a tap together. */
static void pack_group(char *to, const windowed_schedule *s, const conv_problem *p, ptrdiff_t filters,
                       const char *weights) {
    const conv_kernels *k = kernels_of(p);
    const ptrdiff_t element = bytes_of(p->type), taps = taps_of(p), depth = p->channels * taps;
    const ptrdiff_t padded = s->direction == ALONG_PIXELS ? filters : round_up(filters, s->lanes);
    const box_steps from = {depth * element, taps * element, element};
    for (ptrdiff_t f = 0; f < filters; f += s->panel) {
        const ptrdiff_t line = smaller(s->panel, padded - f) * element,
                        count = smaller(s->panel, filters - f);
        const box_steps steps = s->method == CONV_REGIONS && taps > 1
                                    ? (box_steps){element, line, p->channels * line}
                                    : (box_steps){element, taps * line, line};
        char *const panel = to + f * depth * element;
        k->clear(panel + count * element, (box_steps){element, 0, line},
                 (box_sizes){line / element - count, 1, depth});
        k->move(panel, steps, weights + f * depth * element, from, (box_sizes){count, p->channels, taps});
    }
}

/* In the order of conv_row. */
static void pack_for_sliding(char *to, const windowed_schedule *s, const conv_problem *p,
                             const char *weights) {
    const ptrdiff_t element = bytes_of(p->type), vector = s->lanes * element,
                    filters = p->groups * p->filters;
    const ptrdiff_t taps = taps_of(p) * element, row = p->x.taps * element, turn = p->x.taps * vector;
    for (ptrdiff_t f = 0; f < filters; f += s->lanes, to += p->y.taps * p->channels * turn) {
        const char *const first = weights + smaller(f, filters - s->lanes) * p->channels * taps;
        for (ptrdiff_t lane = 0; lane < p->channels; lane++) /* and the same one of each other group */
            for (ptrdiff_t t = 0; t < p->channels; t++)
                kernels_of(p)->move(to + t * turn + lane * element,
                                    (box_steps){p->channels * element, p->channels * turn, vector},
                                    first + (lane * p->channels + (lane ^ t)) * taps,
                                    (box_steps){p->channels * p->channels * taps, row, element},
                                    (box_sizes){s->lanes / p->channels, p->y.taps, p->x.taps});
    }
}

static void pack_weights(char *to, const windowed_schedule *s, const conv_problem *p, const char *weights) {
    const ptrdiff_t filter_bytes = p->channels * taps_of(p) * bytes_of(p->type);
    if (s->method == CONV_PLANES)
        memcpy(to, weights, (size_t)(p->groups * p->filters * filter_bytes));
    else if (slides(s))
        pack_for_sliding(to, s, p, weights);
    else if (s->method == CONV_CHANNELS)
        pack_group(to, s, p, p->groups, weights);
    else
        for (ptrdiff_t g = 0; g < p->groups; g++)
            pack_group(to + g * s->padded_filters * filter_bytes, s, p, p->filters,
                       weights + g * p->filters * filter_bytes);
}

conv_tables brisk_windowed_tables(char *memory, const windowed_schedule *s, const conv_problem *p,
                                  const char *weights, const char *bias) {
    const table_bytes bytes = table_bytes_of(s, p);
    const ptrdiff_t element = bytes_of(p->type);
    char *const taps = memory + bytes.weights + 2 * bytes.bias;
    const conv_tables t = {memory, memory + bytes.weights, taps - bytes.bias, (ptrdiff_t *)taps,
                           (ptrdiff_t *)(taps + bytes.taps)};
    memset(t.bias, 0, 2 * (size_t)bytes.bias);
    const ptrdiff_t together = s->padded_filters > p->filters ? 1 : p->groups;
    for (ptrdiff_t g = 0; bias && g < p->groups; g += together)
        memcpy(t.bias + g * s->padded_filters * element, bias + g * p->filters * element,
               (size_t)(together * p->filters * element));
    pack_weights(t.weights, s, p, weights);
    if (s->method == CONV_REGIONS)
        brisk_list_region_terms(t.taps, p);
    else if (s->method != CONV_PLANES && !slides(s))
        brisk_window_list_taps(t.taps, &s->window, p, s->pass_channels);
    if (lists_pixels(s))
        brisk_window_list_pixels(t.pixels, &s->window, s->block);
    return t;
}
