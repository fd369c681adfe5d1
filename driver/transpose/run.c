/* Walks a schedule's jobs. Each is prepared one turn early, so that the one before can prefetch it. */
#include "driver/runtime/settings.h"
#include "driver/threads/threads.h"
#include "driver/transpose/schedule.h"

#include <string.h>

typedef struct {
    position at;
    ptrdiff_t turns[MAX_LOOPS];
} cursor;

/* The offsets of a side's lines from `first` on. They are kept for as long as jobs stay on those lines. */
typedef struct {
    ptrdiff_t first;
    ptrdiff_t offsets[MAX_LISTED_LINES];
} offset_list;

typedef struct {
    const char *a;
    char *b;
    ptrdiff_t row, rows, spare_rows, cols;
    offset_list in_a, in_b; /* of its rows, and of its columns */
} job;

typedef struct {
    const transpose_schedule *schedule;
    const transpose_operands *operands;
    const transpose_kernels *kernels, *movers;
    bool streams, is_staged;
    ptrdiff_t spare_rows;
    char *stage;
    ptrdiff_t stage_step; /* for which stage_offsets is filled */
    ptrdiff_t stage_offsets[MAX_LISTED_LINES];
} runner;

static void move_by(position *at, const position *step, ptrdiff_t turns) {
    at->a += turns * step->a;
    at->b += turns * step->b;
    at->row += turns * step->row;
    at->col += turns * step->col;
}

static void seek(cursor *c, const transpose_schedule *s, ptrdiff_t index) {
    c->at = (position){0};
    for (int i = 0; i < s->loop_count; i++) {
        c->turns[i] = index ? index % s->loops[i].turns : 0;
        index = index ? index / s->loops[i].turns : 0;
        move_by(&c->at, &s->loops[i].step, c->turns[i]);
    }
}

static void advance(cursor *c, const transpose_schedule *s) {
    for (int i = 0; i < s->loop_count; i++) {
        if (++c->turns[i] < s->loops[i].turns) {
            move_by(&c->at, &s->loops[i].step, 1);
            return;
        }
        move_by(&c->at, &s->loops[i].step, 1 - c->turns[i]);
        c->turns[i] = 0;
    }
}

INLINE void list_offsets(offset_list *list, const side *s, bool in_b, ptrdiff_t first, ptrdiff_t count) {
    if (list->first == first)
        return;
    list->first = first;
    ptrdiff_t index[MAX_SIDE_AXES], offset = 0;
    for (int i = 0; i < s->count; i++) {
        const axis *x = &s->axes[i];
        const ptrdiff_t rest = first >= x->extent ? divide_down(first, x->extent) : 0;
        index[i] = first - rest * x->extent;
        offset += index[i] * (in_b ? x->b_step : x->a_step);
        first = rest;
    }
    const ptrdiff_t step = in_b ? s->axes[0].b_step : s->axes[0].a_step;
    for (ptrdiff_t done = 0; done < count;) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): a side has at least one axis
        const ptrdiff_t end = smaller(count, done + s->axes[0].extent - index[0]);
        for (; done < end; done++, offset += step)
            list->offsets[done] = offset;
        index[0] = s->axes[0].extent;
        for (int i = 0; i + 1 < s->count && index[i] == s->axes[i].extent; i++) {
            const axis *x = &s->axes[i];
            offset += in_b ? x[1].b_step - x->extent * x->b_step : x[1].a_step - x->extent * x->a_step;
            index[i] = 0;
            index[i + 1]++;
        }
    }
}

/* False for a position past the end of a side, which the last of several sweeps may reach. */
static bool prepare(job *j, const runner *r, const position *at) {
    const transpose_schedule *s = r->schedule;
    const side *rows = &s->shape.rows, *cols = &s->shape.cols;
    if (at->row >= rows->extent || at->col >= cols->extent)
        return false;
    j->row = at->row;
    j->rows = smaller(s->job_rows, rows->extent - at->row);
    j->spare_rows = smaller(r->spare_rows, rows->extent - at->row - j->rows);
    j->cols = smaller(s->job_cols, cols->extent - at->col);
    j->a = r->operands->a + at->a + at->col * cols->axes[0].a_step;
    j->b = r->operands->b + at->b + at->row * rows->axes[0].b_step;
    if (s->lists_lines) {
        list_offsets(&j->in_a, rows, false, at->row, j->rows + j->spare_rows);
        list_offsets(&j->in_b, cols, true, at->col, j->cols);
    } else {
        j->a += at->row * rows->axes[0].a_step;
        j->b += at->col * cols->axes[0].b_step;
    }
    return true;
}

/* For a B without a contiguous axis. */
static void combine_scattered(const runner *r, const job *j, const line_copy *lines) {
    const transpose_shape *shape = &r->schedule->shape;
    for (ptrdiff_t c = 0; c < j->cols; c++) {
        const line_copy cells = {.from = lines->from + c * lines->from_step,
                                 .from_step = shape->cell_bytes,
                                 // NOLINTNEXTLINE(clang-analyzer-core.*): a listed job has its offsets
                                 .to = j->b + j->in_b.offsets[c],
                                 .to_step = shape->rows.axes[0].b_step,
                                 .count = j->rows,
                                 .bytes = shape->cell_bytes};
        r->kernels->combine(&cells, &r->operands->how);
    }
}

