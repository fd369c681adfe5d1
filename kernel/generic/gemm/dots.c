/* Products as tiles of dot products, for a long k: no lane idles however few the rows, and a transposed A is
   read as it lies. The price is a sum across the lanes for each element of C. */
#include "kernel/generic/gemm/tile.h"
#include "kernel/generic/gemm/turn.h"

/* A complex row is two real ones: it meets B as it is, and with its parts exchanged. */
enum { DOT_ROWS = 4 / PARTS, DOT_COLS = DOT_SUMS / 4 };
/* Shorter lines are taken to be in L1. */
enum { LONG_LINE_BYTES = 2048 };

/* Adds the products of one vector along k. Lanes outside `keep` are zeroed on both sides. */
INLINE void dot_step(int rows, int cols, vec sums[DOT_COLS][4], const gemm_terms *t, const char *a,
                     const tile_row *b, vec_bits keep) {
    vec from_a[4];
    UNROLL
    for (int i = 0; i < rows; i++) {
        from_a[i * PARTS] = in_register(vec_keep(keep, vec_load(a + i * t->a_down)));
        if (IS_COMPLEX)
            from_a[i * PARTS + 1] = vec_swap_pairs(from_a[i * PARTS]);
    }
    UNROLL
    for (int j = 0; j < cols; j++) {
        const vec from_b =
            in_register(vec_keep(keep, vec_load(b->groups[j / GROUP_COLS] + j % GROUP_COLS * b->across)));
        UNROLL
        for (int i = 0; i < rows * PARTS; i++)
            sums[j][i] = vec_fma(from_a[i], from_b, sums[j][i]);
        keep_until_here(from_b);
    }
    UNROLL
    for (int i = 0; i < rows * PARTS; i++)
        keep_until_here(from_a[i]);
}

/* A complex row has (Ar Br, Ai Bi) and (Ai Br, Ar Bi). This gives those products their signs. */
INLINE void sign_column(int rows, vec *sums, unsigned conjugate) {
    const real a_sign = conjugate & CONJUGATE_A ? -0.0F : 0, b_sign = conjugate & CONJUGATE_B ? -0.0F : 0;
    const vec re_signs = vec_alternate(0, conjugate == CONJUGATE_A || conjugate == CONJUGATE_B ? 0 : -0.0F);
    UNROLL
    for (int i = 0; i < rows * PARTS; i++)
        sums[i] = vec_flip(sums[i], i % 2 ? vec_alternate(a_sign, b_sign) : re_signs);
}

/* The reals of a tile of C, column after column. Spare ones repeat the last, so that they raise no flag. */
typedef union {
    block blocks[DOT_SUMS / BLOCK_REALS];
    real reals[DOT_SUMS];
} dot_totals;

INLINE void reduce(int height, int cols, vec sums[DOT_COLS][4], dot_totals *totals) {
    UNROLL
    for (int first = 0; first < height * cols; first += BLOCK_REALS) {
        vec group[BLOCK_REALS];
        UNROLL
        for (int i = 0; i < BLOCK_REALS; i++) {
            const ptrdiff_t index = smaller(first + i, height * cols - 1);
            group[i] = sums[index / height][index % height];
        }
        totals->blocks[first / BLOCK_REALS] = vec_totals(group);
    }
}

INLINE void prefetch_lines(int rows, int cols, const gemm_terms *t, const char *a, const tile_row *b) {
    UNROLL
    for (int i = 0; i < rows; i++)
        prefetch_to_l1(a + i * t->a_down + SPLIT_AHEAD_BYTES);
    UNROLL
    for (int j = 0; j < cols; j++)
        prefetch_to_l1(b->groups[j / GROUP_COLS] + j % GROUP_COLS * b->across + SPLIT_AHEAD_BYTES);
}

