/* A large gemv is cut into blocks of rows, and into shares of its terms whose results are added up
   afterwards. The cuts depend on the problem alone, so any number of threads gives the same bits. */
#include "driver/level2/level2.h"
#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"

typedef struct {
    element_type type;
    const gemv_problem *whole;
    ptrdiff_t rows, terms; /* of a task */
    ptrdiff_t blocks, shares;
    char *results; /* a column for each share, if there are several */
    ptrdiff_t result_bytes;
} gemv_plan;

void brisk_add_shares(element_type type, gemv_problem p) {
    const scalar one = one_of(type);
    p.x = (const char *)&one;
    p.x_step = 0;
    p.conjugates_a = false;
    brisk_active_kernels->of[type].gemv(&p);
}

static void run_task(const void *context, ptrdiff_t index) {
    const gemv_plan *plan = context;
    const gemv_problem *p = plan->whole;
    const ptrdiff_t share = index / plan->blocks, top = index % plan->blocks * plan->rows,
                    first = share * plan->terms;
    const ptrdiff_t end = smaller(first + plan->terms, p->a.cols),
                    rows = smaller(plan->rows, p->a.rows - top);
    const ptrdiff_t width = even_piece(end - first, GEMV_LONGEST_SUM, CACHE_LINE / bytes_of(plan->type));
    gemv_problem part = *p;
    if (plan->results) {
        part.y = plan->results + share * plan->result_bytes;
        part.y_step = bytes_of(plan->type);
        part.alpha = one_of(plan->type);
        part.beta = real_scalar(plan->type, 0);
    }
    part.y += top * part.y_step;
    for (ptrdiff_t j = first; j < end; j += width, part.beta = one_of(plan->type)) {
        part.a = submatrix_of(p->a, top, j, rows, smaller(width, end - j));
        part.x = p->x + j * p->x_step;
        brisk_active_kernels->of[plan->type].gemv(&part);
    }
}

/* Blocks of rows cost nothing, unless they cut long columns short, or each must gather a long x with gaps. */
static ptrdiff_t blocks_of_rows(const gemv_problem *p, ptrdiff_t element, ptrdiff_t tasks) {
    enum { LEAST_LINE_BYTES = 4096, LEAST_ROWS = 8 };
    const bool by_columns = p->a.down == element;
    if (!by_columns && p->x_step != element && p->a.cols * element >= LEAST_LINE_BYTES)
        return 1;
    while (tasks > 1 && p->a.rows < tasks * (by_columns ? LEAST_LINE_BYTES / element : LEAST_ROWS))
        tasks /= 2;
    return tasks;
}

/* A share costs a few passes over y. Shares serve where the blocks are too few to go round, and where y would
   get so many additions that it rounds too much. */
static gemv_plan plan_of(element_type type, const gemv_problem *p, ptrdiff_t tasks) {
    enum { LEAST_TERMS = 256, MOST_SHARES = 256, MOST_ADDITIONS = 32, ROW_STEP = 4 };
    const ptrdiff_t element = bytes_of(type), rows = p->a.rows, terms = p->a.cols,
                    line = CACHE_LINE / element;
    const ptrdiff_t blocks = blocks_of_rows(p, element, tasks);
    gemv_plan plan = {type, p, .result_bytes = round_up(rows * element, CACHE_LINE)};
    ptrdiff_t shares = tasks / blocks;
    while (shares > 1 && shares * blocks > 2 && shares * LEAST_TERMS > terms)
        shares /= 2;
    shares = round_up(larger(smaller(terms / GEMV_LONGEST_SUM / MOST_ADDITIONS, MOST_SHARES), 1), shares);
    shares = smaller(shares, SCRATCH_LIMIT / plan.result_bytes);
    if (shares > 1)
        plan.results = brisk_modest_scratch(shares * plan.result_bytes);
    plan.terms = plan.results ? round_up(divide_up(terms, shares), line) : terms;
    plan.shares = divide_up(terms, plan.terms);
    plan.rows = round_up(divide_up(rows, blocks), p->a.down == element ? line : ROW_STEP);
    plan.blocks = divide_up(rows, plan.rows);
    return plan;
}

void brisk_gemv_run(element_type type, const gemv_problem *p, int threads) {
    const gemv_plan plan = plan_of(
        type, p, shares_of_bytes(capped_product(capped_product(p->a.rows, p->a.cols), bytes_of(type))));
    brisk_parallel_for(plan.blocks * plan.shares, threads, run_task, &plan);
    if (plan.results) {
        gemv_problem sum = *p;
        sum.a = (matrix_view){plan.results, p->a.rows, plan.shares, bytes_of(type), plan.result_bytes};
        brisk_add_shares(type, sum);
    }
}

route_id brisk_gemv(element_type type, const gemv_problem *p, call_site *site) {
    if (is_direct_call(type, p->a.rows, p->a.cols)) {
        if (brisk_forwards(site, BEATS_ALL))
            return ROUTE_FALLBACK;
        brisk_active_kernels->of[type].gemv(p);
        return ROUTE_DIRECT;
    }
    const ptrdiff_t elements = capped_product(p->a.rows, p->a.cols);
    const int threads = brisk_threads_for(capped_product(elements, bytes_of(type)), BYTES_PER_THREAD);
    if (forwards_large(site, &(large_call){TUNED_GEMV, type, elements, threads, BEATS_OPENBLAS}))
        return ROUTE_FALLBACK;
    brisk_gemv_run(type, p, threads);
    return ROUTE_BLOCKED;
}
