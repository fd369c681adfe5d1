/* The skinny route: the direct kernels on blocks, cut so that a large operand passes through the caches once.
   Threads take whole blocks, or shares of k if C is too small for that. The cuts of k depend on the problem
   alone, so any number of threads gives the same bits. */
#include "driver/gemm/method.h"
#include "driver/gemm/routes.h"
#include "driver/gemm/shortcuts.h"
#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"

#include <string.h>

enum {
    /* The lines of a large operand that are read side by side. More make fewer passes over C, but the
       hardware follows only so many streams. */
    STREAMS = 16,
    /* A block's sides are multiples of this, which whole tiles of every shape fill. */
    BLOCK_STEP = 48,
    /* From this many rows or columns on, a side is long: it is worth streaming along, and worth a copy of the
       other operand for each block. */
    LONG_SIDE = 8 * BLOCK_STEP,
    /* With short vectors, this many tiles down a column are worth streaming along too. */
    STREAMED_TILES = 8,
    /* Dot products and flipped tiles load more than plain ones do. From beyond L1, they lose once C has more
       rows than a vector and a half; the first only if it also has more real columns than this. */
    FAR_DOT_COLS = 12,
    /* Where several tiles of dot products share a line of either operand, this much of it stays in L1. */
    DOT_LINE_BYTES = 4096,
    FEW_DOTS = 4,
    /* The share of L2 for the operand that stays. The rest is for what passes by. */
    L2_EIGHTHS = 2,
    /* An A of up to this many such shares is taken to be in L2 already, where the number of streams matters
       less. */
    NEAR_ROOMS = 3,
    NEAR_DEPTH = 256,
    /* Where several tiles share a strip of one operand or the cache lines of the other, this much of k keeps
       those in L1. */
    SHARED_DEPTH = 128,
    /* More shares of k would occupy more threads, and each adds a C to sum up. */
    MOST_SHARES = 8,
};

typedef struct {
    ptrdiff_t rows, cols, depth;
} block_size;

typedef struct {
    const gemm_kernels *kernels;
    const gemm_problem *problem;
    gemm_block *method;
    block_size block;
    ptrdiff_t blocks_across, blocks, blocks_per_task;
} skinny_plan;

/* Cuts a side into pieces of about `most`. */
static ptrdiff_t cut(ptrdiff_t side, ptrdiff_t most) {
    return even_piece(side, larger(most, BLOCK_STEP), BLOCK_STEP);
}

/* The thinner operand stays in L2, while the other passes by a few lines at a time. `room` is in elements. */
static block_size blocks_for_dots(const gemm_kernels *kernels, const gemm_problem *p, ptrdiff_t room) {
    const ptrdiff_t element = kernels->element_bytes, k = p->terms.k;
    const ptrdiff_t step = BLOCK_STEP / 2, few = larger(step, GEMM_STACK_BYTES / element / k / step * step);
    const bool has_copy = p->terms.a_across != element || p->terms.b_down != element;
    const bool shares_lines = larger(p->m, p->n) > FEW_DOTS && smaller(p->m, p->n) > 2;
    const ptrdiff_t most_depth =
        shares_lines && !has_copy ? DOT_LINE_BYTES / element : larger(room / smaller(p->m, p->n), LONG_SIDE);
    ptrdiff_t depth = even_piece(k, most_depth, kernels->lanes);
    while ((k - 1) % depth + 1 < kernels->lanes) /* the last piece must fill a vector too */
        depth += kernels->lanes;
    if (has_copy)
        return (block_size){cut(p->m, LONG_SIDE), cut(p->n, LONG_SIDE), depth};
    if (p->m <= p->n)
        return (block_size){cut(p->m, LONG_SIDE), even_piece(p->n, few, step / 4), depth};
    return (block_size){even_piece(p->m, few, step / 2), cut(p->n, LONG_SIDE), depth};
}