INLINE void dot_tile(int rows, int cols, const gemm_terms *t, const char *a, const char *b,
                     dot_totals *totals) {
    const tile_shape s = {.cols = cols};
    const ptrdiff_t bytes = t->k * ELEMENT_BYTES, tail = bytes & (VECTOR_BYTES - 1);
    vec sums[DOT_COLS][4];
    tile_row row;
    UNROLL
    for (int i = 0; i < cols * 4; i++)
        sums[i / 4][i % 4] = vec_zero();
    tile_row_start(s, &row, b, t->b_across);
    const char *end = a + bytes - tail;
    if (bytes >= LONG_LINE_BYTES && (splits_lines(a, t->a_down) || splits_lines(b, t->b_across))) {
        for (; end - a > SPLIT_AHEAD_BYTES; a = opaque(a + VECTOR_BYTES)) {
            prefetch_lines(rows, cols, t, a, &row);
            dot_step(rows, cols, sums, t, a, &row, ~(vec_bits){0});
            tile_row_advance(s, &row, VECTOR_BYTES);
        }
    }
    do {
        dot_step(rows, cols, sums, t, a, &row, ~(vec_bits){0});
        a = opaque(a + VECTOR_BYTES);
        tile_row_advance(s, &row, VECTOR_BYTES);
    } while (a != end);
    if (tail > 0) { /* the last vector moves back to end with k */
        tile_row_advance(s, &row, tail - VECTOR_BYTES);
        dot_step(rows, cols, sums, t, a + tail - VECTOR_BYTES, &row, mask_last(tail / REAL_BYTES));
    }
    if (IS_COMPLEX) {
        UNROLL
        for (int j = 0; j < cols; j++)
            sign_column(rows, sums[j], t->conjugate);
    }
    reduce(rows * PARTS, cols, sums, totals);
}

/* Whole blocks and single reals round alike. */
INLINE void update_reals(use_of_c use, int rows, int cols, const gemm_terms *t, dot_totals *totals, char *c) {
    const real alpha = REALS_OF(t->alpha)[0], beta = REALS_OF(t->beta)[0];
    const ptrdiff_t across = t->c_across;
    UNROLL
    for (int i = 0; i * BLOCK_REALS < rows * cols; i++)
        totals->blocks[i] *= alpha;
    UNROLL
    for (int j = 0; j < cols; j++, c = (char *)opaque(c + across)) {
        UNROLL
        for (int i = 0; i < rows; i += rows % BLOCK_REALS ? 1 : BLOCK_REALS) {
            if (rows % BLOCK_REALS) {
                const real product = totals->reals[j * rows + i];
                ((unaligned_real *)c)[i] =
                    use == C_UNREAD ? product : product + beta * ((unaligned_real *)c)[i];
            } else {
                const block product = totals->blocks[(j * rows + i) / BLOCK_REALS];
                unaligned_block *const out = (unaligned_block *)(c + i * REAL_BYTES);
                *out = use == C_UNREAD ? product : product + beta * *out;
            }
        }
    }
}

/* v times a complex number. */
INLINE block times(block v, const scalar *factor) {
    block swapped, signed_im;
    UNROLL
    for (int i = 0; i < BLOCK_REALS; i++) {
        swapped[i] = v[i ^ 1];
        signed_im[i] = i % 2 ? REALS_OF(*factor)[1] : -REALS_OF(*factor)[1];
    }
    return v * REALS_OF(*factor)[0] + swapped * signed_im;
}

/* An element that is half of a block fills both halves, so that no lane idles. */
INLINE void update_complex(use_of_c use, int rows, int cols, const gemm_terms *t, const dot_totals *totals,
                           char *c) {
    const bool scales = !equals(&t->alpha, 1);
    UNROLL
    for (int index = 0; index < rows * cols; index++) {
        char *const out = c + index % rows * ELEMENT_BYTES + index / rows * t->c_across;
        block sum = gathered((const char *)&totals->reals[index * PARTS], 0);
        if (scales)
            sum = times(sum, &t->alpha);
        if (use != C_UNREAD)
            sum += use == C_ADDED ? gathered(out, 0) : times(gathered(out, 0), &t->beta);
        memcpy(out, &sum, ELEMENT_BYTES);
    }
}

INLINE void repeat_dots(int rows, int cols, const gemm_terms *t, const char *a, const char *b, char *c,
                        const tile_run *shared) {
    const tile_run run = *shared;
    gemm_terms own; /* which the stores to C cannot alias */
    copy_terms(&own, t);
    for (ptrdiff_t left = run.count; left > 0; left--, a += run.a_step, b += run.b_step, c += run.c_step) {
        dot_totals totals;
        dot_tile(rows, cols, &own, a, b, &totals);
        if (IS_COMPLEX)
            FOR_USE_OF_C(&own, update_complex, rows, cols, &own, &totals, c);
        else
            FOR_USE_OF_C(&own, update_reals, rows, cols, &own, &totals, c);
    }
}

typedef void dot_function(const gemm_terms *t, const char *a, const char *b, char *c, const tile_run *run);

#define EXISTS(rows, cols) ((rows) <= DOT_ROWS && (cols) <= DOT_COLS)
#define DEFINE_DOT(rows, cols)                                                                               \
    static void dot_##rows##x##cols(const gemm_terms *t, const char *a, const char *b, char *c,              \
                                    const tile_run *run) {                                                   \
        if (EXISTS(rows, cols))                                                                              \
            repeat_dots(rows, cols, t, a, b, c, run);                                                        \
    }
