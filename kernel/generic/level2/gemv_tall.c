/* A matrix-vector product whose columns are contiguous and long, from beyond L1. A group of columns at a time
   adds to sums on the stack. The vectors down a column are aligned with the first column, but for one at each
   end that overlaps its neighbour. */
#include "kernel/generic/level2/by_parts.h"
#include "kernel/generic/level2/gemv_tiles.h"

enum {
    /* So many columns keep main memory busy. Fewer need a prefetch, which slows a matrix that is not far. */
    STREAMS = 8,
    FAR_BYTES = 2 << 20,
    GROUP = STREAMS / (TILE_SUMS > 16 ? 1 : PARTS), /* each needs its factor in registers */
    PIECE_BYTES = GEMM_STACK_BYTES / 2,
};

/* In bytes. The inner vectors start from `first`, and end before the one at `last`. */
typedef struct {
    ptrdiff_t first, last;
    vec *inner, *ends;
    bool prefetches; /* the next group */
} column_cover;

INLINE vec plus_group(int count, vec old, const char *const columns[GROUP], const by_parts *factors,
                      ptrdiff_t at) {
    enum { CHAINS = 2 / PARTS };
    by_parts sums[CHAINS] = {{old, vec_zero()}};
    UNROLL
    for (int c = 0; c < count; c++) {
        const vec a = IS_COMPLEX ? in_register(vec_load(columns[c] + at)) : vec_load(columns[c] + at);
        sums[c % CHAINS] =
            c > 0 && c < CHAINS ? product_of(a, factors[c]) : plus_product(sums[c % CHAINS], a, factors[c]);
    }
    return CHAINS > 1 && count > 1 ? sums[0].re + sums[CHAINS - 1].re : joined(sums[0]);
}

INLINE void add_group(int count, const gemv_problem *p, const char *a, const char *x, vec signs,
                      column_cover rows) {
    const char *columns[GROUP];
    by_parts factors[GROUP];
    UNROLL
    for (int c = 0; c < count; c++) {
        columns[c] = a + c * p->a.across;
        factors[c] = parts_by_lane(vec_flip(vec_splat_element(x + c * p->x_step), signs));
    }
    rows.ends[0] = plus_group(count, rows.ends[0], columns, factors, 0);
    for (ptrdiff_t at = rows.first; at < rows.last; at += VECTOR_BYTES, rows.inner++) {
        if (rows.prefetches && !((at - rows.first) & (CACHE_LINE - VECTOR_BYTES))) {
            UNROLL
            for (int c = 0; c < count; c++)
                prefetch_to_l2(columns[c] + at + count * p->a.across);
        }
        *rows.inner = plus_group(count, *rows.inner, columns, factors, at);
    }
    rows.ends[1] = plus_group(count, rows.ends[1], columns, factors, rows.last);
}

/* The ends of y are computed before their neighbours are stored. */
INLINE void finish(use_of_c use, const gemv_problem *p, char *y, vec signs, column_cover rows) {
    const vec_factor alpha = vec_factor_of(&p->alpha), beta = vec_factor_of(&p->beta);
    const vec top = with_c(use, vec_scale(vec_flip(rows.ends[0], signs), alpha), y, beta),
              bottom = with_c(use, vec_scale(vec_flip(rows.ends[1], signs), alpha), y + rows.last, beta);
    for (ptrdiff_t at = rows.first; at < rows.last; at += VECTOR_BYTES)
        vec_store(y + at, with_c(use, vec_scale(vec_flip(*rows.inner++, signs), alpha), y + at, beta));
    vec_store(y, top);
    vec_store(y + rows.last, bottom);
}

/* conj(A) x is the conjugate of A conj(x). */
void KERNEL(gemv_tall)(const gemv_problem *p, const char *a, const char *x, char *y, ptrdiff_t m) {
    vec sums[2 + PIECE_BYTES / VECTOR_BYTES];
    const vec signs = conjugating_if(IS_COMPLEX && p->conjugates_a);
    for (ptrdiff_t left = m * ELEMENT_BYTES, bytes; left > 0; left -= bytes, a += bytes, y += bytes) {
        bytes = left <= PIECE_BYTES ? left : smaller(PIECE_BYTES, left / 2 & -CACHE_LINE);
        const column_cover rows = {VECTOR_BYTES - (ptrdiff_t)((uintptr_t)a & (VECTOR_BYTES - ELEMENT_BYTES)),
                                   bytes - VECTOR_BYTES, sums + 2, sums,
                                   GROUP < STREAMS && m * p->a.cols * ELEMENT_BYTES > FAR_BYTES};
        memset(sums, 0, (size_t)(bytes + 2 * VECTOR_BYTES));
        ptrdiff_t j = 0;
        for (; j + GROUP <= p->a.cols; j += GROUP)
            add_group(GROUP, p, a + j * p->a.across, x + j * p->x_step, signs, rows);
        UNROLL
        for (int level = __builtin_ctz(GROUP) - 1; level >= 0; level--) {
            if (p->a.cols >> level & 1) {
                add_group(1 << level, p, a + j * p->a.across, x + j * p->x_step, signs, rows);
                j += 1 << level;
            }
        }
        finish(use_of(&p->beta), p, y, signs, rows);
    }
}
