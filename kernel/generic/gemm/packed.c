/* The inner kernels of large products. A block of A, packed, stays in L2; one panel of B at a time stays in
   L1 and meets all of it. */
#include "kernel/generic/gemm/tile.h"

enum {
    STEPS_PER_TURN = 4,   /* unrolling: loop overhead against code size */
    A_BYTES_AHEAD = 1536, /* covers the latency of L2 without crowding L1 */
};
#define PANEL_BYTES (PANEL_VECTORS * VECTOR_BYTES)

/* Where a tile finds its operands. Constant steps make shorter instructions. */
typedef struct {
    const char *a, *b;
    ptrdiff_t a_across, b_down, b_across;
    bool packs_a;
    char *packed_a; /* where to leave a copy of A */
} tile_operands;

INLINE void packed_step(tile_shape s, vec *sums, tile_operands *from, tile_row *row, int step) {
    /* Packed steps follow one another, and may share a cache line. */
    const ptrdiff_t first = from->packs_a ? 0 : (ptrdiff_t)(-(size_t)(step * PANEL_BYTES) % CACHE_LINE);
    UNROLL
    for (ptrdiff_t line = first; line < PANEL_BYTES; line += CACHE_LINE)
        prefetch_to_l1(from->a + A_BYTES_AHEAD / PANEL_BYTES * from->a_across + line);
    vec column[TILE_MAX_VECTORS];
    tile_load_column(s, column, from->a);
    if (from->packs_a) {
        UNROLL
        for (int v = 0; v < PANEL_VECTORS; v++)
            vec_store(from->packed_a + v * VECTOR_BYTES, column[v]);
        from->packed_a += PANEL_BYTES;
    }
    tile_add_row(s, sums, column, row);
    UNROLL
    for (int i = 0; i < PANEL_SUMS; i++) /* or GCC keeps some in memory where registers are few */
        sums[i] = in_register(sums[i]);
    from->a += from->a_across;
    /* Unlike tile_row_advance, in the open, so that constant steps become displacements. */
    UNROLL
    for (int g = 0; g * GROUP_COLS < s.cols; g++)
        row->groups[g] += from->b_down;
}

INLINE void packed_turn(tile_shape s, vec *sums, tile_operands *from, tile_row *row, const char **next_b) {
    prefetch_to_l2(*next_b);
    *next_b += STEPS_PER_TURN * ELEMENT_BYTES;
    UNROLL
    for (int step = 0; step < STEPS_PER_TURN; step++)
        packed_step(s, sums, from, row, step);
    from->a = opaque(from->a);
    tile_row_advance(s, row, 0);
}

/* A full tile. While it works, it prefetches its own part of C and k elements from `next_b`. */
INLINE void packed_tile(const gemm_terms *t, const tile_scaling *scaling, tile_operands from, char *c,
                        const char *next_b) {
    const tile_shape s = tile_shape_of(PANEL_VECTORS, PANEL_COLS, PANEL_ROWS);
    ptrdiff_t left = t->k;
    vec sums[TILE_SUMS];
    tile_row row;
    tile_clear(s, sums);
    tile_row_start(s, &row, from.b, from.b_across);
    const char *column = c;
    for (int j = 0; j < PANEL_COLS && left >= STEPS_PER_TURN;
         j++, left -= STEPS_PER_TURN, column += t->c_across) {
        UNROLL
        for (ptrdiff_t line = 0; line < PANEL_BYTES; line += CACHE_LINE)
            prefetch_to_l1(column + line);
        prefetch_to_l1(column + PANEL_BYTES - 1);
        packed_turn(s, sums, &from, &row, &next_b);
    }
    for (; left >= STEPS_PER_TURN; left -= STEPS_PER_TURN)
        packed_turn(s, sums, &from, &row, &next_b);
    for (; left > 0; left--)
        packed_step(s, sums, &from, &row, 0);
    tile_finish_by(scaling, s, sums, t, c);
}

static NOINLINE void tile_of_packed_b(const gemm_terms *t, const tile_scaling *scaling, const char *a,
                                      const char *b, char *c, const char *next_b) {
    packed_tile(t, scaling,
                (tile_operands){a, b, PANEL_BYTES, PANEL_COLS * ELEMENT_BYTES, ELEMENT_BYTES, false, NULL}, c,
                next_b);
}

static NOINLINE void tile_of_plain_b(const gemm_terms *t, const tile_scaling *scaling, const char *a,
                                     const char *b, char *c, const char *next_b) {
    packed_tile(t, scaling, (tile_operands){a, b, PANEL_BYTES, ELEMENT_BYTES, t->b_across, false, NULL}, c,
                next_b);
}

static NOINLINE void tile_that_packs(const gemm_terms *t, const tile_scaling *scaling, const char *a,
                                     const char *b, char *c, char *to) {
    packed_tile(t, scaling, (tile_operands){a, b, t->a_across, t->b_down, t->b_across, true, to}, c, b);
}

void KERNEL(gemm_pack_a_and_multiply)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                                      char *to) {
    const tile_scaling scaling = tile_scaling_of(t);
    for (; m >= PANEL_ROWS; m -= PANEL_ROWS, a += PANEL_BYTES, c += PANEL_BYTES, to += t->k * PANEL_BYTES)
        tile_that_packs(t, &scaling, a, b, c, to);
    if (m > 0) {
        KERNEL(gemm_pack_a)(to, a, t->a_down, t->a_across, m, t->k);
        KERNEL(gemm_tiles)(t, a, b, c, m, PANEL_COLS);
    }
}

/* A panel of B, packed or not, is PANEL_COLS contiguous lines of k elements, `line_step` apart. */
INLINE void multiply_panels(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                            ptrdiff_t n, bool b_is_packed) {
    const ptrdiff_t line_step = b_is_packed ? t->k * ELEMENT_BYTES : t->b_across;
    const ptrdiff_t b_down = b_is_packed ? PANEL_COLS * ELEMENT_BYTES : ELEMENT_BYTES;
    const ptrdiff_t b_across = b_is_packed ? ELEMENT_BYTES : t->b_across;
    const tile_scaling scaling = tile_scaling_of(t);
    gemm_terms edge = *t;
    edge.a_across = PANEL_BYTES;
    edge.b_down = b_down;
    edge.b_across = b_across;
    for (ptrdiff_t j = 0; j < n;
         j += PANEL_COLS, b += PANEL_COLS * line_step, c += PANEL_COLS * t->c_across) {
        const ptrdiff_t cols = smaller(PANEL_COLS, n - j);
        for (ptrdiff_t i = 0, line = 0; i < m; i += PANEL_ROWS, line++) {
            const ptrdiff_t rows = smaller(PANEL_ROWS, m - i);
            const char *panel = a + i * t->k * ELEMENT_BYTES;
            if (rows == PANEL_ROWS && cols == PANEL_COLS)
                (b_is_packed ? tile_of_packed_b
                             : tile_of_plain_b)(t, &scaling, panel, b, c + i * ELEMENT_BYTES,
                                                b + (PANEL_COLS + smaller(line, PANEL_COLS - 1)) * line_step);
            else
                KERNEL(gemm_tiles)(&edge, panel, b, c + i * ELEMENT_BYTES, rows, cols);
        }
    }
}

void KERNEL(gemm_packed_ab)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                            ptrdiff_t n) {
    multiply_panels(t, a, b, c, m, n, true);
}

void KERNEL(gemm_packed_a)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                           ptrdiff_t n) {
    multiply_panels(t, a, b, c, m, n, false);
}
