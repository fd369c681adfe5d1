/* Covers a block of C with tiles, from operands as they lie. */
#include "kernel/generic/crowding.h"
#include "kernel/generic/gemm/tile.h"
#include "masked.h"

#define TALLEST_TILE ((ptrdiff_t)TILE_MAX_VECTORS * LANES)

/* For 1 <= rows <= TALLEST_TILE. */
INLINE const tile_family *family_for(ptrdiff_t rows) { return &TILE_FOR_ROWS(gemm_tiles, rows); }

gemm_tile *KERNEL(gemm_tile_for)(ptrdiff_t m, ptrdiff_t n) {
    return m <= TALLEST_TILE && n <= family_for(m)->max_cols ? family_for(m)->by_cols[n] : NULL;
}

static NOINLINE void across_by_turns(const gemm_terms *t, const char *a, const char *b, char *c,
                                     ptrdiff_t rows, ptrdiff_t n) {
    if (IS_COMPLEX) /* which has no such kernel to link to */
        return;
    const ptrdiff_t step = lines_per_turn(t->c_across);
    for (; n > 0; n -= step, b += step * t->b_across, c += step * t->c_across) {
        TILE_FOR_ROWS(gemm_across, rows)(t, a, b, c, rows, smaller(step, n));
        hold_back();
    }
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
    if (!IS_COMPLEX && t->k <= SHALLOW_DEPTH) {
        if (product_outruns_its_stores(t, rows * ELEMENT_BYTES, n))
            across_by_turns(t, a, b, c, rows, n);
        else
            TILE_FOR_ROWS(gemm_across, rows)(t, a, b, c, rows, n);
        return;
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

/* A strip of A that does not stay in L1 is read from L2 by every tile. That costs double if the loads are
   misaligned, and more if the strip's columns crowd into a few sets of the caches. So a strip is copied if it
   fits the stack whole, and then the copy changes no sum. */
enum {
    LEAST_COPIED_VECTORS = 2,
    ALIGNED_LEAST_COLS = 40,
    CROWDED_LEAST_COLS = 12,
    NEAR_STRIP_BYTES = 20 << 10
};

INLINE bool repays_copying(const gemm_terms *t, const char *a, ptrdiff_t m, ptrdiff_t n) {
    if (n < CROWDED_LEAST_COLS || m < LANES ||
        t->k > GEMM_STACK_BYTES / (LEAST_COPIED_VECTORS * VECTOR_BYTES))
        return false;
    if (t->k > lines_that_stay(t->a_across) && t->a_across > TALLEST_TILE * ELEMENT_BYTES &&
        t->k * TALLEST_TILE * ELEMENT_BYTES <= GEMM_STACK_BYTES)
        return true;
    return n >= ALIGNED_LEAST_COLS && m > TALLEST_TILE &&
           t->k * strip_rows(m) * ELEMENT_BYTES > NEAR_STRIP_BYTES &&
           ((uintptr_t)a | (uintptr_t)t->a_across) % VECTOR_BYTES != 0;
}

/* The last vector moves up to end with the rows. */
INLINE void copy_strip(int vectors, char *to, const char *a, ptrdiff_t across, ptrdiff_t rows, ptrdiff_t k) {
    const tile_shape s = tile_shape_of(vectors, 1, rows);
    for (; k > 0; k--, a += across, to += vectors * VECTOR_BYTES) {
        vec column[TILE_MAX_VECTORS];
        tile_load_column(s, column, a);
        UNROLL
        for (int v = 0; v < vectors; v++)
            vec_store(to + vector_offset(s, v), column[v]);
    }
}

/* For LANES to TALLEST_TILE rows. The copy's columns are a whole number of vectors apart. */
static void copy_rows(char *to, const char *a, ptrdiff_t across, ptrdiff_t rows, ptrdiff_t k) {
    UNROLL
    for (int vectors = 1; vectors <= TILE_MAX_VECTORS; vectors++)
        if (vectors == divide_up(rows, LANES))
            copy_strip(vectors, to, a, across, rows, k);
}

/* Returns the rows done, which leave less than a vector. */
static NOINLINE ptrdiff_t multiply_copies(const gemm_terms *t, const char *a, const char *b, char *c,
                                          ptrdiff_t m, ptrdiff_t n) {
    _Alignas(CACHE_LINE) char buffer[GEMM_STACK_BYTES];
    const ptrdiff_t most = divide_down(GEMM_STACK_BYTES / VECTOR_BYTES, t->k) * LANES;
    gemm_terms copy = *t;
    ptrdiff_t i = 0;
    for (ptrdiff_t rows; m - i >= LANES; i += rows) {
        rows = smaller(strip_rows(m - i), most);
        copy.a_across = round_up(rows, LANES) * ELEMENT_BYTES;
        copy_rows(buffer, a + i * ELEMENT_BYTES, t->a_across, rows, t->k);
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

void KERNEL(gemm_tiles_in_place)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                                 ptrdiff_t n) {
    multiply_in_place(t, a, b, c, m, n);
}

void KERNEL(gemm_tiles)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                        ptrdiff_t n) {
    const ptrdiff_t done = repays_copying(t, a, m, n) ? multiply_copies(t, a, b, c, m, n) : 0;
    multiply_in_place(t, a + done * ELEMENT_BYTES, b, c + done * ELEMENT_BYTES, m - done, n);
}

void KERNEL(gemm_turned)(gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m, gemm_tile *tile) {
    _Alignas(CACHE_LINE) char buffer[GEMM_TURNED_DEPTH * TALLEST_TILE * ELEMENT_BYTES];
    t->a_across = TALLEST_TILE * ELEMENT_BYTES;
    if (m <= LANES && t->k >= BLOCK_ELEMENTS)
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

/* The stack holds a strip of A and, beside it, as many columns of B as fit. A deeper piece of k would pass
   over C less often, but copy A more often. */
void KERNEL(gemm_respaced)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                           ptrdiff_t n) {
    enum {
        DEPTH = 32,
        STRIP_BYTES = DEPTH * TALLEST_TILE * ELEMENT_BYTES,
        MOST_COLS = (GEMM_STACK_BYTES - STRIP_BYTES) / DEPTH / VECTOR_BYTES * LANES,
    };
    _Alignas(CACHE_LINE) char strip[STRIP_BYTES], piece_of_b[GEMM_STACK_BYTES - STRIP_BYTES];
    const ptrdiff_t depth = even_piece(t->k, DEPTH, 1), most_cols = even_piece(n, MOST_COLS, LANES);
    gemm_terms copy;
    copy_terms(&copy, t);
    copy.b_down = round_up(most_cols * ELEMENT_BYTES, VECTOR_BYTES);
    for (ptrdiff_t j = 0; j < n; j += most_cols) {
        const ptrdiff_t cols = smaller(most_cols, n - j);
        copy_scalar(&copy.beta, &t->beta);
        for (ptrdiff_t l = 0; l < t->k; l += depth, copy.beta = scalar_of(1)) {
            copy.k = smaller(depth, t->k - l);
            for (ptrdiff_t row = 0; row < copy.k; row++)
                memcpy(piece_of_b + row * copy.b_down, b + (l + row) * t->b_down + j * ELEMENT_BYTES,
                       (size_t)(cols * ELEMENT_BYTES));
            for (ptrdiff_t i = 0, rows; i < m; i += rows) {
                const char *from = a + i * t->a_down + l * t->a_across;
                rows = strip_rows(m - i);
                copy.a_across = round_up(rows * ELEMENT_BYTES, VECTOR_BYTES);
                if (t->a_down != ELEMENT_BYTES)
                    KERNEL(gemm_transpose)(strip, copy.a_across, from, t->a_down, rows, copy.k);
                else if (rows >= LANES)
                    copy_rows(strip, from, t->a_across, rows, copy.k);
                else
                    copy.a_across = t->a_across;
                multiply_strip(&copy, t->a_down == ELEMENT_BYTES && rows < LANES ? from : strip, piece_of_b,
                               c + i * ELEMENT_BYTES + j * t->c_across, rows, cols);
            }
        }
    }
}

void KERNEL(gemm_scale)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                        ptrdiff_t n) {
    (void)a, (void)b;
    if (equals(&t->beta, 1))
        return;
    const vec_factor beta = vec_factor_of(&t->beta);
    for (ptrdiff_t j = 0; j < n; j++, c += t->c_across) {
        if (equals(&t->beta, 0)) {
            memset(c, 0, (size_t)(m * ELEMENT_BYTES));
            continue;
        }
        char *at = c, *end = c + m * ELEMENT_BYTES;
        for (; end - at >= VECTOR_BYTES; at += VECTOR_BYTES)
            vec_store(at, vec_scale(vec_load(at), beta));
        const lane_set rest = lanes_before((end - at) / ELEMENT_BYTES);
        if (rest && m == 1) /* as in a vector with gaps, where a masked store would delay the next load */
            vec_store_lane(at, vec_scale(vec_splat_element(at), beta), 0);
        else if (rest)
            vec_store_lanes(at, rest, vec_scale(vec_load_lanes(at, rest, vec_nan()), beta));
    }
}
