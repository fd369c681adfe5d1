#include "driver/transpose/schedule.h"

enum {
    /* A side takes no more axes once its runs are this long. */
    LONG_RUN_BYTES = 4096,
    /* A shared run from this length on is copied where it lies, and a shorter one is a cell. */
    LONG_CELL_BYTES = 1024,
    /* A job that needs no list of lines. */
    LINEAR_JOB_BYTES = 4096,
    /* Long enough to hide a job's start, and short enough to share among threads. */
    PANEL_BYTES = 128 << 10,
    /* A matrix up to this size would spend much of its time starting a job, so a job takes several. */
    LAYER_BYTES = 2048,
    STACK_JOB_BYTES = 8192,
};

/* The axes that no side has taken yet. */
typedef struct {
    const transpose_problem *problem;
    uint64_t taken;
} axis_pool;

static bool is_free(const axis_pool *pool, int i) { return !(pool->taken >> i & 1); }

static void take(side *s, axis_pool *pool, int i) {
    s->axes[s->count++] = pool->problem->axes[i];
    s->extent *= pool->problem->axes[i].extent;
    pool->taken |= (uint64_t)1 << i;
}

static void start_dummy(side *s, ptrdiff_t cell_bytes) {
    s->count = 1;
    s->extent = 1;
    s->axes[0] = (axis){1, cell_bytes, cell_bytes};
}

/* Starts a side with the free axis that has the shortest step, or with a dummy if none is left. */
static void start_side(side *s, axis_pool *pool, bool in_b, ptrdiff_t cell_bytes) {
    const axis *axes = pool->problem->axes;
    int best = -1;
    for (int i = 0; i < pool->problem->rank; i++)
        if (is_free(pool, i) && (best < 0 || (!in_b && axes[i].a_step < axes[best].a_step)))
            best = i;
    s->count = 0;
    s->extent = 1;
    if (best >= 0)
        take(s, pool, best);
    else
        start_dummy(s, cell_bytes);
}

/* Adds the free axis that continues a side's runs, if there is one. */
static bool grow(side *s, axis_pool *pool, bool in_b) {
    const ptrdiff_t run = s->extent * (in_b ? s->axes[0].b_step : s->axes[0].a_step);
    for (int i = 0; i < pool->problem->rank && s->count < MAX_SIDE_AXES && run < LONG_RUN_BYTES; i++) {
        const axis *x = &pool->problem->axes[i];
        if (is_free(pool, i) && (in_b ? x->b_step : x->a_step) == run) {
            take(s, pool, i);
            return true;
        }
    }
    return false;
}

static bool has_element_steps(const transpose_shape *s) {
    return s->cell_bytes == bytes_of(s->type) && s->rows.axes[0].b_step == s->cell_bytes &&
           s->cols.axes[0].a_step == s->cell_bytes;
}

static bool has_channels(const transpose_shape *s) {
    const axis *row = &s->rows.axes[0], *col = &s->cols.axes[0];
    const ptrdiff_t cell = s->cell_bytes, long_enough = 4 * CACHE_LINE / cell;
    if (!has_element_steps(s))
        return false;
    return (col->extent <= SHORT_AXIS && row->a_step == col->extent * cell && row->extent >= long_enough) ||
           (row->extent <= SHORT_AXIS && col->b_step == row->extent * cell && col->extent >= long_enough);
}

static void choose_sides(transpose_shape *s, axis_pool *pool) {
    const transpose_problem *p = pool->problem;
    const ptrdiff_t element = s->cell_bytes = bytes_of(p->type);
    if (p->rank == 1 && p->axes[0].b_step != element) { /* runs of one element */
        s->kind = JOB_RUNS;
        start_dummy(&s->rows, element);
        start_side(&s->cols, pool, true, element);
        return;
    }
    if (p->rank > 0 && p->axes[0].a_step == element && p->axes[0].b_step == element) {
        if (p->rank <= 2 || p->axes[0].extent * element >= LONG_CELL_BYTES) {
            s->kind = JOB_RUNS;
            start_side(&s->rows, pool, true, element);
            start_side(&s->cols, pool, true, element);
            return;
        }
        s->cell_bytes *= p->axes[0].extent;
        pool->taken = 1;
    }
    start_side(&s->rows, pool, true, s->cell_bytes);
    start_side(&s->cols, pool, false, s->cell_bytes);
    s->kind = has_channels(s) ? JOB_CHANNELS : JOB_LISTED;
    for (bool grew = s->kind == JOB_LISTED; grew;) { /* the shorter side has the first claim */
        const bool rows_first = s->rows.extent <= s->cols.extent;
        grew = grow(rows_first ? &s->rows : &s->cols, pool, rows_first) ||
               grow(rows_first ? &s->cols : &s->rows, pool, !rows_first);
    }
}