/* With a long k, a block of C stays in L2 while A passes by. With a short one, A stays while C is written. */
static block_size blocks_for_stream(const gemm_kernels *kernels, const gemm_problem *p, ptrdiff_t room) {
    const ptrdiff_t cols = cut(p->n, p->terms.k <= GEMM_THIN ? LONG_SIDE : 2 * BLOCK_STEP);
    if (p->terms.a_down != kernels->element_bytes)
        return (block_size){cut(p->m, room / smaller(cols, p->terms.k)), cols,
                            even_piece(p->terms.k, room / cols, kernels->lanes)};
    const bool is_near =
        p->m * p->terms.k <= NEAR_ROOMS * room && lines_that_stay(p->terms.a_across) > STREAMS;
    /* What a narrow tile prefetches must stay in L1. */
    const ptrdiff_t most_depth = is_near && 2 * p->n > kernels->panel_cols ? NEAR_DEPTH
                                 : is_near || p->n > kernels->panel_cols   ? 2 * STREAMS
                                                                           : STREAMS;
    const ptrdiff_t depth = even_piece(p->terms.k, most_depth, 1);
    return (block_size){cut(p->m, room / (depth < p->terms.k ? cols : depth)), cols, depth};
}

/* The k that tiles take at a time. It is long only where B is streamed down its columns, or read by one tile.
 */
static ptrdiff_t depth_for_tiles(const gemm_kernels *kernels, const gemm_problem *p, ptrdiff_t longest) {
    const gemm_terms *t = &p->terms;
    const bool b_by_rows = t->b_down != kernels->element_bytes, shares_a = p->n > kernels->panel_cols;
    if (b_by_rows && p->n >= LONG_SIDE)
        return 2 * STREAMS;
    if ((b_by_rows && t->b_down >= GEMM_FAR_BYTES) ||
        (shares_a && lines_that_stay(t->a_across) < SHARED_DEPTH))
        return SHARED_DEPTH / 2;
    return p->n < LONG_SIDE && (shares_a || p->m > kernels->panel_rows) ? SHARED_DEPTH : longest;
}

/* A stays in L2 while B passes by: down its columns, or along a few of its rows. */
static block_size blocks_for_tiles(const gemm_kernels *kernels, const gemm_problem *p, ptrdiff_t room) {
    const ptrdiff_t rows = cut(p->m, LONG_SIDE);
    const ptrdiff_t depth = even_piece(p->terms.k, depth_for_tiles(kernels, p, room / rows), 1);
    return (block_size){rows, cut(p->n, room / (depth + rows)), depth};
}

/* The thinner operand stays in L2. C is written once for each piece of k. The kernel itself cuts far rows of
   B. */
static block_size blocks_for_flipped(const gemm_kernels *kernels, const gemm_problem *p, ptrdiff_t room) {
    const bool shares_lines = p->n > 2 * (ptrdiff_t)kernels->lanes && p->terms.b_down < GEMM_FAR_BYTES;
    const ptrdiff_t most_depth = shares_lines ? SHARED_DEPTH : larger(room / smaller(p->m, p->n), LONG_SIDE);
    return (block_size){cut(p->m, room / LONG_SIDE), cut(p->n, room / 4),
                        even_piece(p->terms.k, most_depth, 1)};
}

/* The kernel cuts the rows for itself. It must have a vector of them, so no short last block is left. */
static block_size blocks_for_shallow(const gemm_kernels *kernels, const gemm_problem *p, ptrdiff_t room) {
    const ptrdiff_t rows = cut(p->m, room), last = (p->m - 1) % rows + 1;
    return (block_size){last < kernels->lanes ? p->m : rows, cut(p->n, GEMM_MAX_COLS / 2), p->terms.k};
}

/* A piece of x stays in the caches, while the matrix passes by once. */
static block_size blocks_for_gemv(const gemm_kernels *kernels, const gemm_problem *p, ptrdiff_t room) {
    const ptrdiff_t depth = even_piece(p->terms.k, GEMV_LONGEST_SUM, kernels->lanes);
    return (block_size){cut(p->m, room / depth), cut(p->n, room / depth), depth};
}

