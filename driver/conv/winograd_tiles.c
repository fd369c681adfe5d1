/* Takes tiles between the caller's images and Winograd's transforms, whose lanes are channels.

   NHWC has its channels side by side, so a whole tile is transformed where it lies. Everything else passes
   through a strip in L1: a few neighbouring tiles of NCHW, transposed, or one NHWC tile at an edge. */
#include "driver/conv/winograd.h"

/* Neighbouring tiles of one row, one vector deep; or one tile, several vectors deep. */
typedef struct {
    pixel_place at;        /* of the first output */
    ptrdiff_t tile, tiles; /* in the block */
    ptrdiff_t channel, channels;
} piece;

/* Returns false if it met an output that is not finite. */
typedef bool piece_action(const winograd_work *w, const tile_block *block, const piece *part);

/* Visits a block in the order of the caller's memory. A tile's pixels reach `extra` beyond its outputs. */
static bool for_each_piece(const winograd_work *w, const tile_block *b, ptrdiff_t extra,
                           piece_action *action) {
    const conv_problem *p = w->problem;
    const winograd_schedule *s = w->schedule;
    const ptrdiff_t lanes = kernels_of(p)->lanes, outputs = outputs_of(s->size);
    const ptrdiff_t depth = p->is_nhwc ? STRIP_VECTORS / WINOGRAD_MOST_SIDE * lanes : lanes;
    const ptrdiff_t most = p->is_nhwc ? 1 : divide_down(STRIP_VECTORS - extra, outputs);
    bool is_finite = true;
    for (ptrdiff_t c = 0; c < b->count; c += depth) {
        piece part = {.channel = c, .channels = smaller(depth, b->count - c)};
        for (; part.tile < b->tiles; part.tile += part.tiles) {
            part.at = place_of(s, b->tile + part.tile);
            part.tiles =
                smaller(smaller(most, b->tiles - part.tile), divide_up(p->x.outputs - part.at.col, outputs));
            is_finite &= action(w, b, &part);
        }
    }
    return is_finite;
}

/* How a transform goes through a piece. */
static winograd_run run_of(const winograd_work *w, const piece *part, box_steps steps, ptrdiff_t position) {
    const ptrdiff_t lanes = kernels_of(w->problem)->lanes, vector = lanes * bytes_of(w->problem->type);
    if (part->tiles > 1)
        return (winograd_run){part->tiles, steps.row, steps.col, outputs_of(w->schedule->size) * steps.col,
                              position,    vector};
    return (winograd_run){divide_up(part->channels, lanes), steps.row, steps.col, vector, position,
                          w->schedule->vector_step};
}

static ptrdiff_t offset_in_stage(const winograd_work *w, const piece *part) {
    return (part->channel * w->schedule->tiles + part->tile * kernels_of(w->problem)->lanes) *
           bytes_of(w->problem->type);
}

static box_steps strip_steps(const conv_problem *p, const piece *part, ptrdiff_t cols) {
    const ptrdiff_t element = bytes_of(p->type),
                    pixel = round_up(part->channels, kernels_of(p)->lanes) * element;
    return (box_steps){element, cols * pixel, pixel};
}

static bool has_whole_vectors(const conv_problem *p, const piece *part) {
    return p->is_nhwc && (part->channels & (kernels_of(p)->lanes - 1)) == 0;
}

static bool read_piece(const winograd_work *w, const tile_block *b, const piece *part) {
    const conv_problem *p = w->problem;
    const winograd_schedule *s = w->schedule;
    const conv_kernels *k = kernels_of(p);
    const input_run rows = {part->at.row - p->y.pad, 1, side_of(s->size)},
                    cols = {part->at.col - p->x.pad, 1, part->tiles * outputs_of(s->size) + 2};
    const char *pixels = w->operands.in + offset_of(&p->in, (pixel_place){part->at.image, 0, 0},
                                                    b->group * p->channels + b->first + part->channel);
    box_steps steps = p->in.box;
    if (has_whole_vectors(p, part) && rows.start >= 0 && rows.start + rows.count <= p->y.inputs &&
        cols.start >= 0 && cols.start + cols.count <= p->x.inputs) {
        pixels += rows.start * steps.row + cols.start * steps.col;
    } else {
        char *const strip = w->scratch + s->strip_at;
        const ptrdiff_t spare = -part->channels & (k->lanes - 1);
        steps = strip_steps(p, part, cols.count);
        brisk_copy_padded(strip, steps, p, pixels, part->channels, rows, cols);
        k->clear(strip + part->channels * steps.channel, steps, (box_sizes){spare, rows.count, cols.count});
        pixels = strip;
    }
    const winograd_run run = run_of(w, part, steps, s->tiles_position);
    k->transforms[s->size].input(w->scratch + s->tiles_at + offset_in_stage(w, part), pixels, &run);
    return true;
}

