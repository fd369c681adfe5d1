/* The contracts of the GEMM kernels. Part of kernel.h. */
#ifndef BRISK_KERNEL_GEMM_H
#define BRISK_KERNEL_GEMM_H

#include "kernel/types.h"

enum { CONJUGATE_A = 1, CONJUGATE_B = 2 };

INLINE unsigned swapped_conjugation(unsigned conjugate) {
    return (conjugate & CONJUGATE_A ? CONJUGATE_B : 0) | (conjugate & CONJUGATE_B ? CONJUGATE_A : 0);
}

/* What all blocks of C = alpha A B + beta C share. A is m x k and B is k x n, after any transposition:

       A(i, l) is at a + i * a_down + l * a_across
       B(l, j) is at b + l * b_down + j * b_across
       C(i, j) is at c + i * (one element) + j * c_across

   One step of A and one of B is a single element. With beta = 0, C is not read. */
typedef struct {
    ptrdiff_t k;
    ptrdiff_t a_down, a_across;
    ptrdiff_t b_down, b_across;
    ptrdiff_t c_across;
    scalar alpha, beta;
    unsigned conjugate; /* read for complex types only */
} gemm_terms;

/* Repeats a tile `count` times, moving each operand by its step: along a row of tiles, or through a batch. */
typedef struct {
    ptrdiff_t count;
    ptrdiff_t a_step, b_step, c_step;
} tile_run;

/* One register tile of m rows; its columns are fixed. A's columns must be contiguous. NULL runs it once. */
typedef void gemm_tile(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                       const tile_run *run);

/* Runs `tile` once on an A whose rows are contiguous, and k at most GEMM_TURNED_DEPTH. Spoils the terms. */
typedef void gemm_turned_tile(gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                              gemm_tile *tile);

/* An m x n block of C, with n at most GEMM_MAX_COLS. */
typedef void gemm_block(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m, ptrdiff_t n);

/* The ways to compute a block from operands as they lie. Each uses at most GEMM_STACK_BYTES of buffer. */
typedef enum {
    /* Vectors run down C. A's columns must be contiguous. */
    METHOD_TILES,
    /* The same, after transposing strips of A to the stack. A's rows must be contiguous. */
    METHOD_COPIED,
    /* Either of those, after copying pieces of B to the stack too. B's rows must be contiguous. */
    METHOD_RESPACED,
    /* Goes down each column of C in turn. m must fill a vector; k has at most GEMM_SHALLOW_REALS reals. */
    METHOD_SHALLOW,
    /* Vectors run along k, which must fill one. At most one operand is not contiguous along k; it is copied,
       and has at most GEMM_THIN rows (A) or columns (B). */
    METHOD_DOTS,
    /* Vectors run across C. B's rows must be contiguous. */
    METHOD_FLIPPED,
    /* The kernels of gemv, for a C of one row or one column. Real types only. */
    METHOD_VECTOR,
    /* METHOD_TILES for a tall block in main memory: goes down the columns, and prefetches. A's rows may be
       contiguous instead. */
    METHOD_STREAM,
    METHOD_COUNT
} gemm_method;

enum {
    GEMM_STACK_BYTES = 16384,   /* half of the smallest thread stack that we support */
    GEMM_BLOCK_BYTES = 16,      /* the unit in which registers are transposed */
    GEMV_SHORT_ROW = 8,         /* the longest contiguous rows that gemv turns in registers */
    GEMV_LONGEST_SUM = 4096,    /* terms at a time: more round worse, and fewer pass over y more often */
    GEMM_NEAR_BYTES = 32 << 10, /* the smallest L1 */
    GEMM_FAR_BYTES = 2048,      /* lines this far apart are separate streams to the processor */
    GEMM_SHALLOW_REALS = 4,
    GEMM_THIN = 16,
    GEMM_TURNED_DEPTH = 32,
    GEMM_MAX_COLS = 1 << 24,
};

enum { L1_WAYS = 8 };

/* How many lines that are `step` apart L1 can hold a piece of. The caches that we know have a set for each 64
   bytes of a page, and at least eight ways, so a step with a large power of two in it reaches few sets. Any
   other step sets no limit here. */
INLINE ptrdiff_t lines_that_stay(ptrdiff_t step) {
    enum { PAGE = 4096, SPREAD = 256 };
    return step % SPREAD ? PTRDIFF_MAX / PAGE : L1_WAYS * PAGE >> __builtin_ctzl((unsigned long)step | PAGE);
}

/* Copies `count` lines of `depth` elements into panels. Element l of line i is at
   from + i * line_step + l * depth_step. A panel holds a tile's worth of lines, with i running fastest:

       panel 0: | l = 0: i = 0 1 2 .. | l = 1: i = 0 1 2 .. | ..      panel 1: ..

   The last panel takes the room of a full one. `to` is aligned to a cache line. */
typedef void gemm_pack(char *to, const char *from, ptrdiff_t line_step, ptrdiff_t depth_step, ptrdiff_t count,
                       ptrdiff_t depth);

/* Computes the first panel_cols columns of C, and meanwhile does pack_a's work.
   A's columns must be contiguous. */
typedef void gemm_pack_and_multiply(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                                    char *to);

typedef struct {
    element_type type;
    int element_bytes;
    int parts;                  /* reals in an element */
    int lanes;                  /* elements in a vector */
    int panel_rows, panel_cols; /* the tile of the packed kernels */
    gemm_block *methods[METHOD_COUNT];
    /* The tile that is exactly m x n, or NULL. */
    gemm_tile *(*tile_for)(ptrdiff_t m, ptrdiff_t n);
    gemm_turned_tile *turned;
    /* C = beta C, for any n. Ignores A and B. */
    gemm_block *scale;
    gemm_pack *pack_a; /* lines are rows of A */
    gemm_pack *pack_b; /* lines are columns of B, whose rows must be contiguous */
    gemm_pack_and_multiply *pack_a_and_multiply;
    /* A is from pack_a. B is from pack_b, or lies in place with contiguous columns. */
    gemm_block *packed_ab, *packed_a;
} gemm_kernels;

#endif
