/* Parts a job's tiles into those that Winograd's algorithm can take, and the others. A verdict depends on the
   tile's inputs alone, so neither blocks nor threads change it. */
#include "driver/conv/winograd_work.h"

#include <string.h>

/* Where some inputs of an axis meet the image. */
typedef struct {
    ptrdiff_t first, count, padding; /* the last is what comes before them */
} inside;

static inside inside_of(const conv_axis *a, ptrdiff_t output, ptrdiff_t outputs) {
    const ptrdiff_t start = output - a->pad, first = larger(start, 0);
    return (inside){first, smaller(start + outputs + a->taps - 1, a->inputs) - first, first - start};
}

/* For neighbouring tiles of one row. The peaks are found densely, and then set among the padding's zeros. */
static void judge(bool *verdicts, const winograd_work *w, ptrdiff_t group, const run_of_tiles *run) {
    const conv_problem *p = w->problem;
    const winograd_schedule *s = w->schedule;
    const conv_kernels *k = kernels_of(p);
    const ptrdiff_t element = bytes_of(p->type);
    const box_sizes outputs = outputs_in(w, run, 1);
    const inside y = inside_of(&p->y, run->at.row, outputs.rows),
                 x = inside_of(&p->x, run->at.col, outputs.cols);
    const winograd_band band = {
        w->scratch,   (round_up(outputs.cols, k->lanes) + margin_of(s->size)) * element,
        outputs.rows, outputs.cols,
        s->size,      w->ceiling};
    char *const dense = w->scratch + s->peak_bytes;
    memset(band.peaks, 0, (size_t)((outputs.rows + margin_of(s->size)) * band.row));
    if (y.count > 0 && x.count > 0) {
        const pixel_place first = {run->at.image, y.first, x.first};
        k->peaks(dense, w->operands.in + offset_of(&p->in, first, group * p->channels), p->in.box,
                 (box_sizes){p->channels, y.count, x.count});
        k->move(band.peaks + y.padding * band.row + x.padding * element, (box_steps){0, band.row, element},
                dense, (box_steps){0, x.count * element, element}, (box_sizes){1, y.count, x.count});
    }
    k->judge(verdicts, &band);
}

void brisk_winograd_sort(const winograd_work *w, tile_list *fit, tile_list *unfit, ptrdiff_t first,
                         ptrdiff_t end) {
    const winograd_schedule *s = w->schedule;
    bool verdicts[WINOGRAD_MOST_TILES];
    for (run_of_tiles row; first < end; first += row.tiles) {
        row.at = place_of(s, first);
        row.tiles = smaller(end - first, divide_up(w->problem->x.outputs - row.at.col, outputs_of(s->size)));
        judge(verdicts, w, fit->group, &row);
        for (ptrdiff_t i = 0; i < row.tiles; i++) {
            tile_list *const list = verdicts[i] ? fit : unfit;
            if (i == 0 || verdicts[i] != verdicts[i - 1])
                list->runs[list->count++] = (run_of_tiles){part_of(s, &row, i, 0).at, 0};
            list->runs[list->count - 1].tiles++;
            list->tiles++;
        }
    }
}