/* The cost model knows nothing of memory, which is fastest down long contiguous lines. */
static gemm_method method_for(const gemm_kernels *kernels, const gemm_problem *p) {
    const gemm_terms *t = &p->terms;
    const ptrdiff_t long_line = smaller(LONG_SIDE, STREAMED_TILES * kernels->panel_rows);
    const bool a_by_columns = t->a_down == kernels->element_bytes;
    const gemm_method tiles = a_by_columns ? METHOD_TILES : METHOD_COPIED;
    gemm_method method = choose_method(kernels, t, p->m, p->n).method;
    if (method == METHOD_SHALLOW)
        return method;
    if (2 * p->m > 3 * (ptrdiff_t)kernels->lanes &&
        (method == METHOD_FLIPPED || (method == METHOD_DOTS && p->n * kernels->parts > FAR_DOT_COLS)))
        method = tiles;
    /* Few idle lanes cost less than the copy of A that dot products would make, in short pieces of k. */
    const bool fills_a_vector = p->m <= kernels->lanes && 4 * p->m > 3 * (ptrdiff_t)kernels->lanes;
    if (method == METHOD_DOTS && a_by_columns && fills_a_vector && p->n >= kernels->lanes)
        method = tiles;
    const bool c_is_far = !fits_in_l2(kernels, t->c_across / kernels->element_bytes, p->n);
    if (method == tiles && p->m >= kernels->panel_rows / 2 && t->k <= GEMM_THIN && c_is_far)
        return METHOD_STREAM;
    if (p->m >= long_line && (method <= METHOD_RESPACED || (a_by_columns && method != METHOD_DOTS))) {
        const bool reuses_near_a =
            t->k > GEMM_THIN && p->n > kernels->panel_cols && fits_in_l2(kernels, p->m, t->k);
        return reuses_near_a && !c_is_far ? tiles : METHOD_STREAM;
    }
    if (method == METHOD_VECTOR && p->n >= long_line && t->b_across == kernels->element_bytes)
        return METHOD_FLIPPED;
    return method;
}

static void choose_blocks(skinny_plan *plan, int threads) {
    const gemm_kernels *kernels = plan->kernels;
    const gemm_problem *p = plan->problem;
    const ptrdiff_t room = brisk_machine()->l2_bytes * L2_EIGHTHS / 8 / kernels->element_bytes;
    const gemm_method method = method_for(kernels, p);
    plan->method = kernels->methods[method];
    plan->block = method == METHOD_SHALLOW   ? blocks_for_shallow(kernels, p, room)
                  : method == METHOD_DOTS    ? blocks_for_dots(kernels, p, room)
                  : method == METHOD_VECTOR  ? blocks_for_gemv(kernels, p, room)
                  : method == METHOD_STREAM  ? blocks_for_stream(kernels, p, room)
                  : method == METHOD_FLIPPED ? blocks_for_flipped(kernels, p, room)
                                             : blocks_for_tiles(kernels, p, room);
    /* Where a block's size can change its sums, it does not follow the threads: the methods that run along k
       have other kernels for odd rows, and those that copy A cut k to fit. */
    if (method == METHOD_DOTS || method == METHOD_VECTOR)
        return;
    if (p->m > p->n && method != METHOD_COPIED && method != METHOD_SHALLOW)
        plan->block.rows = smaller(plan->block.rows, cut(p->m, divide_up(p->m, threads)));
    else
        plan->block.cols = smaller(plan->block.cols, cut(p->n, divide_up(p->n, threads)));
}

static void run_blocks(const void *context, ptrdiff_t task) {
    const skinny_plan *plan = context;
    const gemm_problem *p = plan->problem;
    const ptrdiff_t first = task * plan->blocks_per_task,
                    end = smaller(first + plan->blocks_per_task, plan->blocks);
    const block_size size = plan->block;
    for (ptrdiff_t index = first; index < end; index++) {
        const gemm_problem block = gemm_part(plan->kernels, p, index / plan->blocks_across * size.rows,
                                             size.rows, index % plan->blocks_across * size.cols, size.cols);
        for (ptrdiff_t l = 0; l < p->terms.k; l += size.depth) {
            const gemm_problem piece = gemm_piece_of_k(plan->kernels, &block, l, size.depth);
            plan->method(&piece.terms, piece.a, piece.b, piece.c, piece.m, piece.n);
        }
    }
}

