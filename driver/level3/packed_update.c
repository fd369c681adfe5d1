/* A large rank update, as gemm's packed route would do it, but only up to the diagonal. A block of rows is a
   rectangle and a staircase:

       lower   | x x x x d . . |       x: the rectangle
               | x x x x s d . |       s: the columns of the staircase
               | x x x x s s d |       d: small triangles, for the kernel of syrk

   Threads take ranges of rows with equal areas, and share nothing. Any number of them gives the same bits. */
#include "driver/level3/rank_update.h"
#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"

typedef struct {
    const gemm_kernels *kernels;
    const rank_update *whole;
    ptrdiff_t depth; /* of a piece of k */
    ptrdiff_t step;  /* of the staircase: whole panels of both A and B */
    int parts;
} update_plan;

/* A piece of k, with a block's A and a part's B as the kernels read them. */
typedef struct {
    const update_plan *plan;
    rank_update piece;
    char *packed_a[2], *packed_b[2]; /* the second is NULL where B's columns are contiguous */
    ptrdiff_t top, left;             /* the first row and column in them */
} packed_piece;

static ptrdiff_t depth_of(element_type type, const rank_update *p) {
    return brisk_packed_depth(brisk_gemm_shortcuts[type].kernels, p->products->terms.k);
}

ptrdiff_t brisk_most_packed_order(element_type type, const rank_update *p) {
    return SCRATCH_LIMIT / 2 / (p->count * depth_of(type, p) * bytes_of(type));
}

static void multiply(const packed_piece *from, ptrdiff_t top, ptrdiff_t bottom, ptrdiff_t left,
                     ptrdiff_t right) {
    const gemm_kernels *kernels = from->plan->kernels;
    for (int i = 0; i < from->piece.count && top < bottom && left < right; i++) {
        const update_product *p = &from->piece.products[i];
        const ptrdiff_t line = p->terms.k * kernels->element_bytes;
        const char *const b = from->packed_b[i] ? from->packed_b[i] + (left - from->left) * line
                                                : p->b + left * p->terms.b_across;
        (from->packed_b[i] ? kernels->packed_ab : kernels->packed_a)(
            &p->terms, from->packed_a[i] + (top - from->top) * line, b,
            from->piece.c + top * kernels->element_bytes + left * p->terms.c_across, bottom - top,
            right - left);
    }
}

/* Where a step is one panel, the packed A serves as both factors. */
static void update_diagonal(const packed_piece *from, ptrdiff_t first, ptrdiff_t size) {
    const gemm_kernels *kernels = from->plan->kernels;
    const ptrdiff_t element = kernels->element_bytes;
    rank_update corner = triangle_from(kernels->type, &from->piece, first, size);
    for (int i = 0; i < corner.count && from->plan->step == kernels->panel_rows; i++) {
        update_product *p = &corner.products[i];
        const ptrdiff_t offset = (first - from->top) * p->terms.k * element;
        p->a = from->packed_a[i] + offset;
        p->b = from->packed_a[corner.count - 1 - i] + offset;
        p->terms.a_down = p->terms.b_across = element;
        p->terms.a_across = p->terms.b_down = kernels->panel_rows * element;
    }
    brisk_active_kernels->of[kernels->type].syrk(&corner, 0, size);
}

static void update_block(packed_piece *from, ptrdiff_t top, ptrdiff_t bottom) {
    const bool is_lower = from->piece.is_lower;
    from->top = top;
    for (int i = 0; i < from->piece.count; i++) {
        const update_product *p = &from->piece.products[i];
        from->plan->kernels->pack_a(from->packed_a[i], p->a + top * p->terms.a_down, p->terms.a_down,
                                    p->terms.a_across, bottom - top, p->terms.k);
    }
    multiply(from, top, bottom, is_lower ? 0 : bottom, is_lower ? top : from->piece.n);
    for (ptrdiff_t left = top, right; left < bottom; left = right) {
        right = smaller(left + from->plan->step, bottom);
        update_diagonal(from, left, right - left);
        multiply(from, is_lower ? right : top, is_lower ? bottom : left, left, right);
    }
}

