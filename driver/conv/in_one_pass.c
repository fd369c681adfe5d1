#include "driver/conv/in_one_pass.h"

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
        if (r.lower_out)
            r.lower_out += r.pixel_bytes;
        if (r.in_ahead)
            r.in_ahead += r.count * r.pixel_bytes, r.out_ahead += r.count * r.pixel_bytes;
    }
}

static ptrdiff_t filter_row_bytes(const windowed_work *w) {
    return w->problem->channels * w->problem->x.taps * w->schedule->lanes * bytes_of(w->problem->type);
}

static bool can_pair_rows(const conv_problem *p) {
    return kernels_of(p)->doubles_tiles && is_depthwise(p) && p->x.taps == SLIDE_PAIRED_TAPS &&
           p->x.stride == 1 && p->y.stride == 1;
}

/* Points `r` at a row of outputs, and with `pairs` at the one a dilation below, unless either sees only
 * padding. */
static void aim(conv_row *r, const windowed_work *w, pixel_place at, bool pairs) {
    const conv_problem *p = w->problem;
    const stretch upper = stretch_at(&p->y, at.row);
    const ptrdiff_t top = upper.taps > 0 ? at.row * p->y.stride + upper.tap * p->y.dilation - p->y.pad : 0;
    const ptrdiff_t lower_taps = pairs && upper.taps > 0 ? stretch_at(&p->y, at.row + p->y.dilation).taps : 0;
    r->in = w->operands.in + offset_of(&p->in, (pixel_place){at.image, top, 0}, 0);
    r->weights = w->tables->weights + upper.tap * filter_row_bytes(w);
    r->out = w->operands.out + offset_of(&p->out, at, 0);
    r->lower_out = lower_taps > 0 ? r->out + p->y.dilation * p->out.box.row : NULL;
    r->upper_rows = upper.taps;
    r->lower_first = upper.tap == 0;
    r->rows = lower_taps > 0 ? r->lower_first + lower_taps : upper.taps;
}

static void slide_row(const windowed_work *w, const windowed_job *job, conv_row *r, pixel_place at,
                      bool pairs) {
    enum { FAR_CACHES = 8 }; /* of the size of L2. Smaller images come from L3 faster without prefetches */
    const conv_problem *p = w->problem;
    aim(r, w, at, pairs);
    if (input_bytes(p) + output_bytes(p) > FAR_CACHES * brisk_machine()->l2_bytes) {
        /* The next tile; or the next rows, since a phase leaps through its own. */
        const ptrdiff_t ahead = p->x.dilation == 1 ? CONV_MOST_COLS * r->pixel_bytes
                                                   : (r->lower_out ? 2 : 1) * p->y.dilation * p->out.box.row;
        r->in_ahead =
            r->in + larger(r->rows - 1, 0) * r->row_step + (at.col * r->pixel_bytes + ahead) * r->stride;
        r->out_ahead = r->out + ahead;
    }
    if (p->x.dilation == 1)
        kernels_of(p)->slide(r);
    else
        slide_phases(p, job, *r);
}

void brisk_slide_rows(const windowed_work *w, const windowed_job *job) {
    const conv_problem *p = w->problem;
    const bool pairs = can_pair_rows(p);
    const ptrdiff_t end = job->at.row + job->block.rows, down = p->y.dilation;
    conv_row r = {.row_step = down * p->in.box.row,
                  .taps = p->x.taps,
                  .stride = p->x.stride,
                  .turns = p->channels,
                  .cols = p->x.inputs,
                  .left = job->at.col * p->x.stride - p->x.pad,
                  .count = job->block.cols,
                  .pixel_bytes = p->in.box.col,
                  .col_step = p->x.dilation * p->in.box.col,
                  .weights_step = p->y.taps * filter_row_bytes(w),
                  .bias = w->tables->bias,
                  .zeros = w->tables->zeros,
                  .rectifies = p->rectifies};
    /* Rows that are a dilation apart share their inputs, and so follow each other. */
    for (pixel_place at = job->at; at.image < job->at.image + job->block.images; at.image++)
        for (ptrdiff_t first = job->at.row; first < smaller(job->at.row + down, end); first++)
            for (at.row = first; at.row < end; at.row += r.lower_out ? 2 * down : down)
                slide_row(w, job, &r, at, pairs && at.row + down < end);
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