static void make_stack(transpose_shape *s, axis_pool *pool) {
    s->kind = JOB_STACK;
    s->is_matrix = false;
    s->rows.axes[s->rows.count++] = s->cols.axes[0];
    s->rows.extent *= s->cols.extent;
    start_side(&s->cols, pool, true, s->cell_bytes);
}

void brisk_transpose_shape(transpose_shape *s, const transpose_problem *p) {
    axis_pool pool = {p, 0};
    s->type = p->type;
    s->bytes = brisk_transpose_bytes(p);
    choose_sides(s, &pool);
    s->is_matrix = s->kind == JOB_RUNS || (s->rows.count == 1 && s->cols.count == 1 && has_element_steps(s));
    if (s->is_matrix && s->kind != JOB_RUNS && p->rank > 2 &&
        s->rows.extent * s->cols.extent * s->cell_bytes <= LAYER_BYTES)
        make_stack(s, &pool);
    s->outer_count = 0;
    for (int i = 0; i < p->rank; i++)
        if (is_free(&pool, i))
            s->outer[s->outer_count++] = p->axes[i];
}

/* A job's side of about `most` cells, in whole cache lines of them. */
static ptrdiff_t job_side(ptrdiff_t extent, ptrdiff_t most, ptrdiff_t line_cells) {
    if (extent <= most)
        return extent;
    return most <= line_cells ? larger(most, 1)
                              : even_piece(extent, most / line_cells * line_cells, line_cells);
}

static void size_listed_jobs(transpose_schedule *s) {
    const ptrdiff_t cell = s->shape.cell_bytes, rows = s->shape.rows.extent;
    const ptrdiff_t line_cells = CACHE_LINE % cell == 0 ? CACHE_LINE / cell : 1,
                    spare = divide_up(CACHE_LINE - 1, cell);
    /* Beyond a few cache lines, it is the number of cells that decides how many runs are open at once. */
    const ptrdiff_t scale = divide_up(cell, 16);
    ptrdiff_t most_rows = smaller(s->choice.write_bytes * scale, STAGE_BYTES / larger(line_cells, 3)) / cell;
    most_rows = larger(smaller(most_rows, MAX_LISTED_LINES - 2 * spare), spare);
    s->job_rows = rows * cell <= WHOLE_RUN_BYTES ? rows : job_side(rows, most_rows, line_cells);
    s->spare_rows = s->choice.streams && s->job_rows < rows ? spare : 0;
    const ptrdiff_t room = smaller(STAGE_BYTES / ((s->job_rows + s->spare_rows) * cell), MAX_LISTED_LINES);
    s->job_cols =
        job_side(s->shape.cols.extent,
                 smaller(s->choice.read_bytes * (cell <= 16 ? cell / 4 : scale) / cell, room), line_cells);
}

static void size_linear_jobs(transpose_schedule *s) {
    const ptrdiff_t cell = s->shape.cell_bytes, rows = s->shape.rows.extent, cols = s->shape.cols.extent;
    const ptrdiff_t line_cells = CACHE_LINE / cell, cells = LINEAR_JOB_BYTES / cell;
    s->job_rows = job_side(rows, s->shape.kind == JOB_CHANNELS && cols <= SHORT_AXIS ? cells / cols : cells,
                           line_cells);
    s->spare_rows = s->choice.streams && s->job_rows < rows ? line_cells : 0;
    s->job_cols = job_side(cols, cells / s->job_rows, s->shape.kind == JOB_CHANNELS ? line_cells : 1);
}