/* Those rows, when there is no memory to pack them in. */
static void update_in_place(const gemm_kernels *kernels, const rank_update *p, ptrdiff_t top,
                            ptrdiff_t bottom) {
    const rank_update corner = triangle_from(kernels->type, p, top, bottom - top);
    const ptrdiff_t left = p->is_lower ? 0 : bottom, cols = p->is_lower ? top : p->n - bottom;
    brisk_active_kernels->of[kernels->type].syrk(&corner, 0, corner.n);
    for (int i = 0; i < p->count && cols > 0; i++) {
        const gemm_problem square = {p->products[i].terms, p->n, p->n, p->products[i].a,
                                     p->products[i].b,     p->c};
        brisk_gemm_skinny(kernels, (gemm_problem[]){gemm_part(kernels, &square, top, corner.n, left, cols)},
                          1);
    }
}

static ptrdiff_t first_row_of(const update_plan *plan, ptrdiff_t part) {
    const ptrdiff_t n = plan->whole->n;
    const ptrdiff_t row = plan->whole->is_lower ? order_of_shares(n, part, plan->parts)
                                                : n - order_of_shares(n, plan->parts - part, plan->parts);
    return part == plan->parts ? n : smaller((row + plan->step / 2) / plan->step * plan->step, n);
}

static void update_part(const void *context, ptrdiff_t index) {
    const update_plan *plan = context;
    const gemm_kernels *kernels = plan->kernels;
    const rank_update *p = plan->whole;
    const ptrdiff_t top = first_row_of(plan, index), bottom = first_row_of(plan, index + 1);
    const ptrdiff_t left = p->is_lower ? 0 : top, cols = p->is_lower ? bottom : p->n - top,
                    line = plan->depth * kernels->element_bytes;
    const ptrdiff_t rows = even_piece(
        bottom - top, larger(brisk_packed_block_bytes() / p->count / line, plan->step), plan->step);
    const bool packs_b = p->products->terms.b_down != kernels->element_bytes;
    const ptrdiff_t a_bytes = round_up(round_up(rows, plan->step) * line, CACHE_LINE),
                    b_bytes = packs_b ? round_up(round_up(cols, plan->step) * line, CACHE_LINE) : 0;
    char *const scratch = top < bottom ? brisk_modest_scratch(p->count * (a_bytes + b_bytes)) : NULL;
    packed_piece from = {.plan = plan, .left = left};
    for (ptrdiff_t l = 0; l < p->products->terms.k && top < bottom; l += plan->depth) {
        from.piece = piece_of_k(kernels->type, p, l, plan->depth);
        for (int i = 0; i < p->count && scratch; i++) {
            const update_product *product = &from.piece.products[i];
            from.packed_a[i] = scratch + i * (a_bytes + b_bytes);
            from.packed_b[i] = packs_b ? from.packed_a[i] + a_bytes : NULL;
            if (packs_b)
                kernels->pack_b(from.packed_b[i], product->b + left * product->terms.b_across,
                                product->terms.b_across, product->terms.b_down, cols, product->terms.k);
        }
        for (ptrdiff_t i = top; i < bottom && scratch; i += rows)
            update_block(&from, i, smaller(i + rows, bottom));
        if (!scratch)
            update_in_place(kernels, &from.piece, top, bottom);
    }
}

void brisk_update_packed(element_type type, const rank_update *p, int threads) {
    const gemm_kernels *kernels = brisk_gemm_shortcuts[type].kernels;
    update_plan plan = {kernels, p, depth_of(type, p), kernels->panel_rows, threads};
    while (plan.step % kernels->panel_cols)
        plan.step += kernels->panel_rows;
    brisk_parallel_for(threads, threads, update_part, &plan);
}