/* For a stack whose matrices have gaps in B. */
static void combine_layers(const runner *r, line_copy lines) {
    const axis *x = r->schedule->shape.rows.axes;
    lines.bytes = x->extent * x->b_step;
    lines.next_from = lines.next_to = NULL;
    for (ptrdiff_t i = 0; i < x[1].extent; i++, lines.from += lines.bytes, lines.to += x[1].b_step)
        r->kernels->combine(&lines, &r->operands->how);
}

/* Writes a job's columns to B from `lines`, whose source is set: the stage, or A itself. */
static void write_lines(const runner *r, const job *j, const job *next, line_copy lines) {
    const transpose_shape *shape = &r->schedule->shape;
    const combination *how = &r->operands->how;
    const stream_window window = {j->row > 0 && r->spare_rows > 0, j->spare_rows * shape->cell_bytes};
    lines.to = j->b;
    lines.to_step = shape->cols.axes[0].b_step;
    lines.to_offsets = r->schedule->lists_lines ? j->in_b.offsets : NULL;
    lines.next_to = next ? next->b : NULL;
    lines.next_to_offsets = next ? next->in_b.offsets : NULL;
    lines.count = j->cols;
    lines.bytes = j->rows * shape->cell_bytes;
    if (!has_whole_columns(shape)) {
        if (shape->kind == JOB_STACK)
            combine_layers(r, lines);
        else
            combine_scattered(r, j, &lines);
        return;
    }
    if (r->streams && !is_plain_copy(how)) {
        const ptrdiff_t bytes = lines.bytes + window.spare;
        const line_copy to_stage = {.from = lines.from,
                                    .next_from = lines.next_from,
                                    .from_step = lines.from_step,
                                    .to = r->stage,
                                    .to_step = bytes,
                                    .count = lines.count,
                                    .bytes = bytes};
        r->kernels->combine(&to_stage, how);
        lines.from = r->stage;
        lines.from_step = bytes;
        lines.next_from = NULL;
    }
    if (j->rows == shape->rows.extent)
        join_lines(&lines);
    if (r->streams)
        r->kernels->stream(&lines, window);
    else
        r->kernels->combine(&lines, how);
}

static void move_listed(runner *r, const job *j, const job *next, ptrdiff_t stage_step) {
    const transpose_shape *shape = &r->schedule->shape;
    listed_move move = {
        .from = {j->a, j->in_a.offsets},
        .to = {j->b, j->in_b.offsets},
        .next_from = {next ? next->a : NULL, next ? next->in_a.offsets : NULL},
        .next_to = {next && !r->is_staged && !r->streams ? next->b : NULL, next ? next->in_b.offsets : NULL},
        .rows = j->rows + j->spare_rows,
        .cols = j->cols,
        .cell_bytes = shape->cell_bytes,
        .from_cell_step = shape->cols.axes[0].a_step,
        .to_cell_step = r->is_staged ? shape->cell_bytes : shape->rows.axes[0].b_step,
        .streams = r->streams && !r->is_staged,
    };
    if (r->is_staged) {
        for (ptrdiff_t c = 0; c < r->schedule->job_cols && r->stage_step != stage_step; c++)
            r->stage_offsets[c] = c * stage_step;
        r->stage_step = stage_step;
        move.to = (line_list){r->stage, r->stage_offsets};
    }
    r->movers->move_listed(&move);
}

static void move_stack(const runner *r, const job *j, ptrdiff_t stage_step) {
    const transpose_shape *shape = &r->schedule->shape;
    const axis *row = &shape->rows.axes[0], *col = &shape->rows.axes[1], *layer = &shape->cols.axes[0];
    r->kernels->move_stack(&(stack_move){
        .from = j->a,
        .to = r->is_staged ? r->stage : j->b,
        .from_step = row->a_step,
        .to_step = r->is_staged ? row->extent * shape->cell_bytes : col->b_step,
        .rows = row->extent,
        .cols = col->extent,
        .from_layer_step = layer->a_step,
        .to_layer_step = r->is_staged ? stage_step : layer->b_step,
        .layers = j->cols,
    });
}

static void move_panel(const runner *r, const job *j) {
    const transpose_shape *shape = &r->schedule->shape;
    const axis *row = &shape->rows.axes[0], *col = &shape->cols.axes[0];
    const combination *change = change_of(&r->operands->how);
    if (shape->kind == JOB_RUNS)
        r->kernels->move_matrix[false](j->a, col->a_step, j->b, col->b_step, j->cols, j->rows, change);
    else
        (r->schedule->choice.prefetches ? r->kernels->move_far_matrix : r->kernels->move_matrix[true])(
            j->a, row->a_step, j->b, col->b_step, j->rows, j->cols, change);
}

