/* The way from a small product to its kernel, inline, since a call of 10 ns cannot afford another function.
 */
#ifndef BRISK_GEMM_SHORTCUTS_H
#define BRISK_GEMM_SHORTCUTS_H

#include "kernel/gemm.h"

#include <string.h>

enum { SHORTCUT_ROWS = 32, SHORTCUT_COLS = 16 };

/* What a small call needs, one load away. */
typedef struct {
    const gemm_kernels *kernels;
    gemm_block *by_best_method;
    size_t small_size;         /* a power of two; a product with no size above it is direct */
    ptrdiff_t cached_elements; /* so is one whose operands have no more than this together */
    gemm_tile *tiles[SHORTCUT_ROWS][SHORTCUT_COLS]; /* [m - 1][n - 1], where one tile is the whole of C */
} gemm_shortcuts;

extern INTERNAL gemm_shortcuts brisk_gemm_shortcuts[TYPE_COUNT];

/* Must have been called before anything else here. Cheap after the first time. */
void brisk_gemm_prepare(void);

INLINE bool has_small_sides(element_type type, ptrdiff_t m, ptrdiff_t n, ptrdiff_t k) {
    return ((size_t)(m - 1) | (size_t)(n - 1) | (size_t)(k - 1)) < brisk_gemm_shortcuts[type].small_size;
}

/* False for a size below 1. */
INLINE bool gemm_is_small(element_type type, ptrdiff_t m, ptrdiff_t n, ptrdiff_t k) {
    return LIKELY(has_small_sides(type, m, n, k)) ||
           (((size_t)(m - 1) | (size_t)(n - 1) | (size_t)(k - 1)) < GEMM_MAX_COLS &&
            (m + n) * k + m * n <= brisk_gemm_shortcuts[type].cached_elements);
}

/* The tile that is the whole of C, if no other method could repay its set-up and the choosing; else NULL. */
INLINE gemm_tile *gemm_single_tile(element_type type, bool a_by_columns, ptrdiff_t m, ptrdiff_t n,
                                   ptrdiff_t k) {
    enum { FULL_ROWS = 8, FULL_COLS = 4 };
    _Static_assert(GEMM_THIN == 16 && SHORTCUT_COLS >= 16,
                   "one test of all three sizes finds the smallest products");
    if (LIKELY(((size_t)(m - 1) | (size_t)(n - 1) | (size_t)(k - 1)) < GEMM_THIN))
        return brisk_gemm_shortcuts[type].tiles[m - 1][n - 1];
    const bool is_best = LIKELY(k <= GEMM_THIN) || (k <= GEMM_TURNED_DEPTH && m >= FULL_ROWS / 2) ||
                         (a_by_columns && m >= FULL_ROWS && n >= FULL_COLS);
    return m <= SHORTCUT_ROWS && n <= SHORTCUT_COLS && is_best
               ? brisk_gemm_shortcuts[type].tiles[m - 1][n - 1]
               : NULL;
}

/* The kernel for any other small product. */
INLINE gemm_block *gemm_several_tiles(element_type type, bool a_by_columns, ptrdiff_t m, ptrdiff_t n,
                                      ptrdiff_t k) {
    /* The other methods need a longer k, or fewer rows, to repay their set-up and the choosing. */
    enum { SHORT_DEPTH = 2 * GEMM_THIN, LEAST_ROWS = GEMM_THIN / 2, SHORT_WORK = 1024 };
    const gemm_shortcuts *shortcuts = &brisk_gemm_shortcuts[type];
    return a_by_columns && k <= SHORT_DEPTH && m >= LEAST_ROWS && n * k < SHORT_WORK && k > GEMM_SHALLOW_REALS
               ? shortcuts->kernels->methods[METHOD_TILES]
               : shortcuts->by_best_method;
}

/* The direct route for a problem that gemm_is_small: no heap, lock or thread. Spoils the terms. */
INLINE void gemm_small(element_type type, bool a_by_columns, gemm_terms *t, const char *a, const char *b,
                       char *c, ptrdiff_t m, ptrdiff_t n) {
    gemm_tile *tile = gemm_single_tile(type, a_by_columns, m, n, t->k);
    if (LIKELY(tile && a_by_columns))
        tile(t, a, b, c, m, NULL);
    else if (tile)
        brisk_gemm_shortcuts[type].kernels->turned(t, a, b, c, m, tile);
    else
        gemm_several_tiles(type, a_by_columns, m, n, t->k)(t, a, b, c, m, n);
}

/* Multiplies a matrix with contiguous columns by the number at `factor`. With a factor of 0, it is not read.
 */
INLINE void scale_columns(element_type type, const void *factor, char *c, ptrdiff_t rows, ptrdiff_t cols,
                          ptrdiff_t across) {
    gemm_terms t = {.c_across = across};
    memcpy(&t.beta, factor, (size_t)bytes_of(type));
    brisk_gemm_shortcuts[type].kernels->scale(&t, NULL, NULL, c, rows, cols);
}

#endif
