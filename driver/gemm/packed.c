/* The packed route, for products that are large in every size:

       for each slab of B's columns, and each piece of k:    pack the slab, unless its columns are contiguous
           for each block of A's rows:                       pack the block, to stay in L2
               for each panel of B, and each of A:           one register tile

   Threads take separate parts of C and share nothing. Every element is summed in the order of k, in pieces
   that depend on the problem alone, so any number of threads gives the same bits. */
#include "driver/gemm/routes.h"
#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"

#include <string.h>

enum {
    /* The rows of C that repay copying a B whose columns are contiguous. */
    RESPACED_ROWS = 1000,
    PAGE_BYTES = 4096,
    /* A deeper piece of k passes over C less often, but leaves room for fewer rows of A. */
    MOST_DEPTH = 384,
    DEPTH_STEP = 16, /* whole cache lines */
    /* The share of L1 for a panel of B, and of L2 for a block of A. The rest is for what streams past. */
    L1_EIGHTHS = 5,
    L2_EIGHTHS = 5,
    /* A product with no longer side gains nothing from scratch in a huge page, which costs its thread 2 MB.
     */
    MODEST_SIDE = 192,
};

typedef struct {
    const gemm_kernels *kernels;
    const gemm_problem *problem;
    bool packs_a_in_passing; /* pays when A is near; from main memory, its own order of reading is faster */
    bool is_modest;
    bool packs_b;
    bool respaces_b;        /* columns a whole number of pages apart compete for the same sets of L1 */
    ptrdiff_t b_line_bytes; /* the room for a column of B in scratch */
    ptrdiff_t depth;        /* of a piece of k */
    ptrdiff_t part_rows, part_cols; /* of a thread's part of C */
    ptrdiff_t parts_down;
} packed_plan;

ptrdiff_t brisk_packed_depth(const gemm_kernels *kernels, ptrdiff_t k) {
    const ptrdiff_t panel_row_bytes = (ptrdiff_t)kernels->panel_cols * kernels->element_bytes;
    return even_piece(k, smaller(MOST_DEPTH, brisk_machine()->l1_bytes * L1_EIGHTHS / 8 / panel_row_bytes),
                      DEPTH_STEP);
}

ptrdiff_t brisk_packed_block_bytes(void) { return brisk_machine()->l2_bytes * L2_EIGHTHS / 8; }

/* `block` has a piece of k, and B as the kernels will read it. */
static void multiply_block(const packed_plan *plan, gemm_problem block, char *packed_a) {
    const gemm_kernels *kernels = plan->kernels;
    const gemm_terms *t = &block.terms;
    if (plan->packs_a_in_passing && block.n >= kernels->panel_cols) {
        kernels->pack_a_and_multiply(t, block.a, block.b, block.c, block.m, packed_a);
        block.b += plan->packs_b ? t->k * t->b_down : kernels->panel_cols * t->b_across;
        block.c += kernels->panel_cols * t->c_across;
        block.n -= kernels->panel_cols;
    } else {
        kernels->pack_a(packed_a, block.a, t->a_down, t->a_across, block.m, t->k);
    }
    if (block.n > 0)
        (plan->packs_b ? kernels->packed_ab : kernels->packed_a)(t, packed_a, block.b, block.c, block.m,
                                                                 block.n);
}

static void multiply_slab(const packed_plan *plan, const gemm_problem *slab, ptrdiff_t block_rows,
                          char *packed_a, char *packed_b) {
    const gemm_kernels *kernels = plan->kernels;
    for (ptrdiff_t l = 0; l < slab->terms.k; l += plan->depth) {
        gemm_problem piece = gemm_piece_of_k(kernels, slab, l, plan->depth);
        if (plan->packs_b) {
            kernels->pack_b(packed_b, piece.b, piece.terms.b_across, piece.terms.b_down, piece.n,
                            piece.terms.k);
            piece.b = packed_b;
            piece.terms.b_down = (ptrdiff_t)kernels->panel_cols * kernels->element_bytes;
        } else if (plan->respaces_b) {
            for (ptrdiff_t j = 0; j < piece.n; j++)
                memcpy(packed_b + j * plan->b_line_bytes, piece.b + j * piece.terms.b_across,
                       (size_t)(piece.terms.k * kernels->element_bytes));
            piece.b = packed_b;
            piece.terms.b_across = plan->b_line_bytes;
        }
        for (ptrdiff_t i = 0; i < piece.m; i += block_rows)
            multiply_block(plan, gemm_part(kernels, &piece, i, block_rows, 0, piece.n), packed_a);
    }
}