static void run_job(runner *r, const job *j, const job *next) {
    const transpose_shape *shape = &r->schedule->shape;
    const ptrdiff_t stage_step = (j->rows + j->spare_rows) * shape->cell_bytes;
    if (r->schedule->choice.by_panels) {
        move_panel(r, j);
        return;
    }
    if (shape->kind == JOB_RUNS) {
        write_lines(r, j, next,
                    (line_copy){.from = j->a,
                                .next_from = next ? next->a : NULL,
                                .from_step = shape->cols.axes[0].a_step});
        return;
    }
    if (shape->kind == JOB_LISTED)
        move_listed(r, j, next, stage_step);
    else if (shape->kind == JOB_STACK)
        move_stack(r, j, stage_step);
    else
        r->movers->move_matrix[true](j->a, shape->rows.axes[0].a_step, r->is_staged ? r->stage : j->b,
                                     r->is_staged ? stage_step : shape->cols.axes[0].b_step,
                                     j->rows + j->spare_rows, j->cols, NULL);
    if (r->is_staged)
        write_lines(r, j, next, (line_copy){.from = r->stage, .from_step = stage_step});
}

/* Whether every job's columns start on a cache line of B. */
static bool is_aligned(const transpose_schedule *s, const char *b) {
    uintptr_t bits = (uintptr_t)b | (uintptr_t)(s->job_rows * s->shape.cell_bytes);
    for (int i = 0; i < s->shape.cols.count; i++)
        bits |= s->shape.cols.extent > 1 ? (uintptr_t)s->shape.cols.axes[i].b_step : 0;
    for (int i = 0; i < s->shape.outer_count; i++)
        bits |= (uintptr_t)s->shape.outer[i].b_step;
    return bits % CACHE_LINE == 0;
}

static void start_runner(runner *r, const transpose_schedule *s, const transpose_operands *o, char *stage) {
    const transpose_kernels *const *tables = brisk_active_kernels->transpose;
    const ptrdiff_t cell = s->shape.cell_bytes;
    r->schedule = s;
    r->operands = o;
    r->kernels = tables[s->shape.type];
    r->movers = tables[cell == 4 ? TYPE_S : cell == 8 ? TYPE_D : TYPE_Z];
    r->streams = s->choice.streams;
    const bool streams_aligned = r->streams && is_aligned(s, o->b);
    const bool streams_tiles = streams_aligned && r->movers->streams_tiles && s->lists_lines &&
                               cell == bytes_of(s->shape.type) &&
                               s->shape.rows.extent * cell % CACHE_LINE == 0;
    r->is_staged = (r->streams && !streams_tiles) || !is_plain_copy(&o->how);
    r->spare_rows = r->streams && !streams_aligned ? s->spare_rows : 0;
    r->stage = stage;
    r->stage_step = 0;
}

static ptrdiff_t start_of_part(ptrdiff_t jobs, ptrdiff_t part, ptrdiff_t parts) {
    return parts == 1 ? part * jobs : jobs / parts * part + smaller(part, jobs % parts);
}

void brisk_transpose_run_part(const transpose_schedule *s, const transpose_operands *o, ptrdiff_t part,
                              ptrdiff_t parts) {
    _Alignas(CACHE_LINE) char stage[STAGE_BYTES];
    const ptrdiff_t first = start_of_part(s->jobs, part, parts),
                    end = start_of_part(s->jobs, part + 1, parts);
    const bool looks_ahead = s->choice.prefetches && !s->choice.by_panels;
    runner r;
    cursor c;
    job jobs[2], *current = NULL;
    start_runner(&r, s, o, stage);
    seek(&c, s, first);
    /* A job prefetches as many lines as it has itself, which may be more than the next has. */
    if (looks_ahead)
        memset(jobs, 0, sizeof jobs);
    jobs[0].in_a.first = jobs[0].in_b.first = jobs[1].in_a.first = jobs[1].in_b.first = -1;
    for (ptrdiff_t index = first; index < end; index++, advance(&c, s)) {
        job *next = current == jobs ? jobs + 1 : jobs;
        if (!prepare(next, &r, &c.at))
            continue;
        if (!looks_ahead) {
            run_job(&r, next, NULL);
            continue;
        }
        if (current)
            run_job(&r, current, next);
        current = next;
    }
    if (current)
        run_job(&r, current, NULL);
    if (r.streams)
        r.kernels->finish_streaming();
}

typedef struct {
    const transpose_schedule *schedule;
    const transpose_operands *operands;
    ptrdiff_t parts;
} shared_run;

static void run_task(const void *context, ptrdiff_t part) {
    const shared_run *run = context;
    brisk_transpose_run_part(run->schedule, run->operands, part, run->parts);
}

void brisk_transpose_run(const transpose_schedule *s, const transpose_operands *o, int threads) {
    const shared_run run = {s, o, threads == 1 ? 1 : smaller(s->jobs, (ptrdiff_t)threads * s->choice.tasks)};
    brisk_parallel_for(run.parts, threads, run_task, &run);
}
