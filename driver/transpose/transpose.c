#include "driver/transpose/transpose.h"

#include "driver/runtime/report.h"
#include "driver/threads/threads.h"
#include "driver/transpose/choice.h"

enum {
    /* Of the output: about 25 microseconds' worth. */
    BYTES_PER_THREAD = 256 << 10,
    /* From here on, a call takes long enough to hide looking for wisdom and reading the clock. */
    TUNED_BYTES = 256 << 10,
};

int brisk_transpose_threads(ptrdiff_t bytes, int most_threads) {
    if (most_threads == 1)
        return 1;
    const int threads = brisk_threads_for(bytes, BYTES_PER_THREAD);
    return most_threads > 0 && most_threads < threads ? most_threads : threads;
}

route_id brisk_transpose(const transpose_problem *p, const transpose_operands *o, int most_threads) {
    transpose_schedule schedule;
    brisk_transpose_shape(&schedule.shape, p);
    const transpose_case c = {p, &schedule.shape, o->how.adds != BETA_ZERO,
                              brisk_transpose_threads(schedule.shape.bytes, most_threads)};
    transpose_trial trial = {.candidate = -1};
    route_id route = ROUTE_PLAN;
    if (o->a == o->b)
        trial.choice = brisk_plain_choice;
    else if (schedule.shape.bytes < TUNED_BYTES)
        brisk_transpose_rank(&c, &trial.choice, 1);
    else if (brisk_transpose_recall(&c, &trial.choice) != NOT_KNOWN)
        route = ROUTE_WISDOM;
    else
        trial = brisk_transpose_begin_trial(&c);
    brisk_transpose_schedule(&schedule, trial.choice, c.accumulates);
    const int64_t start = trial.candidate < 0 ? 0 : brisk_nanoseconds();
    brisk_transpose_run(&schedule, o, c.threads);
    if (trial.candidate >= 0)
        brisk_transpose_end_trial(&trial, brisk_nanoseconds() - start);
    return route;
}

/* Scales the matrices that the first two of `axes` span. */
static void scale_matrices(const gemm_kernels *kernels, const axis *axes, int rank, char *b, scalar beta) {
    ptrdiff_t turns[MAX_RANK + 2] = {0};
    const gemm_terms terms = {.c_across = axes[1].b_step, .beta = beta};
    for (int i = 0; i < rank;) {
        kernels->scale(&terms, NULL, NULL, b, axes[0].extent, axes[1].extent);
        for (i = 2; i < rank && ++turns[i] == axes[i].extent; turns[i++] = 0)
            b -= (axes[i].extent - 1) * axes[i].b_step;
        b += i < rank ? axes[i].b_step : 0;
    }
}

void brisk_transpose_scale(const transpose_problem *p, char *b, scalar beta, int part, int parts) {
    const axis single = {1, 0, 0};
    axis axes[MAX_RANK + 2];
    int rank = 0;
    if (p->rank == 0 || p->axes[0].b_step != bytes_of(p->type))
        axes[rank++] = single;
    for (int i = 0; i < p->rank; i++)
        axes[rank++] = p->axes[i];
    axis *shared = &axes[rank - 1];
    // NOLINTNEXTLINE(clang-analyzer-core.*): there is at least one axis
    const ptrdiff_t each = divide_up(shared->extent, parts), first = each * part;
    if (first >= shared->extent)
        return;
    shared->extent = smaller(each, shared->extent - first);
    if (rank == 1)
        axes[rank++] = single;
    scale_matrices(brisk_active_kernels->gemm[p->type], axes, rank, b + first * shared->b_step, beta);
}

void brisk_matrix_problem(transpose_problem *p, const matrix_copy *m) {
    const ptrdiff_t element = bytes_of(m->type);
    p->type = m->type;
    p->rank = 0;
    brisk_transpose_add_axis(p, (axis){m->rows, element, m->transposes ? m->b_step : element});
    brisk_transpose_add_axis(p, (axis){m->cols, m->a_step, m->transposes ? element : m->b_step});
    brisk_transpose_fuse(p);
}

route_id brisk_copy_matrix(const matrix_copy *m, const transpose_operands *o) {
    if (is_small_matrix(m)) {
        copy_directly(m, o->a, o->b, change_of(&o->how));
        return ROUTE_DIRECT;
    }
    transpose_problem p;
    brisk_matrix_problem(&p, m);
    return brisk_transpose(&p, o, 0);
}
