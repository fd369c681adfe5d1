/* Batches of products of one shape. The kernel is chosen once, and threads take runs of products. */
#include "driver/gemm/gemm.h"
#include "driver/gemm/routes.h"
#include "driver/threads/threads.h"

enum {
    /* What a product costs however small it is. */
    CALL_CYCLES = 16,
    /* What is prefetched of each operand of the next product. The hardware takes over from there. */
    PREFETCH_BYTES = 128,
};

typedef struct {
    const gemm_kernels *kernels;
    const gemm_batch *batch;
    route_id route;
    gemm_tile *tile;    /* if a product is one tile */
    gemm_block *method; /* if it is small, but several tiles */
    bool prefetches;
    int threads_each;
    ptrdiff_t per_task;
} batch_plan;

static void point_at(gemm_problem *p, const gemm_batch *batch, ptrdiff_t i) {
    p->a = batch->a_list ? batch->a_list[i] : batch->first.a + i * batch->a_step;
    p->b = batch->b_list ? batch->b_list[i] : batch->first.b + i * batch->b_step;
    p->c = batch->c_list ? batch->c_list[i] : batch->first.c + i * batch->c_step;
}

static void prefetch_start(const char *operand) {
    for (ptrdiff_t at = 0; at < PREFETCH_BYTES; at += CACHE_LINE)
        prefetch_to_l1(operand + at);
}

static void run_products(const void *context, ptrdiff_t task) {
    const batch_plan *plan = context;
    const gemm_batch *batch = plan->batch;
    const ptrdiff_t first = task * plan->per_task, end = smaller(first + plan->per_task, batch->count);
    gemm_problem p = batch->first, next = p;
    point_at(&next, batch, first);
    if (plan->tile && !plan->prefetches) {
        const tile_run run = {end - first, batch->a_step, batch->b_step, batch->c_step};
        plan->tile(&p.terms, next.a, next.b, next.c, p.m, &run);
        return;
    }
    for (ptrdiff_t i = first; i < end; i++) {
        p.a = next.a, p.b = next.b, p.c = next.c;
        point_at(&next, batch, smaller(i + 1, end - 1));
        if (plan->prefetches) {
            prefetch_start(next.a);
            prefetch_start(next.b);
            prefetch_start(next.c);
        }
        if (plan->tile)
            plan->tile(&p.terms, p.a, p.b, p.c, p.m, NULL);
        else if (plan->method)
            plan->method(&p.terms, p.a, p.b, p.c, p.m, p.n);
        else
            brisk_gemm_run(plan->route, plan->kernels, &p, plan->threads_each);
    }
}

static ptrdiff_t output_bytes(const gemm_kernels *kernels, const gemm_problem *p) {
    return (p->n - 1) * p->terms.c_across + p->m * kernels->element_bytes;
}

/* The hardware follows operands that lie one after another better than prefetch instructions do. */
static bool is_scattered(const gemm_kernels *kernels, const gemm_batch *batch) {
    const gemm_problem *p = &batch->first;
    const ptrdiff_t a_bytes = (p->m - 1) * p->terms.a_down + p->terms.k * p->terms.a_across;
    const ptrdiff_t b_bytes = (p->terms.k - 1) * p->terms.b_down + p->n * p->terms.b_across;
    return batch->c_list || batch->a_step > a_bytes + PREFETCH_BYTES ||
           batch->b_step > b_bytes + PREFETCH_BYTES ||
           batch->c_step > output_bytes(kernels, p) + PREFETCH_BYTES;
}

/* Strided outputs that may overlap, as with a stride of 0, must be computed in order. */
static bool outputs_are_apart(const gemm_kernels *kernels, const gemm_batch *batch) {
    return batch->c_list || larger(batch->c_step, -batch->c_step) >= output_bytes(kernels, &batch->first);
}

route_id brisk_gemm_batch(element_type type, const gemm_batch *batch) {
    const gemm_kernels *kernels = brisk_gemm_shortcuts[type].kernels;
    const gemm_problem *p = &batch->first;
    batch_plan plan = {.kernels = kernels,
                       .batch = batch,
                       .route = brisk_gemm_own_route(kernels, p),
                       .prefetches = is_scattered(kernels, batch),
                       .threads_each = 1};
    if (plan.route == ROUTE_DIRECT && gemm_is_small(type, p->m, p->n, p->terms.k)) {
        const bool a_by_columns = p->terms.a_down == kernels->element_bytes;
        gemm_tile *tile = gemm_single_tile(type, a_by_columns, p->m, p->n, p->terms.k);
        if (!tile)
            plan.method = gemm_several_tiles(type, a_by_columns, p->m, p->n, p->terms.k);
        else if (a_by_columns)
            plan.tile = tile;
    }
    const ptrdiff_t cycles = larger(gemm_cycles(kernels, p), CALL_CYCLES);
    int threads = brisk_threads_for(capped_product(cycles, batch->count), CYCLES_PER_THREAD);
    const bool divides_evenly =
        batch->count % threads == 0 || batch->count >= (ptrdiff_t)threads * TASKS_PER_THREAD;
    if (!outputs_are_apart(kernels, batch) || (!divides_evenly && cycles / CYCLES_PER_THREAD >= threads)) {
        plan.threads_each = (int)larger(1, smaller(threads, cycles / CYCLES_PER_THREAD));
        threads = 1;
    }
    plan.per_task =
        threads == 1 ? batch->count : divide_up(batch->count, (ptrdiff_t)threads * TASKS_PER_THREAD);
    brisk_parallel_for(divide_up(batch->count, plan.per_task), threads, run_products, &plan);
    return plan.route;
}
