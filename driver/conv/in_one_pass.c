/* The jobs whose kernels finish each output at once, from and to the caller's images. */
#include "driver/conv/regions.h"

/* The columns that are a dilation apart make a row of their own, which is not dilated. */
static void slide_phases(const conv_problem *p, const windowed_job *job, conv_row r) {
    const ptrdiff_t phases = p->x.dilation;
    const char *const in = r.in;
    for (ptrdiff_t phase = 0; phase < smaller(phases, job->block.cols); phase++, r.out += r.pixel_bytes) {
        const ptrdiff_t left = job->at.col + phase - p->x.pad, first = (left % phases + phases) % phases;
        r.in = in + first * r.pixel_bytes;
        r.cols = divide_up(larger(p->x.inputs - first, 0), phases);
        r.left = (left - first) / phases;
        r.count = divide_up(job->block.cols - phase, phases);
        kernels_of(p)->slide(&r);
        if (r.in_ahead)
            r.in_ahead += r.count * r.pixel_bytes, r.out_ahead += r.count * r.pixel_bytes;
    }
}

void brisk_slide_rows(const windowed_work *w, const windowed_job *job) {
    const conv_problem *p = w->problem;
    const ptrdiff_t pixel = p->in.box.col,
                    filter_row = p->channels * p->x.taps * w->schedule->lanes * bytes_of(p->type);
    const bool prefetches = input_bytes(p) + output_bytes(p) > brisk_settings()->l2_bytes;
    /* The next tile; or the next row, since a phase leaps through its own. */
    const ptrdiff_t ahead = (p->x.dilation == 1 ? CONV_MOST_COLS : p->x.outputs) * pixel;
    conv_row r = {.row_step = p->y.dilation * p->in.box.row,
                  .taps = p->x.taps,
                  .stride = p->x.stride,
                  .turns = p->channels,
                  .cols = p->x.inputs,
                  .left = job->at.col * p->x.stride - p->x.pad,
                  .count = job->block.cols,
                  .pixel_bytes = pixel,
                  .col_step = p->x.dilation * pixel,
                  .weights_step = p->y.taps * filter_row,
                  .bias = w->tables->bias,
                  .zeros = w->tables->zeros,
                  .rectifies = p->rectifies};
    for (pixel_place at = job->at; at.image < job->at.image + job->block.images; at.image++) {
        for (at.row = job->at.row; at.row < job->at.row + job->block.rows; at.row++) {
            const stretch y = stretch_at(&p->y, at.row);
            const ptrdiff_t top = y.taps > 0 ? at.row * p->y.stride + y.tap * p->y.dilation - p->y.pad : 0;
            r.in = w->operands.in + offset_of(&p->in, (pixel_place){at.image, top, 0}, 0);
            r.rows = y.taps;
            r.weights = w->tables->weights + y.tap * filter_row;
            r.out = w->operands.out + offset_of(&p->out, at, 0);
            if (prefetches) {
                r.in_ahead =
                    r.in + larger(r.rows - 1, 0) * r.row_step + (job->at.col * pixel + ahead) * r.stride;
                r.out_ahead = r.out + ahead;
            }
            if (p->x.dilation == 1)
                kernels_of(p)->slide(&r);
            else
                slide_phases(p, job, r);
        }
    }
}

void brisk_walk_planes(const windowed_work *w, const windowed_job *job) {
    const conv_problem *p = w->problem;
    const ptrdiff_t element = bytes_of(p->type), filter = job->group * p->filters + job->filter;
    const pixel_place image = {job->at.image, 0, 0};
    kernels_of(p)->planes(
        &(conv_planes){.in = w->operands.in + offset_of(&p->in, image, job->group * p->channels),
                       .weights = w->tables->weights + filter * p->channels * taps_of(p) * element,
                       .bias = w->tables->bias + filter * element,
                       .out = w->operands.out + offset_of(&p->out, image, filter),
                       .y = p->y,
                       .x = p->x,
                       .groups = job->groups,
                       .channels = p->channels,
                       .filters = job->filters,
                       .row = job->at.row,
                       .rows = job->block.rows,
                       .rectifies = p->rectifies});
}