/* A dense row of C is also a column of its transpose, B' A'. */
static gemm_problem as_column(const gemm_problem *p) {
    const gemm_terms *t = &p->terms;
    gemm_problem column = {*t, p->n, 1, p->b, p->a, p->c};
    column.terms.a_down = t->b_across;
    column.terms.a_across = t->b_down;
    column.terms.b_down = t->a_across;
    column.terms.b_across = t->a_down;
    column.terms.conjugate = swapped_conjugation(t->conjugate);
    return column;
}

static void by_blocks(const gemm_kernels *kernels, const gemm_problem *problem, int threads) {
    const bool is_dense_row = problem->m == 1 && problem->terms.c_across == kernels->element_bytes;
    const gemm_problem oriented = is_dense_row ? as_column(problem) : *problem, *p = &oriented;
    skinny_plan plan = {.kernels = kernels, .problem = p};
    choose_blocks(&plan, threads);
    plan.blocks_across = divide_up(p->n, plan.block.cols);
    plan.blocks = plan.blocks_across * divide_up(p->m, plan.block.rows);
    plan.blocks_per_task = divide_up(plan.blocks, (ptrdiff_t)threads * TASKS_PER_THREAD);
    brisk_parallel_for(divide_up(plan.blocks, plan.blocks_per_task), threads, run_blocks, &plan);
}

/* Peeled rows make a second pass over the operands, which must therefore be near and well used. */
static void peeled_and_by_blocks(const gemm_kernels *kernels, const gemm_problem *p, int threads) {
    enum { LEAST_COLS = 8 };
    const gemm_terms *t = &p->terms;
    const bool may_peel = p->m < 2 * (ptrdiff_t)kernels->panel_rows && p->n >= LEAST_COLS &&
                          t->k > GEMM_THIN && fits_in_l2(kernels, t->k, p->m + p->n);
    const ptrdiff_t peeled =
        may_peel ? choose_peeling(kernels, t, p->m, p->n, choose_method(kernels, t, p->m, p->n)).rows : 0;
    const gemm_problem most = gemm_part(kernels, p, 0, p->m - peeled, 0, p->n);
    by_blocks(kernels, &most, threads);
    if (peeled > 0) {
        const gemm_problem rest = gemm_part(kernels, p, most.m, peeled, 0, p->n);
        by_blocks(kernels, &rest, threads);
    }
}

/* The first share of k goes to C, and each other to a dense C of its own in `partial`. */
typedef struct {
    const gemm_kernels *kernels;
    const gemm_problem *problem;
    ptrdiff_t depth, partial_bytes;
    char *partial;
} shared_depth;

static void run_share(const void *context, ptrdiff_t share) {
    const shared_depth *s = context;
    gemm_problem piece = gemm_piece_of_k(s->kernels, s->problem, share * s->depth, s->depth);
    if (share > 0) {
        piece.c = s->partial + (share - 1) * s->partial_bytes;
        piece.terms.c_across = piece.m * s->kernels->element_bytes;
        piece.terms.beta = (scalar){.d = {0, 0}};
    }
    peeled_and_by_blocks(s->kernels, &piece, 1);
}

/* A column of C gains the partial columns times a vector of ones. That is done in reals, since a complex 1
   would turn an infinite part into NaN. */
static void add_partials(const shared_depth *s, ptrdiff_t count) {
    const gemm_problem *p = s->problem;
    const element_type real_type = s->kernels->type % REAL_TYPE_COUNT;
    const ptrdiff_t real_bytes = bytes_of(real_type), rows = p->m * s->kernels->parts;
    const scalar one = one_of(real_type);
    const gemm_terms sum = {count, real_bytes, s->partial_bytes, 0, real_bytes, rows * real_bytes, one,
                            one,   0};
    gemm_block *const tiles = brisk_gemm_shortcuts[real_type].kernels->methods[METHOD_TILES];
    for (ptrdiff_t j = 0; j < p->n; j++)
        tiles(&sum, s->partial + j * rows * real_bytes, (const char *)&one, p->c + j * p->terms.c_across,
              rows, 1);
}

