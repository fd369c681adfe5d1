/* Tall blocks whose A or C comes from main memory. Tiles go down the columns, the order in which memory is
   fastest, and prefetch what they will meet. */
#include "kernel/generic/gemm_tile.h"

#define STRIP_BYTES (PANEL_VECTORS * VECTOR_BYTES)
/* How far down a column to prefetch: enough to cover memory's latency, with all columns together in L1. */
#define AHEAD_BYTES ((ptrdiff_t)384)

/* Prefetching an operand that is already in L2 costs a tenth of the speed, so only the large one gets it. */
typedef enum { PREFETCH_NOTHING, PREFETCH_A, PREFETCH_C } prefetch_target;

INLINE void prefetch_c(int cols, const char *column, ptrdiff_t across) {
    UNROLL
    for (int j = 0; j < cols; j++, column = opaque(column + across)) {
        UNROLL
        for (ptrdiff_t line = 0; line < STRIP_BYTES; line += CACHE_LINE)
            prefetch_to_l1(column + line);
    }
}

INLINE void stream_down(int cols, const gemm_terms *t, const char *a, const char *b, char *c,
                        ptrdiff_t strips, prefetch_target target) {
    const tile_shape s = tile_shape_of(PANEL_VECTORS, cols, PANEL_ROWS);
    if (target == PREFETCH_A) {
        for (; strips > 0; strips--, a += STRIP_BYTES, c += STRIP_BYTES)
            tile_multiply(s, t, a, b, c, AHEAD_BYTES);
    }
    for (; strips > 0; strips--, a += STRIP_BYTES, c += STRIP_BYTES) {
        if (target == PREFETCH_C)
            prefetch_c(cols, c + AHEAD_BYTES, t->c_across);
        tile_multiply(s, t, a, b, c, 0);
    }
}

typedef void stream_function(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t strips,
                             prefetch_target target);

#define DEFINE_STREAM(unused, cols)                                                                          \
    static void stream_##cols(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t strips,  \
                              prefetch_target target) {                                                      \
        if ((cols) <= PANEL_COLS)                                                                            \
            stream_down(cols, t, a, b, c, strips, target);                                                   \
    }
FOR_1_TO_16(DEFINE_STREAM, 0)

#define STREAM_ENTRY(unused, cols) (cols) <= PANEL_COLS ? stream_##cols : NULL,
static stream_function *const by_cols[] = {NULL, FOR_1_TO_16(STREAM_ENTRY, 0)};

enum {
    /* With a few tiles across, A is the large operand: they take each strip of it in turn, while the next
       arrives. With more, C is, and each tile goes all the way down. */
    FEW_TILES = 5,
    /* A tile with fewer columns does so little that the processor runs ahead to the next strip by itself. */
    PREFETCH_COLS = PANEL_COLS / 2 + 1,
};

static void stream_in_place(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                            ptrdiff_t n) {
    if (is_shallow(t, m)) {
        KERNEL(gemm_shallow)(t, a, b, c, m, n);
        return;
    }
    const bool is_wide = n > FEW_TILES * PANEL_COLS;
    /* Where writing C is all the work, fewer columns at once suit memory better. */
    const ptrdiff_t piece = even_piece(n, is_wide ? smaller(PANEL_COLS, larger(t->k, 2)) : PANEL_COLS, 1);
    const ptrdiff_t strips = m / PANEL_ROWS, strips_at_once = n > PANEL_COLS && !is_wide ? 1 : strips;
    const bool prefetches_a = n >= PREFETCH_COLS && (n > PANEL_COLS || t->k > PANEL_COLS);
    for (ptrdiff_t at = 0; at < strips * STRIP_BYTES; at += strips_at_once * STRIP_BYTES)
        for (ptrdiff_t j = 0; j < n; j += piece)
            // NOLINTNEXTLINE(clang-analyzer-core.*): a piece has at least one column
            by_cols[smaller(piece, n - j)](t, a + at, b + j * t->b_across, c + at + j * t->c_across,
                                           strips_at_once,
                                           is_wide                  ? PREFETCH_C
                                           : prefetches_a && j == 0 ? PREFETCH_A
                                                                    : PREFETCH_NOTHING);
    KERNEL(gemm_tiles)(t, a + strips * STRIP_BYTES, b, c + strips * STRIP_BYTES, m % PANEL_ROWS, n);
}

static NOINLINE void stream_from_copy(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                                      ptrdiff_t n) {
    _Alignas(CACHE_LINE) char buffer[GEMM_STACK_BYTES];
    const ptrdiff_t piece = GEMM_STACK_BYTES / STRIP_BYTES / t->k * PANEL_ROWS;
    gemm_terms copy = *t;
    copy.a_across = piece * ELEMENT_BYTES;
    for (ptrdiff_t i = 0; i < m; i += piece) {
        const ptrdiff_t rows = smaller(piece, m - i);
        KERNEL(gemm_transpose)(buffer, copy.a_across, a + i * t->a_down, t->a_down, rows, t->k);
        stream_in_place(&copy, buffer, b, c + i * ELEMENT_BYTES, rows, n);
    }
}

void KERNEL(gemm_stream)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                         ptrdiff_t n) {
    if (t->a_down == ELEMENT_BYTES)
        stream_in_place(t, a, b, c, m, n);
    else
        stream_from_copy(t, a, b, c, m, n);
}
