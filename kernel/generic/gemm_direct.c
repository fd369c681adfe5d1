/* Covers a block of C with tiles, from operands as they lie. */
#include "kernel/generic/gemm_tile.h"

#define TALLEST_TILE ((ptrdiff_t)TILE_MAX_VECTORS * LANES)

/* For 1 <= rows <= TALLEST_TILE. */
INLINE const tile_family *family_for(ptrdiff_t rows) {
    const ptrdiff_t bytes = rows * ELEMENT_BYTES;
    if (bytes >= VECTOR_BYTES)
        return &KERNEL_OF_WIDTH(gemm_tiles)[divide_up(rows, LANES)];
    return &NARROWEST(gemm_tiles, bytes)[bytes == 16 || bytes == 32];
}

gemm_tile *KERNEL(gemm_tile_for)(ptrdiff_t m, ptrdiff_t n) {
    return m <= TALLEST_TILE && n <= family_for(m)->max_cols ? family_for(m)->by_cols[n] : NULL;
}

/* A row of tiles. Their widths differ by one at most, since a thin last tile would wait on its own sums. */
INLINE void multiply_strip(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t rows,
                           ptrdiff_t n) {
    const tile_family *family = family_for(rows);
    ptrdiff_t cols = family->max_cols;
    if (n <= cols) {
        family->by_cols[n](t, a, b, c, rows, NULL);
        return;
    }
    if (!IS_COMPLEX && IS_VECTOR_ISA && n >= NARROW_COLS && larger(rows, t->k) <= LANES / 2) {
        const ptrdiff_t done = KERNEL(gemm_narrow)(t, a, b, c, rows, n);
        if (done > 0) {
            if (done < n)
                family->by_cols[n - done](t, a, b + done * t->b_across, c + done * t->c_across, rows, NULL);
            return;
        }
    }
    const ptrdiff_t tiles = (ptrdiff_t)((uint64_t)(n + cols - 1) * family->reciprocal >> 32);
    while ((cols - 1) * tiles >= n)
        cols--;
    const ptrdiff_t narrow = cols * tiles - n, wide = tiles - narrow;
    tile_run run = {wide, 0, cols * t->b_across, cols * t->c_across};
    family->by_cols[cols](t, a, b, c, rows, &run);
    if (narrow > 0) {
        b += wide * run.b_step;
        c += wide * run.c_step;
        run = (tile_run){narrow, 0, run.b_step - t->b_across, run.c_step - t->c_across};
        family->by_cols[cols - 1](t, a, b, c, rows, &run);
    }
}

/* The height of the next strip, with `left` rows to go. No strip is left with a single vector. */
INLINE ptrdiff_t strip_rows(ptrdiff_t left) {
    if (left <= TALLEST_TILE)
        return left;
    return left <= TALLEST_TILE + (TILE_MAX_VECTORS - 2) * LANES ? TALLEST_TILE - LANES : TALLEST_TILE;
}

/* A strip that is too deep for L1 is read from L2 by every tile, and there a misaligned load costs double. A
   strip of two vectors fits the stack whole, so the copy changes no sum. */
enum { ALIGNED_VECTORS = 2, ALIGNED_LEAST_COLS = 40, NEAR_STRIP_BYTES = 20 << 10 };

INLINE bool repays_aligning(const gemm_terms *t, const char *a, ptrdiff_t m, ptrdiff_t n) {
    return n >= ALIGNED_LEAST_COLS && m > TALLEST_TILE &&
           t->k <= GEMM_STACK_BYTES / (ALIGNED_VECTORS * VECTOR_BYTES) &&
           t->k * strip_rows(m) * ELEMENT_BYTES > NEAR_STRIP_BYTES &&
           ((uintptr_t)a | (uintptr_t)t->a_across) % VECTOR_BYTES != 0;
}

/* Returns the rows done, which leave none, or more than a vector. */
static NOINLINE ptrdiff_t multiply_aligned(const gemm_terms *t, const char *a, const char *b, char *c,
                                           ptrdiff_t m, ptrdiff_t n) {
    _Alignas(CACHE_LINE) char buffer[GEMM_STACK_BYTES];
    const ptrdiff_t rows = ALIGNED_VECTORS * LANES;
    gemm_terms copy = *t;
    copy.a_across = rows * ELEMENT_BYTES;
    ptrdiff_t i = 0;
    for (; m - i == rows || m - i > rows + LANES; i += rows) {
        for (ptrdiff_t l = 0; l < t->k; l++) {
            UNROLL
            for (ptrdiff_t at = 0; at < ALIGNED_VECTORS * VECTOR_BYTES; at += VECTOR_BYTES)
                vec_store(buffer + l * copy.a_across + at,
                          vec_load(a + i * ELEMENT_BYTES + l * t->a_across + at));
        }
        multiply_strip(&copy, buffer, b, c + i * ELEMENT_BYTES, rows, n);
    }
    return i;
}

