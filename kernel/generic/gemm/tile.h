/* The register tile behind every product but the dot products: a few vectors of rows by a few columns.

   An instruction set's shapes.h gives:
     TILE_SUMS          the registers that hold sums; the rest hold a column of A and an element of B
     TILE_MAX_VECTORS   the tallest tile. Tall tiles load less for each multiply-add, but must be narrow
     TILE_MAX_COLS      the widest tile, counting a complex column twice
     PANEL_VECTORS      the height of the packed kernels' tile
     PANEL_SUMS         and its sums
     DOT_SUMS           the sums in a tile of dot products
     CONV_VECTORS       the height of convolution's tile, which also has PANEL_SUMS sums
     IS_VECTOR_ISA, IS_TIMED_LARGE   for kernel_table

   Rows that do not fill the last vector need no mask: that vector moves up to end on the last row, and
   computes some rows a second time, to the same bits.

       rows     0 1 2 3 4 5 6 7 8 9
       vectors  [  0  ] [  1  ]
                            [  2  ]

   Only a tile of less than one vector is partial. A complex column is two real ones, for the real and the
   imaginary part of B; they are combined, with any conjugation, after the loop over k. */
#ifndef BRISK_GEMM_TILE_H
#define BRISK_GEMM_TILE_H

#include "kernel/generic/gemm/kernels.h"
#include "kernel/simd/vector_ops.h"

/* Columns that share one running address of B. The others are an index register away. */
enum { GROUP_COLS = 4, MAX_GROUPS = (TILE_MAX_COLS + GROUP_COLS - 1) / GROUP_COLS };

/* Whether this vector width has tiles of that height. Height 0 is a partial vector. */
#define HAS_HEIGHT(vectors) ((vectors) <= (BRISK_VECTOR_BYTES == BRISK_WIDEST_BYTES ? TILE_MAX_VECTORS : 1))

/* A load that spans two cache lines is slow unless both are in L1 already. With vectors as long as a line,
   every load from a misaligned operand is such a one, and repays a prefetch this far ahead. */
#define SPLIT_AHEAD_BYTES ((ptrdiff_t)320)

INLINE bool splits_lines(const char *first, ptrdiff_t step) {
    return VECTOR_BYTES == CACHE_LINE && ((uintptr_t)first | (uintptr_t)step) % CACHE_LINE != 0;
}

/* The first three fields are constants wherever a tile is inlined. */
typedef struct {
    int vectors, cols;
    bool partial;
    ptrdiff_t last; /* the offset of the last vector in a column */
    vec_part part;
} tile_shape;

/* `vectors` = 0 asks for a partial vector. */
INLINE tile_shape tile_shape_of(int vectors, int cols, ptrdiff_t rows) {
    if (vectors == 0)
        return (tile_shape){1, cols, true, 0, vec_part_of(rows * PARTS)};
    return (tile_shape){vectors, cols, false, vectors == 1 ? 0 : rows * ELEMENT_BYTES - VECTOR_BYTES, 0};
}

INLINE tile_shape tile_column(tile_shape s) { return (tile_shape){s.vectors, 1, s.partial, s.last, s.part}; }

INLINE int sum_index(tile_shape s, int col, int part, int v) { return (col * PARTS + part) * s.vectors + v; }
INLINE ptrdiff_t vector_offset(tile_shape s, int v) { return v == s.vectors - 1 ? s.last : v * VECTOR_BYTES; }

INLINE vec tile_load(tile_shape s, const char *column, int v) {
    return s.partial ? vec_load_part(column, s.part) : vec_load(column + vector_offset(s, v));
}

INLINE void tile_clear(tile_shape s, vec *sums) {
    UNROLL
    for (int i = 0; i < s.cols * PARTS * s.vectors; i++)
        sums[i] = vec_zero();
}

/* A row of B, as a tile walks down it. */
typedef struct {
    const char *groups[MAX_GROUPS];
    ptrdiff_t across;
} tile_row;

