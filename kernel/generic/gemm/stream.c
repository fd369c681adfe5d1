/* Tall blocks whose A or C comes from main memory. Tiles go down the columns, the order in which memory is
   fastest, and prefetch what they will meet. */
#include "kernel/generic/gemm/tile.h"

#define STRIP_BYTES (PANEL_VECTORS * VECTOR_BYTES)
/* How far down a column to prefetch: enough to cover memory's latency, with all columns together in L1. */
#define AHEAD_BYTES ((ptrdiff_t)320)

/* Lines of a source that the tiles ask for before their use, a cache line at each step. All at once, they
   would fill the processor's queue and make it wait. */
typedef struct {
    const char *next, *end; /* in the present line */
    ptrdiff_t left;         /* cache lines */
    ptrdiff_t bytes, step;
} coming_lines;

/* Whether no cache line lies between lines of that length and step. */
INLINE bool are_one_run(ptrdiff_t bytes, ptrdiff_t step) { return step < bytes + CACHE_LINE; }

INLINE coming_lines coming(const char *first, ptrdiff_t count, ptrdiff_t bytes, ptrdiff_t step) {
    if (are_one_run(bytes, step)) {
        bytes = count * step;
        count = 1;
    }
    bytes = round_up(bytes + (((uintptr_t)first | (uintptr_t)step) % CACHE_LINE ? CACHE_LINE - 1 : 0),
                     CACHE_LINE);
    return (coming_lines){first, first + bytes, count * (bytes / CACHE_LINE), bytes, step};
}

INLINE void prefetch_next(coming_lines *lines) {
    prefetch_to_l2(lines->next);
    lines->next += CACHE_LINE;
    if (lines->next == lines->end) {
        lines->end += lines->step;
        lines->next = lines->end - lines->bytes;
    }
}

INLINE void multiply_and_prefetch(tile_shape s, const gemm_terms *t, const char *a, const char *b, char *c,
                                  coming_lines *coming) {
    coming_lines lines = *coming;
    const ptrdiff_t b_down = t->b_down, a_across = t->a_across;
    vec sums[TILE_SUMS];
    tile_row row;
    tile_clear(s, sums);
    tile_row_start(s, &row, b, t->b_across);
    for (const char *const end = a + t->k * a_across; a != end; a = opaque(a + a_across)) {
        prefetch_next(&lines);
        tile_step(s, sums, a, &row);
        tile_row_advance(s, &row, b_down);
    }
    coming->next = lines.next, coming->end = lines.end, coming->left -= t->k;
    tile_finish(s, sums, t, c);
}

/* How far ahead each tile prefetches its operands, or 0. Prefetching one that is already in L2 costs a tenth
   of the speed, so only the large one gets it. */
typedef struct {
    bool a;
    ptrdiff_t c;
    coming_lines *coming; /* or NULL */
} prefetching;

INLINE void prefetch_c(int cols, const char *column, ptrdiff_t across) {
    UNROLL
    for (int j = 0; j < cols; j++, column = opaque(column + across))
        prefetch_run(TO_L1, column, STRIP_BYTES);
}

INLINE void stream_down(int cols, const gemm_terms *t, const char *a, const char *b, char *c,
                        ptrdiff_t strips, prefetching ahead) {
    const tile_shape s = tile_shape_of(PANEL_VECTORS, cols, PANEL_ROWS);
    gemm_terms own; /* which the stores to C cannot alias */
    copy_terms(&own, t);
    t = &own;
    for (; strips > 0; strips--, a += STRIP_BYTES, c += STRIP_BYTES) {
        if (ahead.c)
            prefetch_c(cols, c + ahead.c, t->c_across);
        if (ahead.a)
            tile_multiply(s, t, a, b, c, AHEAD_BYTES);
        else if (ahead.coming && ahead.coming->left > 0)
            multiply_and_prefetch(s, t, a, b, c, ahead.coming);
        else
            tile_multiply(s, t, a, b, c, 0);
    }
}

typedef void stream_function(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t strips,
                             const prefetching *ahead);

#define DEFINE_STREAM(unused, cols)                                                                          \
    static void stream_##cols(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t strips,  \
                              const prefetching *ahead) {                                                    \
        if ((cols) <= PANEL_COLS)                                                                            \
            stream_down(cols, t, a, b, c, strips, *ahead);                                                   \
    }
FOR_1_TO_16(DEFINE_STREAM, 0)

#define STREAM_ENTRY(unused, cols) (cols) <= PANEL_COLS ? stream_##cols : NULL,
static stream_function *const by_cols[] = {NULL, FOR_1_TO_16(STREAM_ENTRY, 0)};

/* A complex tile is half as wide, and so passes over a strip's C in twice as many steps. */
INLINE bool c_is_larger(const gemm_terms *t, ptrdiff_t n) {
    return n > larger(PANEL_COLS, 2 * t->k / (t->a_down == ELEMENT_BYTES ? PARTS : 1));
}

