/* The blocks of the windowed routes, and their tables. */
#include "driver/conv/windowed.h"

#include <string.h>

enum {
    /* The window and the sums share L2 with the weights that stream through it. */
    WINDOW_BYTES = 256 << 10,
    SUMS_BYTES = 128 << 10,
    MOST_PIXELS = 4096,
};

static block_sizes block_of(const conv_problem *p, ptrdiff_t pixels) {
    const ptrdiff_t rows = p->y.outputs, cols = p->x.outputs, lanes = kernels_of(p)->lanes;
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
        s->block = block_of(p, pixels);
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
    if (s->is_staged) /* along the pixels, the sums have the gaps that the window's rows have */
        filters = smaller(filters, SUMS_BYTES / bytes_of(p->type) /
                                       (s->direction == ALONG_PIXELS
                                            ? s->window.entries / (s->window.y.phases * s->window.x.phases)
                                            : pixels));
    s->groups = 1;
    s->filters = p->filters;
    s->window_channels = p->channels;
    if (s->direction == ALONG_CHANNELS) {
        s->groups = s->is_in_place
                        ? p->groups
                        : even_piece(p->groups, larger(smaller(filters, channels) / s->panel, 1) * s->panel,
                                     s->panel);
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
    const ptrdiff_t element = bytes_of(p->type), lanes = kernels_of(p)->lanes;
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

static bool can_slide(const conv_problem *p) {
    return (p->x.taps == 3 || p->x.taps == 5) && p->x.dilation == 1 && p->x.stride <= SLIDE_MOST_STRIDE &&
           p->y.taps <= SLIDE_MOST_ROWS;
}

static void choose_passes(windowed_schedule *s, const conv_problem *p, conv_direction direction) {
    const conv_kernels *k = kernels_of(p);
    s->direction = direction;
    s->panel = direction == ALONG_FILTERS  ? panel_of_vectors(p)
               : direction == ALONG_PIXELS ? even_piece(p->filters, k->tile_cols, 1)
                                           : k->lanes;
    s->padded_filters = direction == ALONG_FILTERS ? round_up(p->filters, k->lanes) : p->filters;
    s->pass_channels = even_piece(p->channels, larger(PASS_DEPTH / taps_of(p), 1), 1);
}

static void lay_out_scratch(windowed_schedule *s, const conv_problem *p) {
    if (s->is_in_place)
        brisk_window_in_place(&s->window, p);
    else if (s->direction == ALONG_CHANNELS)
        brisk_window_lay_out(&s->window, p, s->block, round_up(s->groups, kernels_of(p)->lanes), false);
    else
        brisk_window_lay_out(&s->window, p, s->block, s->groups * s->window_channels,
                             s->direction == ALONG_PIXELS || (!p->is_nhwc && !repays_transposing(s, p)));
    /* The last vector along the pixels may read past the window, into the sums. */
    s->scratch_bytes = s->window.bytes + lay_out_sums(s, p);
}

void brisk_windowed_schedule(windowed_schedule *s, const conv_problem *p, conv_choice choice) {
    const conv_direction direction = (conv_direction)choice.method;
    choose_passes(s, p, direction);
    s->is_staged = direction == ALONG_PIXELS || !p->is_nhwc ||
                   (direction == ALONG_FILTERS ? p->filters : p->groups) % kernels_of(p)->lanes != 0;
    s->is_in_place = direction == ALONG_CHANNELS
                         ? !s->is_staged && can_slide(p)
                         : direction == ALONG_FILTERS && p->is_nhwc && is_pointwise(p);
    fit_filters(s, p, choice.filters, fit_block(s, p, smaller(choice.pixels, MOST_PIXELS)));
    lay_out_scratch(s, p);
    s->jobs = divide_up(p->batch, s->block.images) * divide_up(p->y.outputs, s->block.rows) *
              divide_up(p->x.outputs, s->block.cols) * divide_up(p->groups, s->groups) *
              divide_up(p->filters, s->filters);
}

void brisk_windowed_schedule_block(windowed_schedule *s, const conv_problem *p, block_sizes block) {
    *s = (windowed_schedule){.block = block, .is_staged = true};
    choose_passes(s, p, ALONG_FILTERS);
    brisk_window_choose(&s->window, p, ALONG_FILTERS, block);
    fit_filters(s, p, s->padded_filters,
                larger(WINDOW_BYTES / bytes_of(p->type) / s->window.entries, s->pass_channels));
    lay_out_scratch(s, p);
}

/* ---- Tables ---- */

typedef struct {
    ptrdiff_t weights, bias, taps, pixels;
} table_bytes;

static table_bytes table_bytes_of(const windowed_schedule *s, const conv_problem *p) {
    const ptrdiff_t filters = round_up(p->groups * s->padded_filters, kernels_of(p)->lanes);
    const ptrdiff_t element = bytes_of(p->type), offset = sizeof(ptrdiff_t);
    return (table_bytes){round_up(filters * p->channels * taps_of(p) * element, CACHE_LINE),
                         round_up(filters * element, CACHE_LINE), s->pass_channels * taps_of(p) * offset,
                         s->block.images * s->block.rows * s->block.cols * offset};
}

ptrdiff_t brisk_windowed_table_bytes(const windowed_schedule *s, const conv_problem *p) {
    const table_bytes bytes = table_bytes_of(s, p);
    return round_up(bytes.weights + 2 * bytes.bias + bytes.taps + bytes.pixels, CACHE_LINE);
}

/* Panels lie one after another, each as [term][filter]. Their spare filters are 0. */
static void pack_group(const conv_tables *t, const windowed_schedule *s, const conv_problem *p,
                       ptrdiff_t filters, const char *weights, const char *bias) {
    const conv_kernels *k = kernels_of(p);
    const ptrdiff_t element = bytes_of(p->type), depth = p->channels * taps_of(p);
    const ptrdiff_t padded = s->direction == ALONG_PIXELS ? filters : round_up(filters, k->lanes);
    for (ptrdiff_t f = 0; f < filters; f += s->panel) {
        const ptrdiff_t width = smaller(s->panel, padded - f), count = smaller(s->panel, filters - f);
        const box_steps steps = {element, 0, width * element};
        char *const panel = t->weights + f * depth * element;
        k->clear(panel + count * element, steps, (box_sizes){width - count, 1, depth});
        k->move(panel, steps, weights + f * depth * element, (box_steps){depth * element, 0, element},
                (box_sizes){count, 1, depth});
    }
    if (bias)
        memcpy(t->bias, bias, (size_t)(filters * element));
}

conv_tables brisk_windowed_tables(char *memory, const windowed_schedule *s, const conv_problem *p,
                                  const char *weights, const char *bias) {
    const table_bytes bytes = table_bytes_of(s, p);
    const ptrdiff_t element = bytes_of(p->type), filter_bytes = p->channels * taps_of(p) * element;
    char *const taps = memory + bytes.weights + 2 * bytes.bias;
    const conv_tables t = {memory, memory + bytes.weights, taps - bytes.bias, (ptrdiff_t *)taps,
                           (ptrdiff_t *)(taps + bytes.taps)};
    memset(t.bias, 0, 2 * (size_t)bytes.bias);
    if (s->direction == ALONG_CHANNELS)
        pack_group(&t, s, p, p->groups, weights, bias);
    for (ptrdiff_t g = 0; g < p->groups && s->direction != ALONG_CHANNELS; g++) {
        const conv_tables group = {.weights = t.weights + g * s->padded_filters * filter_bytes,
                                   .bias = t.bias + g * s->padded_filters * element};
        pack_group(&group, s, p, p->filters, weights + g * p->filters * filter_bytes,
                   bias ? bias + g * p->filters * element : NULL);
    }
    if (slides(s))
        return t;
    brisk_window_list_taps(t.taps, &s->window, p, s->pass_channels);
    brisk_window_list_pixels(t.pixels, &s->window, s->block);
    return t;
}