INLINE void tile_row_start(tile_shape s, tile_row *row, const char *b, ptrdiff_t across) {
    row->across = across;
    UNROLL
    for (int g = 0; g * GROUP_COLS < s.cols; g++)
        row->groups[g] = b + across * g * GROUP_COLS;
}

INLINE void tile_row_advance(tile_shape s, tile_row *row, ptrdiff_t step) {
    UNROLL
    for (int g = 0; g * GROUP_COLS < s.cols; g++)
        row->groups[g] = opaque(row->groups[g] + step);
}

INLINE void tile_load_column(tile_shape s, vec *column, const char *a) {
    UNROLL
    for (int v = 0; v < s.vectors; v++)
        column[v] = in_register(tile_load(s, a, v));
}

/* Adds the product of a column of A and the element at `b` to column j of the sums. */
INLINE void tile_add_product(tile_shape s, vec *sums, const vec *column, int j, const char *b) {
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        real x = real_at(b + part * REAL_BYTES);
        UNROLL
        for (int v = 0; v < s.vectors; v++) {
            int i = sum_index(s, j, part, v);
            sums[i] = vec_fma_scalar(column[v], x, sums[i]);
        }
        if (s.vectors > 1) /* else the broadcast is part of the multiply-add */
            keep_until_here(vec_splat(x));
    }
}

INLINE void tile_release_column(tile_shape s, const vec *column) {
    UNROLL
    for (int v = 0; v < s.vectors; v++)
        keep_until_here(column[v]);
}

/* Adds the product of a column of A and a row of B. */
INLINE void tile_add_row(tile_shape s, vec *sums, const vec *column, const tile_row *row) {
    UNROLL
    for (int j = 0; j < s.cols; j++)
        tile_add_product(s, sums, column, j, row->groups[j / GROUP_COLS] + j % GROUP_COLS * row->across);
    tile_release_column(s, column);
}

INLINE void tile_step(tile_shape s, vec *sums, const char *a, const tile_row *row) {
    vec column[TILE_MAX_VECTORS];
    tile_load_column(s, column, a);
    tile_add_row(s, sums, column, row);
}

/* What turns a tile's sums into alpha times the product. */
typedef struct {
    vec by_im;       /* the signs of the sums with B's imaginary parts */
    vec real_factor; /* alpha if it is real, else 1. It also conjugates, since conj(A) B = conj(A conj(B)) */
    bool scales, rotates; /* the first if that factor is not 1, the second if alpha is not real */
    vec_factor alpha;
} tile_scaling;

INLINE tile_scaling tile_scaling_of(const gemm_terms *t) {
    const bool rotates = IS_COMPLEX && REALS_OF(t->alpha)[PARTS - 1] != 0,
               conjugates = IS_COMPLEX && (t->conjugate & CONJUGATE_A);
    const real factor = rotates ? 1 : REALS_OF(t->alpha)[0];
    const bool is_crossed = IS_COMPLEX && (t->conjugate == CONJUGATE_A || t->conjugate == CONJUGATE_B);
    return (tile_scaling){is_crossed ? vec_alternate(1, -1) : vec_alternate(-1, 1),
                          conjugates ? vec_alternate(factor, -factor) : vec_splat(factor),
                          conjugates || factor != 1, rotates, vec_factor_of(&t->alpha)};
}

/* A complex product replaces the first of (Ar Br, Ai Br) and (Ar Bi, Ai Bi). A real alpha stays real, or it
   would turn Inf to NaN. */
INLINE void tile_scale(tile_shape s, vec *sums, const tile_scaling *by) {
    const int count = s.cols * s.vectors;
    if (IS_COMPLEX) {
        UNROLL
        for (int i = 0; i < count; i++) {
            const int re = sum_index(s, i / s.vectors, 0, i % s.vectors);
            sums[re] = vec_fma(vec_swap_pairs(sums[re + s.vectors]), by->by_im, sums[re]);
        }
    }
    if (count == 1 || !LIKELY(!by->scales)) { /* one multiplication costs less than the test */
        UNROLL
        for (int i = 0; i < count; i++)
            sums[sum_index(s, i / s.vectors, 0, i % s.vectors)] *= by->real_factor;
    }
    if (!LIKELY(!by->rotates)) {
        UNROLL
        for (int i = 0; i < count; i++) {
            const int at = sum_index(s, i / s.vectors, 0, i % s.vectors);
            sums[at] = vec_scale(sums[at], by->alpha);
        }
    }
}

