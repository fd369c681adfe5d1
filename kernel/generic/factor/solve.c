/* Solves with factors. Strips of right-hand sides are transposed to the stack once, for both triangles and
   for the exchanges, which then move whole vectors. A single one stays where it is. */
#include "kernel/generic/factor/pivots.h"
#include "kernel/generic/transpose/kernels.h"
#include "kernel/generic/triangle/tiles.h"

INTERNAL narrow_solve_kernel LESSER_KERNEL(narrow_solve);

static void solve_column(const factored_matrix *f, char *x, bool is_upper) {
    KERNEL(trsv)((half_problem[]){half_of_factor(ELEMENT_TYPE, f, is_upper, x)}, NULL);
}

static NOINLINE void one_by_one(const factored_matrix *f, const matrix_view *b) {
    if (f->pivots.data && !exchanges_last(f))
        KERNEL(exchange_rows)(b, f->pivots, 0, f->n);
    for (ptrdiff_t j = 0; j < b->cols && f->lower; j++)
        solve_column(f, address_in(*b, 0, j), false);
    for (ptrdiff_t j = 0; j < b->cols && f->upper; j++)
        solve_column(f, address_in(*b, 0, j), true);
    if (f->pivots.data && exchanges_last(f))
        KERNEL(exchange_rows)(b, f->pivots, f->n - 1, -1);
}

static void exchange_lines(const factored_matrix *f, char *strip, ptrdiff_t line) {
    const pivot_list pivots = f->pivots;
    const ptrdiff_t n = f->n, direction = exchanges_last(f) ? -1 : 1;
    for (ptrdiff_t k = direction < 0 ? n - 1 : 0; (size_t)k < (size_t)n; k += direction) {
        const size_t row = (size_t)pivot_at(pivots, k);
        char *const x = strip + k * line, *const y = strip + (row < (size_t)n ? (ptrdiff_t)row : k) * line;
        for (ptrdiff_t at = 0; at < line; at += VECTOR_BYTES) {
            const vec kept = vec_load(x + at);
            vec_store(x + at, vec_load(y + at));
            vec_store(y + at, kept);
        }
    }
}

/* A factor, ready for the tiles. */
typedef struct {
    triangle t;
    const char *reciprocals;
    _Alignas(CACHE_LINE) char room[TRIANGLE_MOST_SIZE * ELEMENT_BYTES];
} prepared_factor;

/* Returns false if the tiles cannot take it. */
INLINE bool prepare(prepared_factor *p, const factored_matrix *f, bool is_upper, ptrdiff_t sides) {
    p->t = triangle_of_factor(ELEMENT_TYPE, f, is_upper);
    p->reciprocals = NULL;
    if (!(is_upper ? f->upper : f->lower) || !wants_reciprocals(&p->t, sides))
        return true;
    p->reciprocals = KERNEL(invert_triangles_diagonal)(p->room, &p->t);
    return p->reciprocals || !IS_COMPLEX;
}

/* Returns false, having done nothing, for a complex diagonal near the ends of the range. */
static NOINLINE bool by_strips(const factored_matrix *f, const matrix_view *b) {
    _Alignas(CACHE_LINE) char strip[GEMM_STACK_BYTES];
    prepared_factor lower, upper;
    if (!prepare(&lower, f, false, b->cols) || !prepare(&upper, f, true, b->cols))
        return false;
    const ptrdiff_t n = f->n,
                    height = n * SOLVE_VECTORS * VECTOR_BYTES <= GEMM_STACK_BYTES ? SOLVE_VECTORS : 2;
    char *x = b->data;
    for (ptrdiff_t left = b->cols, count; left > 0; left -= count, x += count * b->across) {
        count = next_strip(left, height);
        const ptrdiff_t line = round_up(count * ELEMENT_BYTES, VECTOR_BYTES);
        triangle_tile *const tile = TILE_FOR_ROWS(triangle_tiles, count).solve;
        KERNEL(gemm_transpose)(strip, line, x, b->across, count, n);
        if (f->pivots.data && !exchanges_last(f))
            exchange_lines(f, strip, line);
        if (f->lower)
            tile(&lower.t, lower.reciprocals, strip, line, count);
        if (f->upper)
            tile(&upper.t, upper.reciprocals, strip + (n - 1) * line, -line, count);
        if (f->pivots.data && exchanges_last(f))
            exchange_lines(f, strip, line);
        KERNEL(transpose_matrix)(strip, line, x, b->across, n, count);
    }
    return true;
}

void KERNEL(solve)(const factored_matrix *f, const matrix_view *b) {
    if (f->n == 1 && (!f->lower || f->lower & FACTOR_UNIT) && (!f->upper || f->upper & FACTOR_UNIT))
        return;
    if (is_narrow_solve(ELEMENT_TYPE, f->n, b->cols))
        LESSER_KERNEL(narrow_solve)(f, b);
    else if (b->cols == 1 || !by_strips(f, b))
        one_by_one(f, b);
}
