#include "driver/conv/winograd.h"

#include "driver/conv/agenda.h"
#include "driver/conv/windowed_schedule.h"

#include <string.h>

/* The most for a block's tiles, and as much for its sums. */
enum { STAGE_BYTES = 3 << 20 };

static void lay_out_scratch(winograd_schedule *s, const conv_problem *p) {
    const ptrdiff_t lanes = kernels_of(p)->lanes, vector = lanes * bytes_of(p->type);
    s->vector_step = s->tiles * vector;
    s->tiles_position = odd_lines(divide_up(s->channels, lanes) * s->vector_step);
    s->sums_position = odd_lines(s->filters / lanes * s->vector_step);
    s->tiles_at = positions_of(s->size) * s->sums_position;
    /* Tiles that are used once make way for the sums of the next position, while still in the cache. */
    if (s->channels == s->padded_channels && s->filters >= smaller(s->share, s->padded_filters))
        s->tiles_at = s->tiles_position = s->sums_position = larger(s->tiles_position, s->sums_position);
    s->strip_at = s->tiles_at + positions_of(s->size) * s->tiles_position;
    s->peak_bytes =
        side_of(s->size) * (s->tiles * outputs_of(s->size) + lanes + margin_of(s->size)) * bytes_of(p->type);
    const ptrdiff_t plain_bytes = s->plain.scratch_bytes + PLAIN_PIXELS * (ptrdiff_t)sizeof(ptrdiff_t);
    s->runs_at = larger(s->strip_at + side_of(s->size) * STRIP_VECTORS * vector,
                        larger(2 * s->peak_bytes, plain_bytes));
    s->scratch_bytes = s->runs_at + 2 * s->tiles * (ptrdiff_t)sizeof(run_of_tiles);
}

void brisk_winograd_schedule(winograd_schedule *s, const conv_problem *p, conv_choice choice) {
    s->size = p->x.taps == 5 ? WINOGRAD_2_OF_5 : winograd_size_of(choice.method);
    const ptrdiff_t outputs = outputs_of(s->size);
    s->tile_rows = divide_up(p->y.outputs, outputs);
    s->tile_cols = divide_up(p->x.outputs, outputs);
    s->tile_count = p->batch * s->tile_rows * s->tile_cols;
    s->padded_channels = round_up(p->channels, smaller(WINOGRAD_DEPTH_STEP, kernels_of(p)->lanes));
    s->padded_filters = round_up(p->filters, kernels_of(p)->lanes);
    s->panel = panel_of_vectors(p);

    /* The channels or filters that fit a stage, times its tiles. */
    const ptrdiff_t room = STAGE_BYTES / (positions_of(s->size) * bytes_of(p->type));
    s->tiles = even_piece(s->tile_count,
                          smaller(choice.pixels, smaller(WINOGRAD_MOST_TILES, room / WINOGRAD_DEPTH)), 1);
    s->channels =
        even_piece(s->padded_channels, room / s->tiles / WINOGRAD_DEPTH * WINOGRAD_DEPTH, WINOGRAD_DEPTH);
    const ptrdiff_t share = round_up(divide_up(s->padded_filters, choice.shares), s->panel);
    const ptrdiff_t most = larger(smaller(choice.filters, room / s->tiles) / s->panel, 1) * s->panel;
    s->filters = smaller(even_piece(share, most, s->panel), s->padded_filters);
    s->share = round_up(share, s->filters);
    s->jobs = p->groups * divide_up(s->tile_count, s->tiles) * divide_up(s->padded_filters, s->share);
    const ptrdiff_t plain_cols = smaller(PLAIN_PIXELS / outputs, (s->tiles + 1) * side_of(s->size));
    brisk_windowed_schedule_block(&s->plain, p, (block_sizes){1, outputs, plain_cols});
    lay_out_scratch(s, p);
}

static void transform_block(char *to, const winograd_schedule *s, const conv_problem *p, const char *group,
                            ptrdiff_t filter, ptrdiff_t channel) {
    const ptrdiff_t element = bytes_of(p->type);
    const ptrdiff_t filters = smaller(s->filters, s->padded_filters - filter),
                    channels = smaller(s->channels, s->padded_channels - channel);
    if (channel + channels > p->channels)
        memset(to, 0, (size_t)(positions_of(s->size) * filters * channels * element));
    for (ptrdiff_t f = 0; f < filters; f += s->panel) {
        const ptrdiff_t width = smaller(s->panel, filters - f);
        kernels_of(p)->transforms[s->size].filters(to + f * channels * element, filters * channels * element,
                                                   group + ((filter + f) * p->channels + channel * width) *
                                                               taps_of(p) * element,
                                                   smaller(channels, p->channels - channel), width);
    }
}

void brisk_winograd_transform_weights(char *to, const winograd_schedule *s, const conv_problem *p,
                                      const char *panels) {
    const ptrdiff_t group_bytes = s->padded_filters * p->channels * taps_of(p) * bytes_of(p->type);
    for (ptrdiff_t g = 0; g < p->groups; g++)
        for (ptrdiff_t f = 0; f < p->filters; f += s->filters)
            for (ptrdiff_t c = 0; c < p->channels; c += s->channels)
                transform_block(to + block_of_weights(s, p, g, f, c), s, p, panels + g * group_bytes, f, c);
}

