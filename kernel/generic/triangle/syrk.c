/* One triangle of A A', a strip of columns at a time. The tile that holds the strip's part of the diagonal is
   computed on the stack, so that the other triangle is never touched.

       lower   | d . . |        upper   | d x x |        d: through the stack
               | x d . |                | . d x |        x: by the GEMM tiles, in place
               | x x d |                | . . d | */
/* Built for: real types. */
#include "kernel/generic/gemm/tile.h"
#include "kernel/generic/routines.h"

_Static_assert(!IS_COMPLEX, "syrk takes beta to be real");

enum {
    /* A diagonal tile. More rows than the strip's columns make it an efficient one. */
    STRIP_COLS = PANEL_COLS,
    HEAD_ROWS = PANEL_ROWS >= STRIP_COLS ? PANEL_ROWS : STRIP_COLS,
    /* Up to here, computing the whole square costs less than cutting it. */
    WHOLE_SIZE = 16,
    /* Up to here, long contiguous rows are multiplied as they lie. */
    DOTS_SIZE = LANES,
    TILE_ELEMENTS = HEAD_ROWS * STRIP_COLS,
    WHOLE_ELEMENTS = WHOLE_SIZE * WHOLE_SIZE,
    HEAD_BYTES = ELEMENT_BYTES * (TILE_ELEMENTS > WHOLE_ELEMENTS ? TILE_ELEMENTS : WHOLE_ELEMENTS),
};

/* c = from + beta * c */
INLINE void merge_line(char *c, const char *from, ptrdiff_t count, element beta) {
    if (count >= LANES) { /* the last vector moves up to end with the line, so it is read first */
        const use_of_c use = element_is_zero(beta) ? C_UNREAD : C_SCALED;
        const vec_factor factor = {vec_splat(beta), vec_zero()};
        const ptrdiff_t last = count * ELEMENT_BYTES - VECTOR_BYTES;
        const vec tail = with_c(use, vec_load(from + last), c + last, factor);
        for (ptrdiff_t at = 0; at < last; at += VECTOR_BYTES)
            vec_store(c + at, with_c(use, vec_load(from + at), c + at, factor));
        vec_store(c + last, tail);
        return;
    }
    vec sum = vec_load_first(from, count);
    if (!element_is_zero(beta)) /* idle lanes get a factor of 0 too, in case beta is infinite */
        sum = vec_fma(vec_load_first(c, count),
                      vec_load_first((const char *)&(vec[]){vec_splat(beta)}, count), sum);
    vec_store_first(c, count, sum);
}

/* Rows from `top` by columns from `left`, of which only the triangle's part is kept. */
INLINE void on_diagonal(const gemm_terms *t, const char *a, char *c, bool is_lower, ptrdiff_t top,
                        ptrdiff_t rows, ptrdiff_t left, ptrdiff_t cols) {
    _Alignas(CACHE_LINE) char head[HEAD_BYTES];
    gemm_terms own;
    copy_terms(&own, t);
    own.beta = scalar_of(0);
    own.c_across = rows * ELEMENT_BYTES;
    (t->a_across != ELEMENT_BYTES || t->k < LANES ? KERNEL(gemm_tiles_in_place) : KERNEL(gemm_dots))(
        &own, a + top * t->a_down, a + left * t->a_down, head, rows, cols);
    const element beta = element_of_scalar(&t->beta);
    for (ptrdiff_t j = 0; j < cols; j++) {
        const ptrdiff_t diagonal = left + j - top, first = is_lower ? diagonal : 0;
        merge_line(c + (top + first) * ELEMENT_BYTES + (left + j) * t->c_across,
                   head + (j * rows + first) * ELEMENT_BYTES, is_lower ? rows - diagonal : diagonal + 1,
                   beta);
    }
}

static void by_strips(const gemm_terms *t, const char *a, char *c, ptrdiff_t n, bool is_lower) {
    if (n <= WHOLE_SIZE) {
        on_diagonal(t, a, c, is_lower, 0, n, 0, n);
        return;
    }
    /* Going away from the corner where the strips are longest, so that an odd strip is a short one. */
    for (ptrdiff_t length = n; length > 0; length -= STRIP_COLS) {
        const ptrdiff_t cols = smaller(STRIP_COLS, length), left = is_lower ? n - length : length - cols;
        const ptrdiff_t head =
            length > HEAD_ROWS && length <= HEAD_ROWS + LANES && HEAD_ROWS - LANES >= STRIP_COLS
                ? HEAD_ROWS - LANES
                : smaller(HEAD_ROWS, length);
        const ptrdiff_t rest = is_lower ? left + head : 0;
        on_diagonal(t, a, c, is_lower, is_lower ? left : length - head, head, left, cols);
        if (length > head) {
            char *const part = c + rest * ELEMENT_BYTES + left * t->c_across;
            KERNEL(gemm_tiles_in_place)
            (t, a + rest * ELEMENT_BYTES, a + left * ELEMENT_BYTES, part, length - head, cols);
        }
    }
}

static NOINLINE void with_copied_a(const gemm_terms *t, const char *a, char *c, ptrdiff_t n, bool is_lower) {
    _Alignas(CACHE_LINE) char copy[GEMM_STACK_BYTES];
    gemm_terms piece;
    copy_terms(&piece, t);
    piece.a_down = piece.b_across = ELEMENT_BYTES;
    piece.a_across = piece.b_down = round_up(n * ELEMENT_BYTES, VECTOR_BYTES);
    const ptrdiff_t depth = t->k * piece.a_across <= GEMM_STACK_BYTES
                                ? t->k
                                : even_piece(t->k, GEMM_STACK_BYTES / piece.a_across, 1);
    for (ptrdiff_t l = 0; l < t->k; l += depth) {
        piece.k = smaller(depth, t->k - l);
        KERNEL(gemm_transpose)(copy, piece.a_across, a + l * ELEMENT_BYTES, t->a_down, n, piece.k);
        by_strips(&piece, copy, c, n, is_lower);
        piece.beta = scalar_of(1);
    }
}

void KERNEL(syrk)(const gemm_terms *t, const char *a, char *c, ptrdiff_t n, bool is_lower) {
    const bool takes_dots = n <= DOTS_SIZE && t->k >= n * LANES;
    (t->a_down == ELEMENT_BYTES || takes_dots ? by_strips : with_copied_a)(t, a, c, n, is_lower);
}