void brisk_winograd_read(const winograd_work *w, const tile_block *b) { for_each_piece(w, b, 2, read_piece); }

static bool transform_sums(const winograd_work *w, const tile_block *b, const piece *part, char *pixels,
                           box_steps steps) {
    const conv_problem *p = w->problem;
    const winograd_schedule *s = w->schedule;
    const conv_kernels *k = kernels_of(p);
    const ptrdiff_t element = bytes_of(p->type),
                    filter = b->group * s->padded_filters + b->first + part->channel;
    const winograd_run run = run_of(w, part, steps, s->sums_position);
    const winograd_ending ending = {w->repair_tables->bias + filter * element,
                                    part->tiles > 1 ? 0 : k->lanes * element, p->rectifies};
    return k->transforms[s->size].output(pixels, w->scratch + offset_in_stage(w, part), &run, &ending);
}

static box_sizes outputs_in(const winograd_work *w, const piece *part) {
    const ptrdiff_t outputs = outputs_of(w->schedule->size);
    return (box_sizes){part->channels, smaller(outputs, w->problem->y.outputs - part->at.row),
                       smaller(part->tiles * outputs, w->problem->x.outputs - part->at.col)};
}

static bool write_piece(const winograd_work *w, const tile_block *b, const piece *part) {
    const conv_problem *p = w->problem;
    const ptrdiff_t outputs = outputs_of(w->schedule->size);
    const box_sizes sizes = outputs_in(w, part);
    char *const out =
        w->operands.out + offset_of(&p->out, part->at, b->group * p->filters + b->first + part->channel);
    if (has_whole_vectors(p, part) && sizes.rows == outputs && sizes.cols == outputs)
        return transform_sums(w, b, part, out, p->out.box);
    char *const strip = w->scratch + w->schedule->strip_at;
    const box_steps steps = strip_steps(p, part, part->tiles * outputs);
    const bool is_finite = transform_sums(w, b, part, strip, steps);
    kernels_of(p)->move(out, p->out.box, strip, steps, sizes);
    return is_finite;
}

/* One NaN or infinity spoils a whole tile, and the transforms can overflow where the result would not. Such a
   tile is computed again without them, a panel at a time, so that the blocks do not change the bits. */
static void repair_if_spoilt(const winograd_work *w, const tile_block *b, const piece *part) {
    const winograd_schedule *s = w->schedule;
    if (transform_sums(w, b, part, w->scratch + s->strip_at,
                       strip_steps(w->problem, part, outputs_of(s->size))))
        return;
    const windowed_work work = {w->problem, &s->repair, w->repair_tables, w->operands,
                                w->scratch + s->repair_at};
    const box_sizes sizes = outputs_in(w, part);
    windowed_job job = {part->at, {1, 1, 0}, b->group, 1, b->first + part->channel, part->channels};
    for (; job.at.row < part->at.row + sizes.rows; job.at.row++) {
        for (ptrdiff_t col = 0; col < sizes.cols; col += job.block.cols) {
            job.at.col = part->at.col + col;
            job.block.cols = smaller(s->repair.block.cols, sizes.cols - col);
            brisk_windowed_compute(&work, &job, &(conv_agenda){0});
        }
    }
}

void brisk_winograd_write(const winograd_work *w, const tile_block *b) {
    const winograd_schedule *s = w->schedule;
    if (for_each_piece(w, b, 0, write_piece))
        return;
    for (ptrdiff_t f = 0; f < b->count; f += s->panel)
        for (ptrdiff_t i = 0; i < b->tiles; i++)
            repair_if_spoilt(w, b,
                             &(piece){place_of(s, b->tile + i), i, 1, f, smaller(s->panel, b->count - f)});
}
