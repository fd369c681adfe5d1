#include "driver/conv/regions.h"

stretch brisk_stretch_from(const conv_axis *a, ptrdiff_t first, ptrdiff_t end) {
    stretch s = stretch_at(a, first);
    const ptrdiff_t outside = first * a->stride - a->pad + (s.tap - 1) * a->dilation;
    s.count = end - first;
    if (s.tap > 0) /* until one more tap enters the image */
        s.count = smaller(s.count, steps_below(outside, a->stride, 0));
    if (s.tap + s.taps > 0) /* or one leaves it */
        s.count = smaller(s.count, steps_below(outside + s.taps * a->dilation, a->stride, a->inputs));
    return s;
}

void brisk_list_stretches(stretches *list, const conv_axis *a, ptrdiff_t first, ptrdiff_t count) {
    list->count = 0;
    for (ptrdiff_t at = first; at < first + count; at += list->items[list->count++].count)
        list->items[list->count] = brisk_stretch_from(a, at, first + count);
}

static bool has_stretches(const conv_axis *a) {
    stretches list;
    if (a->taps > REGIONS_MOST_TAPS)
        return false;
    brisk_list_stretches(&list, a, 0, a->outputs);
    for (int i = 0; i < list.count; i++)
        if (list.items[i].taps == 0)
            return false;
    return true;
}

bool brisk_has_regions(const conv_problem *p) { return has_stretches(&p->y) && has_stretches(&p->x); }

region_passes brisk_region_passes(const conv_problem *p) {
    const ptrdiff_t units[] = {1, p->channels, p->channels * p->x.taps, p->channels * taps_of(p)};
    size_t i = 0;
    while (i + 2 < COUNT_OF(units) && units[i + 1] <= PASS_DEPTH)
        i++;
    return (region_passes){even_piece(units[i + 1] / units[i], PASS_DEPTH / units[i], 1) * units[i],
                           units[i + 1]};
}

void brisk_list_region_terms(ptrdiff_t *offsets, const conv_problem *p) {
    for (ptrdiff_t i = 0; i < p->y.taps; i++)
        for (ptrdiff_t j = 0; j < p->x.taps; j++)
            for (ptrdiff_t c = 0; c < p->channels; c++)
                *offsets++ = offset_of(&p->in, (pixel_place){0, i * p->y.dilation, j * p->x.dilation}, c);
}

/* A job's regions. Their pixels are listed one region after another. */
typedef struct {
    stretches y, x;
    ptrdiff_t images;
    ptrdiff_t *pixels, *outs;
} regions;

static void list_pixels(const regions *r, const windowed_work *w, const windowed_job *job) {
    const conv_problem *p = w->problem;
    const ptrdiff_t in_step = p->x.stride * p->in.box.col, out_step = w->schedule->sums.box.col;
    ptrdiff_t *pixels = r->pixels, *outs = r->outs;
    for (const stretch *y = r->y.items; y < r->y.items + r->y.count; y++) {
        for (const stretch *x = r->x.items; x < r->x.items + r->x.count; x++) {
            for (ptrdiff_t image = 0; image < r->images; image++) {
                for (ptrdiff_t row = y->first; row < y->first + y->count; row++) {
                    const pixel_place from = {job->at.image + image, row * p->y.stride - p->y.pad,
                                              x->first * p->x.stride - p->x.pad},
                                      to = {image, row - job->at.row, x->first - job->at.col};
                    ptrdiff_t in = offset_of(&p->in, from, 0), out = offset_of(&w->schedule->sums, to, 0);
                    for (ptrdiff_t left = x->count; left > 0; left--, in += in_step, out += out_step)
                        *pixels++ = in, *outs++ = out;
                }
            }
        }
    }
}

/* One panel of filters, and the terms from `first` to before `end`. */
typedef struct {
    const char *weights, *bias;
    ptrdiff_t first, end;
} panel_part;

