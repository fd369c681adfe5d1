#include "driver/conv/windowed.h"

#include "driver/conv/agenda.h"
#include "driver/conv/in_one_pass.h"
#include "driver/conv/regions.h"

/* Takes the lowest digit of a job's index, and cuts that piece from an extent. */
static void take_piece(ptrdiff_t *index, ptrdiff_t extent, ptrdiff_t piece, ptrdiff_t *start,
                       ptrdiff_t *size) {
    *start = 0;
    if (piece < extent) {
        const ptrdiff_t pieces = divide_up(extent, piece), rest = divide_down(*index, pieces);
        *start = (*index - rest * pieces) * piece;
        *index = rest;
    }
    *size = smaller(piece, extent - *start);
}

/* Jobs follow the order of the caller's memory. */
static windowed_job job_at(const windowed_schedule *s, const conv_problem *p, ptrdiff_t index) {
    windowed_job job = {0};
    take_piece(&index, p->filters, s->filters, &job.filter, &job.filters);
    if (p->is_nhwc)
        take_piece(&index, p->groups, s->groups, &job.group, &job.groups);
    take_piece(&index, cut_cols(s, p), s->block.cols, &job.at.col, &job.block.cols);
    if (job.at.col + job.block.cols == cut_cols(s, p))
        job.block.cols = p->x.outputs - job.at.col;
    take_piece(&index, p->y.outputs, s->block.rows, &job.at.row, &job.block.rows);
    if (!p->is_nhwc)
        take_piece(&index, p->groups, s->groups, &job.group, &job.groups);
    take_piece(&index, p->batch, s->block.images, &job.at.image, &job.block.images);
    return job;
}

static const char *window_of(const windowed_work *w, const windowed_job *job, ptrdiff_t channel,
                             ptrdiff_t channels) {
    const conv_problem *p = w->problem;
    const char *first = w->operands.in + (job->group * p->channels + channel) * p->in.box.channel;
    const pixel_place at = job->at;
    if (w->schedule->is_in_place)
        return first +
               offset_of(&p->in, (pixel_place){at.image, at.row * p->y.stride, at.col * p->x.stride}, 0);
    brisk_window_fill(w->scratch, &w->schedule->window, p, first, job->groups * channels, at, job->block);
    return w->scratch;
}

/* What all passes of a job share. */
static conv_pass first_pass(const windowed_work *w, const windowed_job *job, conv_agenda *agenda) {
    const windowed_schedule *s = w->schedule;
    const block_sizes b = job->block;
    conv_pass pass = {.taps = w->tables->taps,
                      .pixels = w->tables->pixels,
                      .count = b.images * b.rows * b.cols,
                      .out_step = s->sums.box.col,
                      .agenda = agenda};
    if (s->direction == ALONG_PIXELS) {
        const ptrdiff_t end = offset_of(&s->sums, (pixel_place){b.images - 1, b.rows - 1, b.cols}, 0);
        pass.count = s->is_staged ? round_up(divide_down(end, s->sums.box.col), s->lanes) : b.cols;
        pass.out_step = s->sums.box.channel;
        pass.streams = s->is_in_place && input_bytes(w->problem) > brisk_machine()->l2_bytes / 4;
    }
    return pass;
}

/* One channel of a large filter is several passes' worth. */
static void run_pass(const conv_problem *p, conv_direction direction, const conv_pass *pass) {
    if (LIKELY(pass->depth <= PASS_DEPTH)) {
        kernels_of(p)->pass[direction](pass);
        return;
    }
    conv_pass part = *pass;
    part.ahead.bytes = 0;
    for (ptrdiff_t left = pass->depth; left > 0; left -= part.depth, part.bias = NULL) {
        part.depth = even_piece(left, PASS_DEPTH, 1);
        part.rectifies = pass->rectifies && part.depth == left;
        kernels_of(p)->pass[direction](&part);
        part.taps += part.depth;
        part.weights += part.depth * part.width * bytes_of(p->type);
    }
}