INLINE void prefetch_columns(const char *column, ptrdiff_t across, ptrdiff_t bytes, ptrdiff_t count) {
    if (are_one_run(bytes, across)) {
        bytes += (count - 1) * across;
        count = 1;
    }
    for (; count > 0; count--, column += across)
        for (const char *at = column - (uintptr_t)column % CACHE_LINE; at < column + bytes; at += CACHE_LINE)
            prefetch_to_l1(at);
}

/* Short columns go in groups, each of which prefetches a later one. */
static void stream_across(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                          ptrdiff_t n) {
    enum { GROUP_BYTES = 2048, GROUP_STEP = 12 };
    const ptrdiff_t bytes = m * ELEMENT_BYTES, b_bytes = t->k * ELEMENT_BYTES;
    const ptrdiff_t group = round_up(GROUP_BYTES / t->c_across + 1, GROUP_STEP);
    for (ptrdiff_t j = 0; j < n; j += group, b += group * t->b_across, c += group * t->c_across) {
        prefetch_columns(c + group * t->c_across, t->c_across, bytes, group);
        if (t->b_down == ELEMENT_BYTES)
            prefetch_columns(b + group * t->b_across, t->b_across, b_bytes, group);
        KERNEL(gemm_tiles_in_place)(t, a, b, c, m, smaller(group, n - j));
    }
}

/* Each tile goes all the way down. If that is not far, it prefetches for a later tile instead of for itself.
 */
static void stream_c(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m, ptrdiff_t n) {
    enum {
        LEAST_COLS = 4, /* where writing C is all the work, fewer columns at once suit memory better */
        SHORT_COLUMN_BYTES = 256,
    };
    const ptrdiff_t most_cols = smaller(PANEL_COLS, larger(t->k, LEAST_COLS)), bytes = m * ELEMENT_BYTES;
    if (bytes <= SHORT_COLUMN_BYTES) {
        stream_across(t, a, b, c, m, n);
        return;
    }
    const ptrdiff_t strips = m / PANEL_ROWS, done = strips * STRIP_BYTES, rest = m % PANEL_ROWS;
    const prefetching ahead = {.c = most_cols * bytes <= GEMM_STACK_BYTES ? most_cols * t->c_across
                                                                          : AHEAD_BYTES};
    for (ptrdiff_t j = 0; j < n; j += most_cols, b += most_cols * t->b_across, c += most_cols * t->c_across) {
        const ptrdiff_t cols = smaller(most_cols, n - j);
        // NOLINTNEXTLINE(clang-analyzer-core.*): a tile has at least one column
        by_cols[cols](t, a, b, c, strips, &ahead);
        if (rest > 0) {
            prefetch_columns(c + done + ahead.c, t->c_across, bytes - done, cols);
            gemm_tile *const tile = KERNEL(gemm_tile_for)(rest, cols);
            tile(t, a + done, b, c + done, rest, NULL);
        }
    }
}

/* The tiles take each strip in turn, and the first prefetches the next. A narrow tile needs that only if each
   of its loads spans two cache lines, or if it is a single column with a large A. */
static void stream_a(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m, ptrdiff_t n) {
    enum { FAR_BYTES = 192 << 10 };
    const ptrdiff_t piece = even_piece(n, PANEL_COLS, 1);
    const ptrdiff_t strips = m / PANEL_ROWS, strips_at_once = n > PANEL_COLS ? 1 : strips;
    const bool prefetches = (n >= PREFETCH_COLS && (n > PANEL_COLS || t->k > PANEL_COLS)) ||
                            splits_lines(a, t->a_across) || (n == 1 && m * t->k * ELEMENT_BYTES > FAR_BYTES);
    const prefetching others = {.c = n > PANEL_COLS && t->k < GEMM_THIN ? AHEAD_BYTES : 0},
                      first = {prefetches, others.c, NULL};
    for (ptrdiff_t at = 0; at < strips * STRIP_BYTES; at += strips_at_once * STRIP_BYTES)
        for (ptrdiff_t j = 0; j < n; j += piece)
            // NOLINTNEXTLINE(clang-analyzer-core.*): a piece has at least one column
            by_cols[smaller(piece, n - j)](t, a + at, b + j * t->b_across, c + at + j * t->c_across,
                                           strips_at_once, j == 0 ? &first : &others);
    KERNEL(gemm_tiles_in_place)(t, a + strips * STRIP_BYTES, b, c + strips * STRIP_BYTES, m % PANEL_ROWS, n);
}

