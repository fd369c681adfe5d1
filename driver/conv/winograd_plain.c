/* Computes the tiles that Winograd's algorithm would spoil, by implicit GEMM. Wherever they lie, they are
   gathered in one window, so that many share each reading of the weights:

       a a a a a a a a a a b b b b b b     two runs of F(4x4), of two tiles and of one.
       a a a a a a a a a a b b b b b b     Each is 6 rows tall, with 2 columns more than its outputs */
#include "driver/conv/windowed.h"
#include "driver/conv/winograd_work.h"

/* What one window holds. */
typedef struct {
    run_of_tiles runs[PLAIN_MOST_RUNS];
    ptrdiff_t count, cols;
} gathering;

static void fill_window(const winograd_work *w, const gathering *g, ptrdiff_t channel, ptrdiff_t channels) {
    const conv_window *window = &w->schedule->plain.window;
    char *to = w->scratch;
    for (const run_of_tiles *run = g->runs; run < g->runs + g->count; run++) {
        const box_sizes sizes = outputs_in(w, run, channels);
        brisk_window_fill(to, window, w->problem, w->operands.in + channel * w->problem->in.box.channel,
                          channels, run->at, (block_sizes){1, sizes.rows, sizes.cols});
        to += (sizes.cols + margin_of(w->schedule->size)) * window->steps.box.col;
    }
}

/* Lists the outputs run by run, and returns their number. */
static ptrdiff_t list_pixels(ptrdiff_t *offsets, const winograd_work *w, const gathering *g) {
    const box_steps steps = w->schedule->plain.window.steps.box;
    ptrdiff_t count = 0, left = 0;
    for (const run_of_tiles *run = g->runs; run < g->runs + g->count; run++) {
        const box_sizes sizes = outputs_in(w, run, 1);
        for (ptrdiff_t row = 0; row < sizes.rows; row++)
            for (ptrdiff_t col = 0; col < sizes.cols; col++)
                offsets[count++] = row * steps.row + (left + col) * steps.col;
        left += sizes.cols + margin_of(w->schedule->size);
    }
    return count;
}

static void deliver(const winograd_work *w, const gathering *g, const windowed_job *job, const char *sums) {
    const conv_problem *p = w->problem;
    box_steps steps = w->schedule->plain.sums.box;
    for (const run_of_tiles *run = g->runs; run < g->runs + g->count; run++) {
        const box_sizes sizes = outputs_in(w, run, job->filters);
        steps.row = sizes.cols * steps.col;
        kernels_of(p)->move(w->operands.out +
                                offset_of(&p->out, run->at, job->group * p->filters + job->filter),
                            p->out.box, sums, steps, sizes);
        sums += sizes.rows * steps.row;
    }
}

static void compute(const winograd_work *w, const gathering *g, const tile_block *b, conv_agenda *agenda) {
    const conv_problem *p = w->problem;
    const windowed_schedule *s = &w->schedule->plain;
    const windowed_work work = {p, s, w->plain_tables, w->operands, w->scratch};
    ptrdiff_t *const pixels = (ptrdiff_t *)(w->scratch + s->scratch_bytes);
    char *const sums = w->scratch + s->window.bytes;
    conv_pass pass = {.taps = w->plain_tables->taps,
                      .pixels = pixels,
                      .count = list_pixels(pixels, w, g),
                      .out_step = s->sums.box.col,
                      .agenda = agenda};
    windowed_job job = {.group = b->list->group, .groups = 1, .filter = b->first};
    for (; job.filter < b->first + b->count; job.filter += job.filters) {
        job.filters = smaller(s->filters, b->first + b->count - job.filter);
        for (ptrdiff_t c = 0; c < p->channels; c += s->window_channels) {
            const ptrdiff_t channels = smaller(s->window_channels, p->channels - c);
            if (job.filter == b->first || channels < p->channels) /* else the window is still there */
                fill_window(w, g, job.group * p->channels + c, channels);
            brisk_windowed_add(&work, &job, &pass,
                               (group_part){w->scratch, sums, job.group, c, c + channels});
        }
        deliver(w, g, &job, sums);
    }
}

/* The windows get equal shares, since one with few outputs would wait for the weights. */
void brisk_winograd_compute_plainly(const winograd_work *w, const tile_block *b, conv_agenda *agenda) {
    const winograd_schedule *s = w->schedule;
    const tile_list *list = b->list;
    const ptrdiff_t outputs = outputs_of(s->size), margin = margin_of(s->size),
                    room = s->plain.block.cols + margin;
    const ptrdiff_t share =
        even_piece(list->tiles * outputs + margin * list->count, room - side_of(s->size), 1);
    gathering g;
    g.count = g.cols = 0;
    for (const run_of_tiles *run = list->runs; run < list->runs + list->count; run++) {
        for (ptrdiff_t done = 0, tiles; done < run->tiles; done += tiles) {
            if (g.cols >= share || g.count == PLAIN_MOST_RUNS) {
                compute(w, &g, b, agenda);
                g.count = g.cols = 0;
            }
            tiles = smaller(run->tiles - done, divide_up(share - g.cols, outputs));
            g.runs[g.count++] = part_of(s, run, done, tiles);
            g.cols += tiles * outputs + margin;
        }
    }
    if (g.count > 0)
        compute(w, &g, b, agenda);
}