void brisk_windowed_add(const windowed_work *w, const windowed_job *job, conv_pass *pass, group_part part) {
    const conv_problem *p = w->problem;
    const windowed_schedule *s = w->schedule;
    const ptrdiff_t element = bytes_of(p->type), taps = taps_of(p);
    const bool prefetches = looks_ahead(p);
    for (ptrdiff_t f = job->filter; f < job->filter + job->filters; f += s->panel) {
        const ptrdiff_t index = part.group * s->padded_filters + f;
        pass->width = smaller(s->panel, s->padded_filters - f);
        pass->out = part.sums + (f - job->filter) * s->sums.box.channel;
        for (ptrdiff_t c = part.channel; c < part.end; c += s->pass_channels) {
            pass->window = part.window + (c - part.channel) * s->window.steps.box.channel;
            pass->weights = w->tables->weights + (index * p->channels + c * pass->width) * taps * element;
            pass->depth = smaller(s->pass_channels, part.end - c) * taps;
            pass->bias = c == 0 ? w->tables->bias + index * element : NULL;
            pass->rectifies = p->rectifies && c + s->pass_channels >= p->channels;
            const ptrdiff_t bytes = pass->depth * pass->width * element;
            pass->ahead = (lookahead){pass->weights + bytes, prefetches ? bytes : 0};
            run_pass(p, s->direction, pass);
        }
    }
}

/* A pointwise layer on the caller's planes. A strip of one tile's pixels stays in L1 while every panel reads
   it. The first strip is cut short if that aligns the others, which changes no sum. */
static void add_by_strips(const windowed_work *w, const windowed_job *job, conv_pass pass, group_part part) {
    enum { ALIGNED_STRIPS = 4 };
    const conv_problem *p = w->problem;
    const windowed_schedule *s = w->schedule;
    const ptrdiff_t element = bytes_of(p->type), vector = s->lanes * element,
                    strip = kernels_of(p)->tile_vectors * s->lanes;
    const bool streams = pass.streams,
               aligns = pass.count > ALIGNED_STRIPS * strip && p->in.box.channel % vector == 0;
    /* Where the output is the larger image, and beyond L2, it wants long runs along a few planes instead. */
    const bool writes_far = p->filters > 2 * p->channels && output_bytes(p) > 2 * brisk_machine()->l2_bytes;
    const ptrdiff_t first =
        strip - (aligns ? (ptrdiff_t)((uintptr_t)part.window % (size_t)vector) / element : 0);
    for (ptrdiff_t at = 0, left = pass.count; left > 0; at += pass.count * element, left -= pass.count) {
        pass.count = left < strip + s->lanes ? left : at == 0 ? first : writes_far ? left : strip;
        for (ptrdiff_t c = part.channel; c < part.end; c += s->pass_channels) {
            pass.window = part.window + (c - part.channel) * s->window.steps.box.channel + at;
            pass.depth = smaller(s->pass_channels, part.end - c);
            pass.rectifies = p->rectifies && c + s->pass_channels >= p->channels;
            for (ptrdiff_t f = job->filter; f < job->filter + job->filters; f += s->panel) {
                const ptrdiff_t index = part.group * s->padded_filters + f;
                pass.width = smaller(s->panel, s->padded_filters - f);
                pass.out = part.sums + (f - job->filter) * s->sums.box.channel + at;
                pass.weights = w->tables->weights + (index * p->channels + c * pass.width) * element;
                pass.bias = c == 0 ? w->tables->bias + index * element : NULL;
                pass.streams = streams && (writes_far || f == job->filter);
                kernels_of(p)->pass[ALONG_PIXELS](&pass);
            }
        }
    }
}

static void add_groups(const windowed_work *w, const windowed_job *job, conv_pass pass, char *sums) {
    const conv_problem *p = w->problem;
    const windowed_schedule *s = w->schedule;
    for (ptrdiff_t c = 0; c < p->channels; c += s->window_channels) {
        const ptrdiff_t channels = smaller(s->window_channels, p->channels - c);
        const char *window = window_of(w, job, c, channels);
        for (ptrdiff_t g = 0; g < job->groups; g++) {
            const group_part part = {window + g * channels * s->window.steps.box.channel,
                                     sums + g * s->padded_filters * s->sums.box.channel, job->group + g, c,
                                     c + channels};
            if (s->method == CONV_PIXELS && s->is_in_place)
                add_by_strips(w, job, pass, part);
            else
                brisk_windowed_add(w, job, &pass, part);
        }
    }
}

static void add_depthwise(const windowed_work *w, const windowed_job *job, conv_pass pass, char *sums) {
    const conv_problem *p = w->problem;
    pass.window = window_of(w, job, 0, 1);
    pass.depth = taps_of(p);
    pass.width = round_up(job->groups, kernels_of(p)->lanes);
    pass.weights = w->tables->weights + job->group * pass.depth * bytes_of(p->type);
    pass.bias = w->tables->bias + job->group * bytes_of(p->type);
    pass.rectifies = p->rectifies;
    pass.out = sums;
    kernels_of(p)->pass[ALONG_CHANNELS](&pass);
}