/* A wider slab of B repacks A less often, and a narrow one is still in L2 when its packed copy is used. */
static ptrdiff_t slab_bytes(const packed_plan *plan, ptrdiff_t rows) {
    enum { MOST_BYTES = 4 << 20, TIMES_A = 4, L2_SHARE = 5 };
    const ptrdiff_t narrow =
        larger(TIMES_A * rows * plan->b_line_bytes, brisk_machine()->l2_bytes / L2_SHARE);
    return plan->packs_b ? smaller(narrow, MOST_BYTES) : MOST_BYTES;
}

static ptrdiff_t block_bytes(const packed_plan *plan, ptrdiff_t rows) {
    return round_up(round_up(rows, plan->kernels->panel_rows) * plan->depth * plan->kernels->element_bytes,
                    CACHE_LINE);
}

/* A block fills its share of L2, unless half of A would leave a modest product with modest scratch. */
static ptrdiff_t rows_of_a_block(const packed_plan *plan, ptrdiff_t rows, ptrdiff_t b_bytes) {
    const ptrdiff_t step = plan->kernels->panel_rows, room = MODEST_SCRATCH - b_bytes;
    const ptrdiff_t line_bytes = plan->depth * plan->kernels->element_bytes;
    const ptrdiff_t usual = even_piece(rows, brisk_packed_block_bytes() / line_bytes, step);
    if (!plan->is_modest || block_bytes(plan, usual) <= room)
        return usual;
    const ptrdiff_t half = round_up(divide_up(rows, 2), step);
    return block_bytes(plan, half) <= room ? half : usual;
}

static void multiply_part(const void *context, ptrdiff_t index) {
    const packed_plan *plan = context;
    const gemm_kernels *kernels = plan->kernels;
    const gemm_problem part =
        gemm_part(kernels, plan->problem, index % plan->parts_down * plan->part_rows, plan->part_rows,
                  index / plan->parts_down * plan->part_cols, plan->part_cols);
    const ptrdiff_t slab_cols =
        even_piece(part.n, slab_bytes(plan, part.m) / plan->b_line_bytes, kernels->panel_cols);
    const ptrdiff_t b_bytes =
        plan->packs_b || plan->respaces_b ? round_up(slab_cols, kernels->panel_cols) * plan->b_line_bytes : 0;
    const ptrdiff_t block_rows = rows_of_a_block(plan, part.m, b_bytes),
                    a_bytes = block_bytes(plan, block_rows);
    char *scratch = (plan->is_modest ? brisk_modest_scratch : brisk_scratch)(a_bytes + b_bytes);
    if (!scratch) {
        brisk_gemm_skinny(kernels, &part, 1);
        return;
    }
    for (ptrdiff_t j = 0; j < part.n; j += slab_cols) {
        const gemm_problem slab = gemm_part(kernels, &part, 0, part.m, j, slab_cols);
        multiply_slab(plan, &slab, block_rows, scratch, scratch + a_bytes);
    }
}

/* The grid of parts whose largest takes the least time, counting the packing that parts repeat. */
static void split_over_threads(packed_plan *plan, int threads) {
    enum { PACK_COST = 24 }; /* of one line of A or B, in lines of the product */
    const gemm_problem *p = plan->problem;
    ptrdiff_t least = PTRDIFF_MAX;
    for (int down = 1; down <= threads; down++) {
        const ptrdiff_t rows = round_up(divide_up(p->m, down), plan->kernels->panel_rows);
        const ptrdiff_t cols = round_up(divide_up(p->n, threads / down), plan->kernels->panel_cols);
        const ptrdiff_t cost = capped_product(rows + (plan->packs_b ? PACK_COST : 0), cols + PACK_COST);
        if (cost < least || down == 1) {
            least = cost;
            plan->part_rows = rows;
            plan->part_cols = cols;
        }
    }
    plan->parts_down = divide_up(p->m, plan->part_rows);
}

void brisk_gemm_packed(const gemm_kernels *kernels, const gemm_problem *p, int threads) {
    packed_plan plan = {
        .kernels = kernels,
        .problem = p,
        .packs_a_in_passing =
            p->terms.a_down == kernels->element_bytes && fits_in_l2(kernels, p->m, p->terms.k),
        .is_modest = larger(p->terms.k, larger(p->m, p->n)) <= MODEST_SIDE,
        .packs_b = p->terms.b_down != kernels->element_bytes,
        .depth = brisk_packed_depth(kernels, p->terms.k),
    };
    split_over_threads(&plan, threads);
    plan.respaces_b = !plan.packs_b && p->terms.b_across % PAGE_BYTES == 0 && plan.part_rows >= RESPACED_ROWS;
    plan.b_line_bytes = plan.depth * kernels->element_bytes + (plan.respaces_b ? CACHE_LINE : 0);
    brisk_parallel_for(plan.parts_down * divide_up(p->n, plan.part_cols), threads, multiply_part, &plan);
}