FOR_1_TO_16(DEFINE_DOT, 1)
FOR_1_TO_16(DEFINE_DOT, 2)
FOR_1_TO_16(DEFINE_DOT, 3)
FOR_1_TO_16(DEFINE_DOT, 4)

#define DOT_ENTRY(rows, cols) EXISTS(rows, cols) ? dot_##rows##x##cols : NULL,
static dot_function *const by_shape[4][16] = {{FOR_1_TO_16(DOT_ENTRY, 1)},
                                              {FOR_1_TO_16(DOT_ENTRY, 2)},
                                              {FOR_1_TO_16(DOT_ENTRY, 3)},
                                              {FOR_1_TO_16(DOT_ENTRY, 4)}};

/* The next piece of `left`: the last two pieces share what remains. */
INLINE ptrdiff_t next_piece(ptrdiff_t left, ptrdiff_t most) {
    return left <= most ? left : smaller(most, (left + 1) / 2);
}

/* The tiles in one run along `left` rows or columns. The last two differ from the others. */
INLINE ptrdiff_t equal_pieces(ptrdiff_t left, ptrdiff_t piece, ptrdiff_t most) {
    return piece == most && left >= 2 * most ? left / most - (left % most > 0) : 1;
}

static void dots_down(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                      ptrdiff_t cols) {
    for (ptrdiff_t i = 0; i < m;) {
        const ptrdiff_t rows = next_piece(m - i, DOT_ROWS);
        const tile_run run = {equal_pieces(m - i, rows, DOT_ROWS), rows * t->a_down, 0, rows * ELEMENT_BYTES};
        by_shape[rows - 1][cols - 1](t, a + i * t->a_down, b, c + i * ELEMENT_BYTES, &run);
        i += run.count * rows;
    }
}

static void dots_across(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t rows,
                        ptrdiff_t n) {
    for (ptrdiff_t j = 0; j < n;) {
        const ptrdiff_t cols = next_piece(n - j, DOT_COLS);
        const tile_run run = {equal_pieces(n - j, cols, DOT_COLS), 0, cols * t->b_across, cols * t->c_across};
        by_shape[rows - 1][cols - 1](t, a, b + j * t->b_across, c + j * t->c_across, &run);
        j += run.count * cols;
    }
}

/* The longer side of C is the outer loop, so that the larger operand is read once. If the other side is a
   single tile, that is one run. */
static void dots_in_place(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                          ptrdiff_t n) {
    if (m >= n ? n > DOT_COLS : m <= DOT_ROWS) {
        for (ptrdiff_t i = 0, rows; i < m; i += rows) {
            rows = next_piece(m - i, DOT_ROWS);
            dots_across(t, a + i * t->a_down, b, c + i * ELEMENT_BYTES, rows, n);
        }
        return;
    }
    for (ptrdiff_t j = 0, cols; j < n; j += cols) {
        cols = next_piece(n - j, DOT_COLS);
        dots_down(t, a, b + j * t->b_across, c + j * t->c_across, m, cols);
    }
}

/* Transposes the thin operand to the stack, a piece of k at a time. */
static NOINLINE void dots_from_copy(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                                    ptrdiff_t n) {
    _Alignas(CACHE_LINE) char buffer[GEMM_STACK_BYTES];
    const bool copies_a = t->a_across != ELEMENT_BYTES;
    const ptrdiff_t lines = copies_a ? m : n, room = GEMM_STACK_BYTES / VECTOR_BYTES / lines * LANES;
    gemm_terms copy;
    copy_terms(&copy, t);
    for (ptrdiff_t left = t->k; left > 0; left -= copy.k) {
        copy.k = next_piece(left, room);
        const ptrdiff_t step = round_up(copy.k * ELEMENT_BYTES, VECTOR_BYTES);
        const ptrdiff_t along_k = copies_a ? t->a_across : t->b_down;
        KERNEL(gemm_transpose)(buffer, step, copies_a ? a : b, along_k, copy.k, lines);
        *(copies_a ? &copy.a_down : &copy.b_across) = step;
        dots_in_place(&copy, copies_a ? buffer : a, copies_a ? b : buffer, c, m, n);
        a += copy.k * t->a_across;
        b += copy.k * t->b_down;
        copy.beta = scalar_of(1);
    }
}

void KERNEL(gemm_dots)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m, ptrdiff_t n) {
    if (t->a_across == ELEMENT_BYTES && t->b_down == ELEMENT_BYTES)
        dots_in_place(t, a, b, c, m, n);
    else
        dots_from_copy(t, a, b, c, m, n);
}
