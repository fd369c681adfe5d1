#include "driver/conv/window.h"

static ptrdiff_t entries_of(const window_axis *a, ptrdiff_t outputs) {
    return capped_product(a->phases, length_of(a, outputs));
}

static window_axis span_of(const conv_axis *a) {
    return (window_axis){false, 1, 1, 1, a->stride, (a->taps - 1) * a->dilation + 1};
}

static window_axis smallest_of(const conv_axis *a, ptrdiff_t outputs) {
    const ptrdiff_t last = (a->taps - 1) * a->dilation;
    const window_axis phases = {false, smaller(a->stride, last + 1), 1, a->stride, 1, last / a->stride + 1},
                      taps = {true, a->taps, a->dilation, a->stride, 1, 1};
    return entries_of(&taps, outputs) < entries_of(&phases, outputs) ? taps : phases;
}

void brisk_window_choose(conv_window *w, const conv_problem *p, conv_direction direction, block_sizes block) {
    enum { SPAN_ADVANTAGE = 2 }; /* whole rows are copied faster than every other pixel of them */
    const window_axis span = span_of(&p->x);
    w->y = smallest_of(&p->y, block.rows);
    w->x = smallest_of(&p->x, block.cols);
    if (direction != ALONG_PIXELS &&
        entries_of(&span, block.cols) / SPAN_ADVANTAGE <= entries_of(&w->x, block.cols))
        w->x = span;
    w->entries = capped_product(block.images,
                                capped_product(entries_of(&w->y, block.rows), entries_of(&w->x, block.cols)));
}

void brisk_window_lay_out(conv_window *w, const conv_problem *p, block_sizes block, ptrdiff_t channels,
                          bool is_planar) {
    const ptrdiff_t element = bytes_of(p->type), pixel = channels * element;
    box_steps *box = &w->steps.box;
    box->col = is_planar ? element : pixel % (2 * CACHE_LINE) == 0 ? odd_lines(pixel) : pixel;
    box->row = length_of(&w->x, block.cols) * box->col;
    w->steps.image = length_of(&w->y, block.rows) * box->row;
    w->x_phase = block.images * w->steps.image;
    w->y_phase = w->x.phases * w->x_phase;
    const ptrdiff_t plane = odd_lines(w->y.phases * w->y_phase);
    box->channel = is_planar ? plane : element;
    w->bytes = is_planar ? channels * plane : plane;
}

void brisk_window_in_place(conv_window *w, const conv_problem *p) {
    *w = (conv_window){.y = span_of(&p->y), .x = span_of(&p->x), .steps = p->in};
}

static ptrdiff_t tap_offset(const window_axis *a, ptrdiff_t tap, ptrdiff_t dilation, ptrdiff_t phase_step,
                            ptrdiff_t entry_step) {
    if (a->by_taps)
        return tap * phase_step;
    return tap * dilation % a->step * phase_step + tap * dilation / a->step * entry_step;
}

void brisk_window_list_taps(ptrdiff_t *offsets, const conv_window *w, const conv_problem *p,
                            ptrdiff_t channels) {
    const ptrdiff_t taps = taps_of(p);
    for (ptrdiff_t i = 0; i < p->y.taps; i++)
        for (ptrdiff_t j = 0; j < p->x.taps; j++)
            offsets[i * p->x.taps + j] = tap_offset(&w->y, i, p->y.dilation, w->y_phase, w->steps.box.row) +
                                         tap_offset(&w->x, j, p->x.dilation, w->x_phase, w->steps.box.col);
    for (ptrdiff_t i = taps; i < channels * taps; i++)
        offsets[i] = offsets[i - taps] + w->steps.box.channel;
}

void brisk_window_list_pixels(ptrdiff_t *offsets, const conv_window *w, block_sizes block) {
    for (ptrdiff_t image = 0; image < block.images; image++)
        for (ptrdiff_t row = 0; row < block.rows; row++)
            for (ptrdiff_t col = 0; col < block.cols; col++)
                *offsets++ = offset_of(
                    &w->steps, (pixel_place){image, row * w->y.output_step, col * w->x.output_step}, 0);
}

/* How many of a run's inputs are below `limit`. */
static ptrdiff_t count_below(input_run run, ptrdiff_t limit) {
    return smaller(run.count, steps_below(run.start, run.step, limit));
}

void brisk_copy_padded(char *to, box_steps steps, const conv_problem *p, const char *image,
                       ptrdiff_t channels, input_run rows, input_run cols) {
    const conv_kernels *k = kernels_of(p);
    const box_steps *in = &p->in.box;
    const ptrdiff_t top = count_below(rows, 0), bottom = count_below(rows, p->y.inputs);
    const ptrdiff_t left = count_below(cols, 0), right = count_below(cols, p->x.inputs),
                    height = bottom - top;
    char *const middle = to + top * steps.row;
    if (top > 0)
        k->clear(to, steps, (box_sizes){channels, top, cols.count});
    if (left > 0)
        k->clear(middle, steps, (box_sizes){channels, height, left});
    if (right < cols.count)
        k->clear(middle + right * steps.col, steps, (box_sizes){channels, height, cols.count - right});
    if (bottom < rows.count)
        k->clear(to + bottom * steps.row, steps, (box_sizes){channels, rows.count - bottom, cols.count});
    if (height == 0 || left == right)
        return;
    /* A step longer than the image is never taken, and might overflow. */
    const box_steps from_steps = {in->channel, smaller(rows.step, p->y.inputs) * in->row,
                                  smaller(cols.step, p->x.inputs) * in->col};
    k->move(middle + left * steps.col, steps,
            image + (rows.start + top * rows.step) * in->row + (cols.start + left * cols.step) * in->col,
            from_steps, (box_sizes){channels, height, right - left});
}

static input_run run_of(const window_axis *w, const conv_axis *a, ptrdiff_t phase, ptrdiff_t first,
                        ptrdiff_t outputs) {
    return (input_run){first * a->stride - a->pad + phase * w->phase_start, w->step, length_of(w, outputs)};
}

void brisk_window_fill(char *to, const conv_window *w, const conv_problem *p, const char *first_channel,
                       ptrdiff_t channels, pixel_place at, block_sizes block) {
    for (ptrdiff_t image = 0; image < block.images; image++)
        for (ptrdiff_t i = 0; i < w->y.phases; i++)
            for (ptrdiff_t j = 0; j < w->x.phases; j++)
                brisk_copy_padded(to + image * w->steps.image + i * w->y_phase + j * w->x_phase, w->steps.box,
                                  p, first_channel + (at.image + image) * p->in.image, channels,
                                  run_of(&w->y, &p->y, i, at.row, block.rows),
                                  run_of(&w->x, &p->x, j, at.col, block.cols));
}