INLINE void tile_add_c(tile_shape s, vec *sums, const char *c, ptrdiff_t across, const scalar *beta) {
    vec_factor factor = beta ? vec_factor_of(beta) : (vec_factor){0};
    UNROLL
    for (int j = 0; j < s.cols; j++, c = opaque(c + across)) {
        UNROLL
        for (int v = 0; v < s.vectors; v++) {
            int i = sum_index(s, j, 0, v);
            sums[i] =
                beta ? vec_scale_add(tile_load(s, c, v), factor, sums[i]) : sums[i] + tile_load(s, c, v);
        }
    }
}

INLINE void tile_store(tile_shape s, const vec *sums, char *c, ptrdiff_t across) {
    UNROLL
    for (int j = 0; j < s.cols; j++, c = (char *)opaque(c + across)) {
        UNROLL
        for (int v = 0; v < s.vectors; v++) {
            if (s.partial)
                vec_store_part(c, s.part, sums[sum_index(s, j, 0, v)]);
            else
                vec_store(c + vector_offset(s, v), sums[sum_index(s, j, 0, v)]);
        }
    }
}

/* C = alpha * sums + beta * C. A column of C is loaded before any of it is stored, since vectors may overlap.
   So is the whole of a short tile, since a load that meets a recent partial store stalls. A complex factor of
   1 is skipped, or it would turn Inf to NaN. */
INLINE void tile_finish_by(const tile_scaling *scaling, tile_shape s, vec *sums, const gemm_terms *t,
                           char *c) {
    const ptrdiff_t across = t->c_across;
    tile_scale(s, sums, scaling);
    if (IS_COMPLEX && equals(&t->beta, 1)) {
        tile_add_c(s, sums, c, across, NULL);
    } else if (!IS_COMPLEX && s.vectors > 1 && !equals(&t->beta, 0)) {
        const scalar beta = scalar_of(REALS_OF(t->beta)[0]);
        UNROLL
        for (int j = 0; j < s.cols; j++, c = (char *)opaque(c + across)) {
            tile_add_c(tile_column(s), sums + sum_index(s, j, 0, 0), c, 0, &beta);
            tile_store(tile_column(s), sums + sum_index(s, j, 0, 0), c, 0);
        }
        return;
    } else if (!equals(&t->beta, 0)) {
        tile_add_c(s, sums, c, across, &t->beta);
    }
    tile_store(s, sums, c, across);
}

INLINE void tile_finish(tile_shape s, vec *sums, const gemm_terms *t, char *c) {
    const tile_scaling scaling = tile_scaling_of(t);
    tile_finish_by(&scaling, s, sums, t, c);
}

/* A tile with fewer columns does so little that the processor runs ahead to the next strip by itself. */
enum { PREFETCH_COLS = PANEL_COLS / 2 + 1 };

/* A whole tile. A nonzero `ahead` prefetches each column of A that many bytes further down. A narrow tile
   asks for that only to spare its split loads, which need L1. A wide one would overfill L1's queue. */
INLINE void tile_multiply(tile_shape s, const gemm_terms *t, const char *a, const char *b, char *c,
                          ptrdiff_t ahead) {
    const ptrdiff_t a_across = t->a_across, b_down = t->b_down;
    ptrdiff_t steps = t->k;
    vec sums[TILE_SUMS];
    tile_row row;
    tile_clear(s, sums);
    tile_row_start(s, &row, b, t->b_across);
    do {
        if (ahead)
            prefetch_run(s.cols < PREFETCH_COLS ? TO_L1 : TO_L2, a + ahead, s.vectors * VECTOR_BYTES);
        tile_step(s, sums, a, &row);
        a = opaque(a + a_across);
        tile_row_advance(s, &row, b_down);
    } while (--steps);
    tile_finish(s, sums, t, c);
}

#endif
