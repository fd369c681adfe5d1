/* Takes tiles between the caller's images and Winograd's transforms, whose lanes are channels.

   NHWC has its channels side by side, so a whole tile is transformed where it lies. Everything else passes
   through a strip in L1: a few neighbouring tiles of NCHW, transposed, or one NHWC tile at an edge. */
#include "driver/conv/winograd_work.h"

/* Neighbouring tiles of one row, one vector deep; or one tile, several vectors deep. */
typedef struct {
    run_of_tiles run;
    ptrdiff_t tile; /* the first one's place in the list */
    ptrdiff_t channel, channels;
} piece;

typedef void piece_action(const winograd_work *w, const tile_block *block, const piece *part);

/* Visits a block in the order of the caller's memory. A tile's pixels reach `extra` beyond its outputs. */
static void for_each_piece(const winograd_work *w, const tile_block *b, ptrdiff_t extra,
                           piece_action *action) {
    const conv_problem *p = w->problem;
    const winograd_schedule *s = w->schedule;
    const ptrdiff_t lanes = kernels_of(p)->lanes, outputs = outputs_of(s->size);
    const ptrdiff_t depth = p->is_nhwc ? STRIP_VECTORS / WINOGRAD_MOST_SIDE * lanes : lanes;
    const ptrdiff_t most = p->is_nhwc ? 1 : divide_down(STRIP_VECTORS - extra, outputs);
    for (ptrdiff_t c = 0; c < b->count; c += depth) {
        piece part = {.channel = c, .channels = smaller(depth, b->count - c)};
        for (const run_of_tiles *run = b->list->runs; run < b->list->runs + b->list->count; run++) {
            for (ptrdiff_t done = 0; done < run->tiles; done += most, part.tile += part.run.tiles) {
                part.run = part_of(s, run, done, smaller(most, run->tiles - done));
                action(w, b, &part);
            }
        }
    }
}

/* How a transform goes through a piece. */
static winograd_run run_of(const winograd_work *w, const piece *part, box_steps steps, ptrdiff_t position) {
    const ptrdiff_t lanes = kernels_of(w->problem)->lanes, vector = lanes * bytes_of(w->problem->type);
    if (part->run.tiles > 1)
        return (winograd_run){part->run.tiles, steps.row,
                              steps.col,       outputs_of(w->schedule->size) * steps.col,
                              position,        vector};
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

static void read_piece(const winograd_work *w, const tile_block *b, const piece *part) {
    const conv_problem *p = w->problem;
    const winograd_schedule *s = w->schedule;
    const conv_kernels *k = kernels_of(p);
    const input_run rows = {part->run.at.row - p->y.pad, 1, side_of(s->size)},
                    cols = {part->run.at.col - p->x.pad, 1,
                            part->run.tiles * outputs_of(s->size) + margin_of(s->size)};
    const char *pixels = w->operands.in + offset_of(&p->in, (pixel_place){part->run.at.image, 0, 0},
                                                    b->list->group * p->channels + b->first + part->channel);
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
}

void brisk_winograd_read(const winograd_work *w, const tile_block *b) {
    for_each_piece(w, b, margin_of(w->schedule->size), read_piece);
}

static void transform_sums(const winograd_work *w, const tile_block *b, const piece *part, char *pixels,
                           box_steps steps) {
    const conv_problem *p = w->problem;
    const winograd_schedule *s = w->schedule;
    const conv_kernels *k = kernels_of(p);
    const ptrdiff_t element = bytes_of(p->type),
                    filter = b->list->group * s->padded_filters + b->first + part->channel;
    const winograd_run run = run_of(w, part, steps, s->sums_position);
    const winograd_ending ending = {w->plain_tables->bias + filter * element,
                                    part->run.tiles > 1 ? 0 : k->lanes * element, p->rectifies};
    k->transforms[s->size].output(pixels, w->scratch + offset_in_stage(w, part), &run, &ending);
}

static void write_piece(const winograd_work *w, const tile_block *b, const piece *part) {
    const conv_problem *p = w->problem;
    const ptrdiff_t outputs = outputs_of(w->schedule->size);
    const box_sizes sizes = outputs_in(w, &part->run, part->channels);
    char *const out = w->operands.out + offset_of(&p->out, part->run.at,
                                                  b->list->group * p->filters + b->first + part->channel);
    if (has_whole_vectors(p, part) && sizes.rows == outputs && sizes.cols == outputs) {
        transform_sums(w, b, part, out, p->out.box);
        return;
    }
    char *const strip = w->scratch + w->schedule->strip_at;
    const box_steps steps = strip_steps(p, part, part->run.tiles * outputs);
    transform_sums(w, b, part, strip, steps);
    kernels_of(p)->move(out, p->out.box, strip, steps, sizes);
}

void brisk_winograd_write(const winograd_work *w, const tile_block *b) {
    for_each_piece(w, b, 0, write_piece);
}