static void multiply(const winograd_work *w, const tile_block *filters, ptrdiff_t channel,
                     conv_agenda *agenda) {
    const conv_problem *p = w->problem;
    const winograd_schedule *s = w->schedule;
    const conv_kernels *k = kernels_of(p);
    const ptrdiff_t element = bytes_of(p->type), across = s->tiles * element;
    const ptrdiff_t channels = smaller(s->channels, s->padded_channels - channel),
                    width = smaller(s->filters, s->padded_filters - filters->first);
    const bool looks_ahead = transformed_weight_bytes(s, p) > brisk_machine()->l2_bytes / 4;
    winograd_product product = {
        .weights = w->weights + block_of_weights(s, p, filters->list->group, filters->first, channel),
        .count = filters->list->tiles,
        .vector_step = s->vector_step,
        .looks_ahead = looks_ahead,
        .agenda = agenda};
    for (ptrdiff_t i = 0; i < positions_of(s->size); i++) {
        for (ptrdiff_t f = 0; f < width; f += s->panel) {
            product.width = smaller(s->panel, width - f);
            product.sums = w->scratch + i * s->sums_position + f * across;
            for (ptrdiff_t c = 0; c < channels; c += WINOGRAD_DEPTH) {
                product.depth = smaller(WINOGRAD_DEPTH, channels - c);
                product.tiles = w->scratch + s->tiles_at + i * s->tiles_position + c * across;
                product.accumulates = channel + c > 0;
                k->multiply(&product);
                product.weights += product.depth * product.width * element;
            }
        }
    }
}

/* The start of the row after those that the tiles before `end` read (`extra` is the margin less the padding)
 * or write. */
static pixel_place frontier(const winograd_schedule *s, ptrdiff_t end, ptrdiff_t extra, ptrdiff_t rows) {
    const pixel_place last = place_of(s, smaller(end, s->tile_count) - 1);
    return (pixel_place){last.image, larger(0, smaller(last.row + outputs_of(s->size) + extra, rows)), 0};
}

/* The rows that the tiles from `start` to before `end` are the first to touch. */
static memory_runs new_rows(const winograd_work *w, bool of_input, ptrdiff_t group, ptrdiff_t start,
                            ptrdiff_t end) {
    const conv_problem *p = w->problem;
    const ptrdiff_t extra = of_input ? margin_of(w->schedule->size) - p->y.pad : 0,
                    rows = of_input ? p->y.inputs : p->y.outputs;
    const ptrdiff_t channels = of_input ? p->channels : p->filters;
    const pixel_place to = frontier(w->schedule, end, extra, rows),
                      before = start > 0 ? frontier(w->schedule, start, extra, rows) : (pixel_place){0};
    return runs_between(p, of_input ? w->operands.in : w->operands.out, of_input ? &p->in : &p->out,
                        (pixel_place){to.image, before.image == to.image ? before.row : 0, 0}, to,
                        group * channels, channels);
}

/* This job's output, then the next one's input. */
static conv_agenda agenda_for(const winograd_work *w, ptrdiff_t group, ptrdiff_t first, ptrdiff_t end,
                              ptrdiff_t filters) {
    const winograd_schedule *s = w->schedule;
    if (filters < w->problem->filters) /* other threads have the other shares */
        return (conv_agenda){0};
    return agenda_of(w->problem, new_rows(w, false, group, first, end),
                     new_rows(w, true, group, end, end + s->tiles),
                     positions_of(s->size) * divide_up(filters, s->panel) * s->padded_channels *
                         divide_up(end - first, kernels_of(w->problem)->tile_cols));
}

static void run_stages(const winograd_work *w, const tile_block *share, conv_agenda *agenda) {
    const conv_problem *p = w->problem;
    const winograd_schedule *s = w->schedule;
    const ptrdiff_t end = share->first + share->count;
    for (tile_block filters = *share, channels = *share; filters.first < end; filters.first += s->filters) {
        filters.count = smaller(s->filters, end - filters.first);
        for (channels.first = 0; channels.first < p->channels; channels.first += s->channels) {
            channels.count = smaller(s->channels, p->channels - channels.first);
            if (filters.first == share->first || s->channels < p->channels) /* else they are still there */
                brisk_winograd_read(w, &channels);
            multiply(w, &filters, channels.first, agenda);
        }
        brisk_winograd_write(w, &filters);
    }
}

void brisk_winograd_run(const winograd_work *w, ptrdiff_t job) {
    const winograd_schedule *s = w->schedule;
    const ptrdiff_t shares = divide_up(s->padded_filters, s->share),
                    blocks = divide_up(s->tile_count, s->tiles), group = job / shares / blocks;
    const ptrdiff_t filter = job % shares * s->share,
                    filters = smaller(s->share, w->problem->filters - filter);
    const ptrdiff_t first = job / shares % blocks * s->tiles, end = smaller(first + s->tiles, s->tile_count);
    run_of_tiles *const runs = (run_of_tiles *)(w->scratch + s->runs_at);
    tile_list fit = {runs, group, 0, 0}, unfit = {runs + s->tiles, group, 0, 0};
    conv_agenda agenda = agenda_for(w, group, first, end, filters);
    brisk_winograd_sort(w, &fit, &unfit, first, end);
    if (fit.tiles > 0)
        run_stages(w, &(tile_block){&fit, filter, filters}, &agenda);
    if (unfit.tiles > 0)
        brisk_winograd_compute_plainly(w, &(tile_block){&unfit, filter, filters}, &agenda);
}