/* If a few rows by themselves leave every column of A aligned, they go first. That changes no sum. */
static void align_and_stream_a(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                               ptrdiff_t n) {
    enum { LEAST_STRIPS = 6 };
    const ptrdiff_t head = (ptrdiff_t)(-(uintptr_t)a % VECTOR_BYTES);
    const ptrdiff_t rows =
        t->a_across % VECTOR_BYTES == 0 && m >= LEAST_STRIPS * PANEL_ROWS && t->k > PANEL_COLS
            ? head / ELEMENT_BYTES
            : 0;
    if (rows > 0)
        KERNEL(gemm_tiles_in_place)(t, a, b, c, rows, n);
    stream_a(t, a + rows * ELEMENT_BYTES, b, c + rows * ELEMENT_BYTES, m - rows, n);
}

/* One piece of A at a time is transposed to the stack, and the next arrives while the tiles work. */
static NOINLINE void stream_from_copy(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                                      ptrdiff_t n) {
    _Alignas(CACHE_LINE) char buffer[GEMM_STACK_BYTES];
    enum { MOST_DEPTH = GEMM_STACK_BYTES / STRIP_BYTES };
    const bool is_wide = c_is_larger(t, n) && t->k <= GEMM_THIN;
    const ptrdiff_t depth = even_piece(t->k, MOST_DEPTH / BLOCK_ELEMENTS * BLOCK_ELEMENTS, BLOCK_ELEMENTS);
    /* A large C wants long runs down its columns, and so the whole buffer. A large A leaves room in L1 for B.
     */
    const ptrdiff_t most_rows = larger(1, MOST_DEPTH / (is_wide ? 1 : 2) / depth) * PANEL_ROWS;
    const ptrdiff_t tiles = divide_up(n, PANEL_COLS), cols = n / tiles, wide_tiles = n % tiles;
    gemm_terms copy = *t;
    copy.a_across = most_rows * ELEMENT_BYTES;
    for (ptrdiff_t i = 0; i < m; i += most_rows, a += most_rows * t->a_down, c += most_rows * ELEMENT_BYTES) {
        const ptrdiff_t rows = smaller(most_rows, m - i), strips = rows / PANEL_ROWS;
        copy.beta = t->beta;
        for (ptrdiff_t l = 0; l < t->k; l += depth, copy.beta = scalar_of(1)) {
            const char *const from_b = b + l * t->b_down;
            const char *const next =
                l + depth < t->k ? a + (l + depth) * ELEMENT_BYTES : a + rows * t->a_down;
            coming_lines lines = coming(next, rows, depth * ELEMENT_BYTES, t->a_down);
            copy.k = smaller(depth, t->k - l);
            if (t->a_down != ELEMENT_BYTES)
                KERNEL(gemm_transpose)(buffer, copy.a_across, a + l * ELEMENT_BYTES, t->a_down, rows, copy.k);
            else
                for (ptrdiff_t col = 0; col < copy.k; col++)
                    memcpy(buffer + col * copy.a_across, a + col * t->a_across,
                           (size_t)(rows * ELEMENT_BYTES));
            if (is_wide) {
                stream_c(&copy, buffer, b, c, rows, n);
                continue;
            }
            for (ptrdiff_t tile = 0, j = 0; tile < tiles; j += cols + (tile++ < wide_tiles)) {
                /* What the steps that are left cannot take is shared among the tiles. */
                for (ptrdiff_t more = (lines.left - (tiles - tile) * strips * copy.k) / (tiles - tile);
                     more > 0; more--, lines.left--)
                    prefetch_next(&lines);
                // NOLINTNEXTLINE(clang-analyzer-core.*): a tile has at least one column
                by_cols[cols + (tile < wide_tiles)](
                    &copy, buffer, from_b + j * t->b_across, c + j * t->c_across, strips,
                    &(prefetching){.c = l == 0 ? AHEAD_BYTES : 0, .coming = &lines});
            }
            KERNEL(gemm_tiles_in_place)
            (&copy, buffer + strips * STRIP_BYTES, from_b, c + strips * STRIP_BYTES, rows % PANEL_ROWS, n);
        }
    }
}

/* A copy is aligned and stays in L1. It shortens the runs down C, which matter more where k is very short. */
INLINE bool repays_copying(const gemm_terms *t, ptrdiff_t n) {
    enum { LEAST_TILES = 8, LEAST_REALS = 8 };
    return n > LEAST_TILES * PANEL_COLS && c_is_larger(t, n) && t->k <= GEMM_THIN &&
           (t->k * PARTS >= LEAST_REALS || 2 * t->k > lines_that_stay(t->a_across));
}

void KERNEL(gemm_stream_in_place)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                                  ptrdiff_t n) {
    (c_is_larger(t, n) ? stream_c : align_and_stream_a)(t, a, b, c, m, n);
}

void KERNEL(gemm_stream)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                         ptrdiff_t n) {
    if (t->a_down == ELEMENT_BYTES && !repays_copying(t, n))
        KERNEL(gemm_stream_in_place)(t, a, b, c, m, n);
    else
        stream_from_copy(t, a, b, c, m, n);
}
