/* Below its first square, the matrix is cut into blocks, and each is factored in the cache as Q_i R_i. That
   only turns rows which no reflector starts in. So the square, stacked on all the R_i, has the same R and
   taus as the whole. Where the stack's reflectors have a triangle W_i in place of R_i, the whole's have Q_i
   W_i.

       | square  |       | square |       | R and V |       | R and V |
       | block 0 |  -->  |  R_0   |  -->  |   W_0   |  -->  | Q_0 W_0 |
       | block 1 |       |  R_1   |       |   W_1   |       | Q_1 W_1 | */
#include "driver/lapack/tall_qr.h"

#include "driver/lapack/block_reflector.h"
#include "driver/threads/threads.h"

/* This does twice the arithmetic, so more columns are better taken in panels. A block is small enough for L1,
 * unless its columns would then be too short to stream from memory, or the stack would then grow too large.
 */
enum {
    MOST_COLS = 16,
    LEAST_COLUMN_BYTES = 6 << 10,
    BLOCK_BYTES = 32 << 10,
    MOST_STACK_BYTES = 1 << 20,
    MOST_BLOCK_BYTES = 2 << 20
};

tall_plan brisk_plan_tall_qr(element_type type, ptrdiff_t rows, ptrdiff_t cols) {
    const ptrdiff_t bytes = bytes_of(type);
    tall_plan plan = {.most_cols = even_piece(cols, MOST_COLS, 1)};
    for (;; plan.most_cols /= 2) {
        const ptrdiff_t row_bytes = plan.most_cols * bytes;
        plan.block_rows = larger(larger(BLOCK_BYTES / row_bytes, LEAST_COLUMN_BYTES / bytes),
                                 rows / (MOST_STACK_BYTES / (row_bytes * plan.most_cols)));
        if (plan.most_cols == 1 || plan.block_rows * row_bytes <= MOST_BLOCK_BYTES)
            break;
    }
    const ptrdiff_t blocks = divide_up(rows, plan.block_rows), stack_rows = (blocks + 1) * plan.most_cols;
    plan.stack_bytes = copy_bytes(type, stack_rows + blocks, plan.most_cols); /* and each block's taus */
    plan.room_bytes = copy_bytes(type, larger(plan.block_rows, stack_rows), plan.most_cols);
    plan.threads = (int)smaller(brisk_threads_for_work(type, work_of_solve(plan.most_cols, rows)), blocks);
    return plan;
}

typedef struct {
    element_type type;
    const tall_plan *plan;
    matrix_view below, stack;
    ptrdiff_t blocks;
    char *taus, *rooms;
    bool is_second_pass;
} passes;

static void copy_upper(matrix_view to, matrix_view from) {
    for (ptrdiff_t j = 0; j < to.cols; j++)
        memcpy(address_in(to, 0, j), address_in(from, 0, j), (size_t)((j + 1) * to.down));
}

static void pass_over_share(const void *context, ptrdiff_t share) {
    const passes *p = context;
    const ptrdiff_t n = p->below.cols, shares = p->plan->threads;
    char *const room = p->rooms + share * p->plan->room_bytes;
    for (ptrdiff_t i = p->blocks * share / shares; i < p->blocks * (share + 1) / shares; i++) {
        const matrix_view block = transpose_of(share_of_columns(transpose_of(p->below), i, p->blocks)),
                          triangle_in_stack = submatrix_of(p->stack, (i + 1) * n, 0, n, n);
        char *const tau = p->taus + i * n * block.down;
        if (p->is_second_pass) {
            brisk_form_block(p->type, &(reflectors){block, tau, block.down}, &triangle_in_stack, room);
        } else {
            kernels_of(p->type)->qr(&(qr_problem){.a = block, .tau = tau, .is_a_moderate = true}, room,
                                    false);
            copy_upper(triangle_in_stack, block);
        }
    }
}

void brisk_tall_qr(element_type type, const tall_plan *plan, matrix_view a, char *tau, char *workspace) {
    const ptrdiff_t n = a.cols, blocks = divide_up(a.rows - n, plan->block_rows), rows = (blocks + 1) * n;
    const matrix_view stack = {workspace, rows, n, a.down, rows * a.down};
    passes p = {type,
                plan,
                submatrix_of(a, n, 0, a.rows - n, n),
                stack,
                blocks,
                address_in(stack, 0, n),
                workspace + plan->stack_bytes,
                false};
    memset(stack.data, 0, (size_t)(n * stack.across));
    copy_square(stack, a);
    brisk_parallel_for(plan->threads, plan->threads, pass_over_share, &p);
    kernels_of(type)->qr(&(qr_problem){.a = stack, .tau = tau, .is_a_moderate = true}, p.rooms, false);
    copy_square(a, stack);
    p.is_second_pass = true;
    brisk_parallel_for(plan->threads, plan->threads, pass_over_share, &p);
}