static void size_stacks(transpose_schedule *s) {
    const ptrdiff_t cell = s->shape.cell_bytes;
    s->job_rows = s->shape.rows.extent;
    s->job_cols = job_side(s->shape.cols.extent, STACK_JOB_BYTES / (s->job_rows * cell), CACHE_LINE / cell);
    s->spare_rows = 0;
}

static void size_panels(transpose_schedule *s) {
    const ptrdiff_t cell = s->shape.cell_bytes, band = 2 * CACHE_LINE / cell, cells = PANEL_BYTES / cell;
    const ptrdiff_t sweep = s->shape.kind == JOB_LISTED ? larger(s->choice.sweep_bytes / cell, band) : cells;
    const ptrdiff_t side_by_side = s->shape.kind == JOB_RUNS ? 1 : band;
    s->job_rows = job_side(s->shape.rows.extent,
                           smaller(sweep, cells / smaller(s->shape.cols.extent, side_by_side)), band);
    s->job_cols = job_side(s->shape.cols.extent, larger(cells / s->job_rows, side_by_side), side_by_side);
    s->spare_rows = 0;
}

static void add_loop(transpose_schedule *s, ptrdiff_t turns, position step) {
    if (turns > 1) {
        s->loops[s->loop_count++] = (loop){turns, step};
        s->jobs *= turns;
    }
}

static ptrdiff_t rank_in_order(loop_order order, position step) {
    return order == ORDER_OUTPUT ? step.b : order == ORDER_INPUT ? step.a : smaller(step.a, step.b);
}

static void add_outer_loops(transpose_schedule *s) {
    const int first = s->loop_count;
    for (const axis *x = s->shape.outer; x < s->shape.outer + s->shape.outer_count; x++) {
        add_loop(s, x->extent, (position){.a = x->a_step, .b = x->b_step});
        const loop added = s->loops[s->loop_count - 1];
        int at = s->loop_count - 1;
        for (; at > first && rank_in_order(s->choice.order, s->loops[at - 1].step) >
                                 rank_in_order(s->choice.order, added.step);
             at--)
            s->loops[at] = s->loops[at - 1];
        s->loops[at] = added;
    }
}

/* Jobs sweep along one side, then step across the other. A short sweep returns to the pages of the other side
   while their addresses are still in the TLB. */
static void add_matrix_loops(transpose_schedule *s) {
    const bool along_rows = (s->choice.along_output && !s->choice.by_panels) || s->shape.kind == JOB_RUNS;
    const position row_step = {.row = s->job_rows}, col_step = {.col = s->job_cols};
    const ptrdiff_t row_jobs = divide_up(s->shape.rows.extent, s->job_rows),
                    col_jobs = divide_up(s->shape.cols.extent, s->job_cols);
    const ptrdiff_t along = along_rows ? row_jobs : col_jobs,
                    job_bytes = (along_rows ? s->job_rows : s->job_cols) * s->shape.cell_bytes;
    const bool is_cut = s->lists_lines && along * job_bytes > s->choice.sweep_bytes;
    const ptrdiff_t sweep =
        is_cut ? even_piece(along, larger(s->choice.sweep_bytes / job_bytes, 1), 1) : along;
    const position step = along_rows ? row_step : col_step;
    add_loop(s, sweep, step);
    add_loop(s, along_rows ? col_jobs : row_jobs, along_rows ? col_step : row_step);
    if (is_cut)
        add_loop(s, divide_up(along, sweep), (position){.row = step.row * sweep, .col = step.col * sweep});
}

void brisk_transpose_schedule(transpose_schedule *s, transpose_choice choice, bool accumulates) {
    s->choice = choice;
    s->choice.by_panels &= s->shape.is_matrix && !accumulates;
    s->lists_lines = s->shape.kind == JOB_LISTED && !s->choice.by_panels;
    s->choice.streams &= !accumulates && !s->choice.by_panels && has_whole_columns(&s->shape);
    if (s->choice.by_panels)
        size_panels(s);
    else if (s->lists_lines)
        size_listed_jobs(s);
    else if (s->shape.kind == JOB_STACK)
        size_stacks(s);
    else
        size_linear_jobs(s);
    s->loop_count = 0;
    s->jobs = 1;
    add_matrix_loops(s);
    add_outer_loops(s);
}