/* A power of two, so that the usual numbers of threads divide it. A very long k gets more, since adding so
   many pieces to C would round too much. */
static ptrdiff_t shares_of_k(const gemm_kernels *kernels, const gemm_problem *p) {
    enum { LONG_SHARE = 8192, MOST_LONG_SHARES = 64 };
    const ptrdiff_t c_bytes = capped_product(capped_product(p->m, p->n), kernels->element_bytes);
    for (ptrdiff_t shares = MOST_LONG_SHARES; shares >= MOST_SHARES; shares /= 2)
        if (p->terms.k >= shares * LONG_SHARE && c_bytes <= SCRATCH_LIMIT / 2 / shares)
            return shares;
    const ptrdiff_t worthwhile =
        larger(p->m, p->n) <= BLOCK_STEP ? gemm_cycles(kernels, p) / CYCLES_PER_THREAD : 1;
    ptrdiff_t shares = MOST_SHARES;
    while (shares > larger(worthwhile, 1))
        shares /= 2;
    return shares;
}

/* `count` lines that are `*step` apart, or a dense copy of them in scratch if they are few bytes and crowd
   one another out of the caches. */
static const char *spaced_out(const char *lines, ptrdiff_t *step, ptrdiff_t count, ptrdiff_t bytes) {
    const ptrdiff_t dense = round_up(bytes, GEMM_BLOCK_BYTES);
    if (count <= lines_that_stay(*step) || 2 * dense > *step ||
        capped_product(count, dense) > brisk_machine()->l2_bytes / 2)
        return lines;
    char *const copy = brisk_scratch(count * dense);
    for (ptrdiff_t i = 0; copy && i < count; i++)
        memcpy(copy + i * dense, lines + i * *step, (size_t)bytes);
    *step = copy ? dense : *step;
    return copy ? copy : lines;
}

/* The smaller operand is read again for every tile along the longer side of C. */
static gemm_problem uncrowded(const gemm_kernels *kernels, const gemm_problem *problem) {
    enum { LEAST_TILES = 4 };
    const ptrdiff_t element = kernels->element_bytes;
    gemm_problem p = *problem;
    if (p.m >= p.n && p.terms.b_across == element && p.m >= (ptrdiff_t)LEAST_TILES * kernels->panel_rows)
        p.b = spaced_out(p.b, &p.terms.b_down, p.terms.k, p.n * element);
    else if (p.m < p.n && p.terms.a_down == element && p.n >= (ptrdiff_t)LEAST_TILES * kernels->panel_cols)
        p.a = spaced_out(p.a, &p.terms.a_across, p.terms.k, p.m * element);
    return p;
}

void brisk_gemm_skinny(const gemm_kernels *kernels, const gemm_problem *p, int threads) {
    const ptrdiff_t wanted = shares_of_k(kernels, p);
    shared_depth s = {kernels, p, p->terms.k, 0, NULL};
    if (wanted > 1) {
        s.depth = round_up(divide_up(p->terms.k, wanted), kernels->lanes);
        s.partial_bytes = round_up(p->m * p->n * kernels->element_bytes, CACHE_LINE);
        s.partial = s.depth < p->terms.k ? brisk_scratch((wanted - 1) * s.partial_bytes) : NULL;
    }
    if (!s.partial) {
        const gemm_problem whole = uncrowded(kernels, p);
        peeled_and_by_blocks(kernels, &whole, threads);
        return;
    }
    const ptrdiff_t shares = divide_up(p->terms.k, s.depth);
    brisk_parallel_for(shares, threads, run_share, &s);
    add_partials(&s, shares - 1);
}