INLINE void multiply_in_place(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                              ptrdiff_t n) {
    while (m > 0) {
        const ptrdiff_t rows = strip_rows(m);
        multiply_strip(t, a, b, c, rows, n);
        a += rows * ELEMENT_BYTES;
        c += rows * ELEMENT_BYTES;
        m -= rows;
    }
}

void KERNEL(gemm_tiles)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                        ptrdiff_t n) {
    const ptrdiff_t done = repays_aligning(t, a, m, n) ? multiply_aligned(t, a, b, c, m, n) : 0;
    multiply_in_place(t, a + done * ELEMENT_BYTES, b, c + done * ELEMENT_BYTES, m - done, n);
}

void KERNEL(gemm_turned)(gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m, gemm_tile *tile) {
    _Alignas(CACHE_LINE) char buffer[GEMM_TURNED_DEPTH * TALLEST_TILE * ELEMENT_BYTES];
    t->a_across = TALLEST_TILE * ELEMENT_BYTES;
    if (m <= LANES)
        transposer_for(m)(buffer, t->a_across, a, t->a_down, t->k);
    else
        KERNEL(gemm_transpose)(buffer, t->a_across, a, t->a_down, m, t->k);
    tile(t, buffer, b, c, m, NULL);
}

void KERNEL(gemm_copied)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                         ptrdiff_t n) {
    _Alignas(CACHE_LINE) char buffer[GEMM_STACK_BYTES];
    gemm_terms copy;
    copy_terms(&copy, t);
    for (ptrdiff_t i = 0, rows; i < m; i += rows) {
        rows = strip_rows(m - i);
        copy.a_across = round_up(rows * ELEMENT_BYTES, VECTOR_BYTES);
        const ptrdiff_t depth = t->k * copy.a_across <= GEMM_STACK_BYTES
                                    ? t->k
                                    : even_piece(t->k, GEMM_STACK_BYTES / copy.a_across, 1);
        copy_scalar(&copy.beta, &t->beta);
        for (ptrdiff_t l = 0; l < t->k; l += depth) {
            copy.k = smaller(depth, t->k - l);
            const char *const piece = a + i * t->a_down + l * ELEMENT_BYTES;
            KERNEL(gemm_transpose)(buffer, copy.a_across, piece, t->a_down, rows, copy.k);
            multiply_strip(&copy, buffer, b + l * t->b_down, c + i * ELEMENT_BYTES, rows, n);
            copy.beta = scalar_of(1);
        }
    }
}

/* Computes pieces of the transpose of C on the stack, as B' A'. */
void KERNEL(gemm_flipped)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                          ptrdiff_t n) {
    _Alignas(CACHE_LINE) real sums[GEMM_STACK_BYTES / REAL_BYTES];
    const ptrdiff_t piece = even_piece(n, GEMM_STACK_BYTES / VECTOR_BYTES / m * LANES, LANES);
    const gemm_terms flipped = {
        .k = t->k,
        .a_down = t->b_across,
        .a_across = t->b_down,
        .b_down = t->a_across,
        .b_across = t->a_down,
        .c_across = piece * ELEMENT_BYTES,
        .alpha = scalar_of(1),
        .beta = scalar_of(0),
        .conjugate = IS_COMPLEX ? swapped_conjugation(t->conjugate) : 0,
    };
    gemm_terms own; /* which the stores to C cannot alias */
    copy_terms(&own, t);
    for (ptrdiff_t first = 0; first < n; first += piece) {
        const ptrdiff_t cols = smaller(piece, n - first);
        multiply_in_place(&flipped, b + first * ELEMENT_BYTES, a, (char *)sums, cols, m);
        for (ptrdiff_t i = 0; i < m; i++)
            for (ptrdiff_t j = 0; j < cols; j++)
                update_element(&own, c + i * ELEMENT_BYTES + (first + j) * own.c_across,
                               &sums[(i * piece + j) * PARTS]);
    }
}

void KERNEL(gemm_scale)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                        ptrdiff_t n) {
    (void)a, (void)b;
    if (equals(&t->beta, 1))
        return;
    const gemm_terms scaling = {.alpha = t->beta, .beta = scalar_of(0)};
    const vec_factor beta = vec_factor_of(&t->beta);
    for (ptrdiff_t j = 0; j < n; j++, c += t->c_across) {
        if (equals(&t->beta, 0)) {
            memset(c, 0, (size_t)(m * ELEMENT_BYTES));
            continue;
        }
        char *at = c, *end = c + m * ELEMENT_BYTES;
        for (; end - at >= VECTOR_BYTES; at += VECTOR_BYTES)
            vec_store(at, vec_scale(vec_load(at), beta));
        for (; at < end; at += ELEMENT_BYTES)
            update_element(&scaling, at, (real[]){real_at(at), real_at(at + ELEMENT_BYTES - REAL_BYTES)});
    }
}
