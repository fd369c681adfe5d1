/* The routines of a triangle and vectors. A large symmetric one is cut into shares of its columns, and a
   large triangular one into halves. The cuts depend on the problem alone, so any number of threads gives the
   same bits. */
#include "driver/level2/level2.h"
#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"

typedef struct {
    element_type type;
    half_kernel *kernel;
    const half_problem *whole;
    ptrdiff_t shares;
    /* Each share's scratch is the kernel's room, and then for symv its result. */
    char *scratch;
    ptrdiff_t room_bytes, share_bytes;
} half_plan;

/* How many of the shortest columns hold so many shares of the triangle. */
static ptrdiff_t columns_holding(const half_plan *plan, ptrdiff_t shares) {
    enum { STEP = 8 }; /* the kernels take so many columns together */
    return shares == plan->shares ? plan->whole->n
                                  : order_of_shares(plan->whole->n, shares, plan->shares) / STEP * STEP;
}

static void run_share(const void *context, ptrdiff_t index) {
    const half_plan *plan = context;
    half_problem p = *plan->whole;
    const ptrdiff_t shortest = columns_holding(plan, index), longest = columns_holding(plan, index + 1);
    char *const room = plan->scratch + index * plan->share_bytes;
    if (plan->share_bytes > plan->room_bytes) {
        p.y = room + plan->room_bytes;
        p.y_step = bytes_of(plan->type);
        p.alpha = one_of(plan->type);
        p.beta = real_scalar(plan->type, 0);
    }
    plan->kernel(&p, p.is_lower ? &(half_share){p.n - longest, p.n - shortest, room}
                                : &(half_share){shortest, longest, room});
}

static void by_shares(tuned_route routine, element_type type, const half_problem *p, ptrdiff_t shares,
                      int threads) {
    const ptrdiff_t vector_bytes = p->n * bytes_of(type), room_bytes = half_room_bytes(vector_bytes);
    const ptrdiff_t result_bytes = round_up(vector_bytes, CACHE_LINE);
    /* Each share copies the whole vectors. */
    enum { ORDER_PER_SHARE = 384 };
    while ((shares > 2 && shares * ORDER_PER_SHARE > p->n) ||
           (shares > 1 && shares * (room_bytes + result_bytes) > SCRATCH_LIMIT))
        shares /= 2;
    const bool has_results = shares > 1 && routine == TUNED_SYMV,
               fits_stack = vector_bytes <= HALF_STACK_BYTES;
    half_plan plan = {type,
                      half_kernel_of(routine, type),
                      p,
                      shares,
                      NULL,
                      room_bytes,
                      room_bytes + (has_results ? result_bytes : 0)};
    if (shares > 1 || !fits_stack)
        plan.scratch = brisk_modest_scratch(shares * plan.share_bytes);
    if (!plan.scratch) {
        plan.kernel(p, fits_stack ? NULL : &(half_share){0, p->n, NULL});
        return;
    }
    brisk_parallel_for(shares, threads, run_share, &plan);
    if (has_results)
        brisk_add_shares(type, (gemv_problem){.a = {plan.scratch + room_bytes, p->n, shares, bytes_of(type),
                                                    plan.share_bytes},
                                              .y = p->y,
                                              .y_step = p->y_step,
                                              .alpha = p->alpha,
                                              .beta = p->beta});
}

/* trmv and trsv. Halving the triangle leaves a gemv, by which the earlier half of x, in the order of solving,
   adds to the later. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static void by_halves(tuned_route routine, element_type type, const half_problem *p, int threads) {
    enum { MOST_ORDER = 256, STEP = 32 };
    if (p->n <= MOST_ORDER) {
        half_kernel_of(routine, type)(p, NULL);
        return;
    }
    const bool solves = routine == TUNED_TRSV;
    half_problem top = *p, bottom = *p;
    top.n = round_up(p->n / 2, STEP);
    bottom.n -= top.n;
    bottom.a += top.n * (p->across + bytes_of(type));
    bottom.y = bottom.x += top.n * p->x_step;
    const matrix_view a = {p->a, p->n, p->n, bytes_of(type), p->across};
    const matrix_view beside =
        p->is_lower ? submatrix_of(a, top.n, 0, bottom.n, top.n) : submatrix_of(a, 0, top.n, top.n, bottom.n);
    const half_problem *earlier = p->is_lower != p->transposes ? &top : &bottom,
                       *later = earlier == &top ? &bottom : &top;
    by_halves(routine, type, solves ? earlier : later, threads);
    brisk_gemv_run(type,
                   &(gemv_problem){p->transposes ? transpose_of(beside) : beside, earlier->x, later->x,
                                   p->x_step, p->x_step, real_scalar(type, solves ? -1 : 1), one_of(type),
                                   p->conjugates_a},
                   beside.rows * beside.cols * bytes_of(type) > SERIAL_BYTES ? threads : 1);
    by_halves(routine, type, solves ? later : earlier, threads);
}

route_id brisk_half(tuned_route routine, element_type type, const half_problem *p, call_site *site) {
    if (is_small_call(type, p->n, p->n)) {
        if (brisk_forwards(site, BEATS_ALL))
            return ROUTE_FALLBACK;
        half_kernel_of(routine, type)(p, NULL);
        return ROUTE_DIRECT;
    }
    /* A real symv counts twice, since it uses each element twice: on one thread it would fall behind an
     * OpenBLAS on two. */
    const int uses = routine == TUNED_SYMV && type == real_type_of(type) ? 2 : 1;
    const ptrdiff_t elements = capped_product(p->n, p->n) / 2,
                    bytes = capped_product(elements, bytes_of(type) * uses);
    const bool is_triangular = routine >= TUNED_TRMV;
    const int worthwhile = brisk_threads_for(bytes, BYTES_PER_THREAD),
              threads = is_triangular && bytes / 2 <= SERIAL_BYTES ? 1 : worthwhile;
    /* OpenBLAS is at least as fast at a real syr, which only moves memory, and with threads at trmv, whose
       halves must wait for each other. */
    const bool is_behind =
        routine == TUNED_SYR ? type == real_type_of(type) : routine == TUNED_TRMV && worthwhile > 1;
    const unsigned expected = is_behind ? BEATS_NONE : BEATS_OPENBLAS;
    if (forwards_large(site, &(large_call){routine, type, elements, threads, expected}))
        return ROUTE_FALLBACK;
    if (is_triangular)
        by_halves(routine, type, p, threads);
    else
        by_shares(routine, type, p, shares_of_bytes(bytes), threads);
    return ROUTE_BLOCKED;
}