/* A region's terms are one run if it sees whole rows of the filter, and else a run in each row. */
static void add_region(const windowed_work *w, conv_pass *pass, const panel_part *part, const stretch *y,
                       const stretch *x) {
    const conv_problem *p = w->problem;
    const ptrdiff_t row = p->x.taps * p->channels, first = y->tap * row + x->tap * p->channels;
    const ptrdiff_t end = first + (y->taps - 1) * row + x->taps * p->channels;
    const ptrdiff_t run = x->taps == p->x.taps ? end - first : x->taps * p->channels;
    for (ptrdiff_t start = first; start < smaller(end, part->end); start += larger(row, run)) {
        const ptrdiff_t from = larger(start, part->first), to = smaller(start + run, part->end);
        if (from >= to)
            continue;
        pass->taps = w->tables->taps + from;
        pass->weights = part->weights + from * pass->width * bytes_of(p->type);
        pass->depth = to - from;
        pass->bias = from == first ? part->bias : NULL;
        pass->rectifies = p->rectifies && to == end;
        kernels_of(p)->pass[ALONG_FILTERS](pass);
    }
}

/* Every region takes its turn with these weights while they are in the cache, and prefetches its share of the
   next. */
static void add_part(const windowed_work *w, const regions *r, conv_pass *pass, const panel_part *part) {
    const conv_problem *p = w->problem;
    const ptrdiff_t element = bytes_of(p->type), pixels = r->outs - r->pixels;
    const ptrdiff_t share =
        looks_ahead(p) ? divide_up((part->end - part->first) * pass->width * element, pixels) : 0;
    pass->pixels = r->pixels;
    pass->outs = r->outs;
    pass->ahead.start = part->weights + part->end * pass->width * element;
    for (const stretch *y = r->y.items; y < r->y.items + r->y.count; y++) {
        for (const stretch *x = r->x.items; x < r->x.items + r->x.count; x++) {
            pass->count = r->images * y->count * x->count;
            pass->ahead.bytes = share * pass->count;
            add_region(w, pass, part, y, x);
            pass->pixels += pass->count;
            pass->outs += pass->count;
            pass->ahead.start += pass->ahead.bytes;
        }
    }
}

static void add_panel(const windowed_work *w, const regions *r, conv_pass *pass, ptrdiff_t filter) {
    const conv_problem *p = w->problem;
    const ptrdiff_t element = bytes_of(p->type), terms = p->channels * taps_of(p);
    const region_passes passes = brisk_region_passes(p);
    panel_part part = {w->tables->weights + filter * terms * element, w->tables->bias + filter * element, 0,
                       0};
    for (ptrdiff_t stop = passes.period; stop <= terms; stop += passes.period) {
        for (; part.first < stop; part.first = part.end) {
            part.end = smaller(part.first + passes.depth, stop);
            add_part(w, r, pass, &part);
        }
    }
}

void brisk_add_regions(const windowed_work *w, const windowed_job *job, conv_agenda *agenda, char *sums) {
    const conv_problem *p = w->problem;
    const windowed_schedule *s = w->schedule;
    regions r;
    r.images = job->block.images;
    r.pixels = (ptrdiff_t *)w->scratch;
    r.outs = r.pixels + job->block.images * job->block.rows * job->block.cols;
    brisk_list_stretches(&r.y, &p->y, job->at.row, job->block.rows);
    brisk_list_stretches(&r.x, &p->x, job->at.col, job->block.cols);
    list_pixels(&r, w, job);
    conv_pass pass = {.agenda = agenda};
    for (ptrdiff_t g = 0; g < job->groups; g++) {
        pass.window = w->operands.in + (job->group + g) * p->channels * p->in.box.channel;
        for (ptrdiff_t f = 0; f < job->filters; f += s->panel) {
            pass.width = smaller(s->panel, s->padded_filters - job->filter - f);
            pass.out = sums + (g * s->padded_filters + f) * s->sums.box.channel;
            add_panel(w, &r, &pass, (job->group + g) * s->padded_filters + job->filter + f);
        }
    }
}