static void deliver(const windowed_work *w, const windowed_job *job, char *out, const char *sums) {
    const conv_problem *p = w->problem;
    const windowed_schedule *s = w->schedule;
    const bool has_gaps = s->padded_filters > p->filters;
    const box_sizes sizes = {has_gaps ? job->filters : job->groups * job->filters, job->block.rows,
                             job->block.cols};
    for (ptrdiff_t image = 0; image < job->block.images; image++) {
        const pixel_place at = {image, 0, 0};
        for (ptrdiff_t g = 0; g < (has_gaps ? job->groups : 1); g++)
            kernels_of(p)->move(out + offset_of(&p->out, at, g * p->filters), p->out.box,
                                sums + offset_of(&s->sums, at, g * s->padded_filters), s->sums.box, sizes);
    }
}

static void compute(const windowed_work *w, const windowed_job *job, conv_agenda *agenda) {
    const conv_problem *p = w->problem;
    const windowed_schedule *s = w->schedule;
    char *const out = w->operands.out + offset_of(&p->out, job->at, job->group * p->filters + job->filter);
    char *const sums = s->is_staged ? w->scratch + s->window.bytes : out;
    if (s->method == CONV_REGIONS)
        brisk_add_regions(w, job, agenda, sums);
    else
        (s->method == CONV_CHANNELS ? add_depthwise : add_groups)(w, job, first_pass(w, job, agenda), sums);
    if (s->is_staged)
        deliver(w, job, out, sums);
}

static memory_runs output_of(const windowed_work *w, const windowed_job *job) {
    const conv_problem *p = w->problem;
    const pixel_place end = {job->at.image, job->at.row + job->block.rows - 1, job->at.col + job->block.cols};
    return runs_between(p, w->operands.out, &p->out, job->at, end, job->group * p->filters + job->filter,
                        job->groups * job->filters);
}

static ptrdiff_t input_at(const conv_axis *a, ptrdiff_t output, ptrdiff_t tap) {
    return larger(0, smaller(output * a->stride + tap * a->dilation - a->pad, a->inputs - 1));
}

static pixel_place end_of_input(const conv_problem *p, const windowed_job *job) {
    return (pixel_place){job->at.image, input_at(&p->y, job->at.row + job->block.rows - 1, p->y.taps - 1),
                         input_at(&p->x, job->at.col + job->block.cols - 1, p->x.taps - 1) + 1};
}

/* What `next` reads beyond what `job` does. */
static memory_runs new_input(const windowed_work *w, const windowed_job *job, const windowed_job *next) {
    const conv_problem *p = w->problem;
    const pixel_place first = {next->at.image, input_at(&p->y, next->at.row, 0),
                               input_at(&p->x, next->at.col, 0)},
                      known = end_of_input(p, job);
    const bool overlaps = next->group == job->group && known.image == first.image && known.row >= first.row;
    return runs_between(p, w->operands.in, &p->in, overlaps ? known : first, end_of_input(p, next),
                        next->group * p->channels, next->groups * p->channels);
}

void brisk_windowed_run(const windowed_work *w, ptrdiff_t index) {
    const conv_problem *p = w->problem;
    const windowed_schedule *s = w->schedule;
    const windowed_job job = job_at(s, p, index);
    conv_agenda agenda = {0};
    if (slides(s) || s->method == CONV_PLANES) {
        (slides(s) ? brisk_slide_rows : brisk_walk_planes)(w, &job);
        return;
    }
    if (uses_agenda(s) && index + 1 < s->jobs) {
        const windowed_job next = job_at(s, p, index + 1);
        const ptrdiff_t pixels = job.block.images * job.block.rows * job.block.cols;
        const ptrdiff_t panels = s->direction == ALONG_CHANNELS
                                     ? divide_up(job.groups, s->panel)
                                     : job.groups * divide_up(job.filters, s->panel);
        const memory_runs input = new_input(w, &job, &next),
                          output = s->is_staged ? output_of(w, &job)
                                   : panels > 1 || s->method == CONV_REGIONS
                                       ? output_of(w, &next)
                                       : (memory_runs){0}; /* written in order, which processors foresee */
        agenda = agenda_of(p, s->is_staged ? output : input, s->is_staged ? input : output,
                           divide_up(pixels, kernels_of(p)->tile_cols) * panels * p->channels * taps_of(p));
    }
    compute(w, &job, &agenda);
}
