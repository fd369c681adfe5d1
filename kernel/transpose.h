/* The contracts of the transposition kernels. Part of kernel.h.

   All of them do an element's arithmetic in the same way, so every way to arrange a transposition gives the
   same bits. */
#ifndef BRISK_KERNEL_TRANSPOSE_H
#define BRISK_KERNEL_TRANSPOSE_H

#include "kernel/types.h"

/* Lines at base + offsets[i]. */
typedef struct {
    const char *base;
    const ptrdiff_t *offsets;
} line_list;

/* A transposition whose lines lie anywhere, so that one side of it can span several axes of a tensor. A cell
   is an element, or a run of them that stays together. Cell (r, c) moves

       from  from.base + from.offsets[r] + c * from_cell_step
       to    to.base   + to.offsets[c]   + r * to_cell_step

   As it goes, the kernel prefetches the same cells of next_from and next_to, unless their base is NULL. */
typedef struct {
    line_list from, to, next_from, next_to;
    ptrdiff_t rows, cols;
    ptrdiff_t cell_bytes, from_cell_step, to_cell_step;
    bool streams; /* only if streams_tiles, and the elements fill whole, aligned cache lines of `to` */
} listed_move;

/* to = alpha * from + beta * to, where `from` may be conjugated. A factor that is 1 or 0 is not applied. */
typedef struct {
    bool conjugates, scales;
    enum { BETA_ZERO, BETA_ONE, BETA_OTHER } adds;
    scalar alpha, beta;
} combination;

INLINE bool is_plain_copy(const combination *how) {
    return !how->conjugates && !how->scales && how->adds == BETA_ZERO;
}

/* What a kernel takes as its `change`: NULL to copy the bits. Such a kernel ignores beta. */
INLINE const combination *change_of(const combination *how) {
    return how->conjugates || how->scales ? how : NULL;
}

/* The changes for which a loop is compiled. Each includes the one before, and leaves it to the data whether a
   sign is flipped. */
typedef enum { CHANGE_NOTHING, CHANGE_SIGNS, CHANGE_SCALE } change_kind;

/* Takes `rows` contiguous lines of `cols` elements. A transposing mover writes `cols` lines of `rows`. */
typedef void matrix_mover(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step, ptrdiff_t rows,
                          ptrdiff_t cols, const combination *change);

/* Transposes `layers` matrices as a matrix_mover does, and changes no element. */
typedef struct {
    const char *from;
    char *to;
    ptrdiff_t from_step, to_step, rows, cols;
    ptrdiff_t from_layer_step, to_layer_step, layers;
} stack_move;

/* The elements of a column-major square that lie in these rows and columns, and not above its diagonal. The
   bounds are multiples of EXCHANGE_SIDE, or the square's size. */
typedef struct {
    char *matrix;
    ptrdiff_t step;
    ptrdiff_t first_row, end_row, first_col, end_col;
} square_part;

enum { EXCHANGE_SIDE = 16 };

/* `count` lines of `bytes`. Line i is at from + i * from_step, and goes to to + to_offsets[i]; or, without
   those offsets, to to + i * to_step. A line may be its own destination. The next_ fields are to prefetch,
   laid out in the same way; they may be NULL. */
typedef struct {
    const char *from, *next_from;
    char *to;
    const char *next_to;
    const ptrdiff_t *to_offsets, *next_to_offsets;
    ptrdiff_t from_step, to_step;
    ptrdiff_t count, bytes;
} line_copy;

/* Lines that follow one another on both sides become one. */
INLINE void join_lines(line_copy *lines) {
    const ptrdiff_t *offsets = lines->to_offsets;
    if (lines->from_step != lines->bytes || (!offsets && lines->to_step != lines->bytes))
        return;
    for (ptrdiff_t i = 1; offsets && i < lines->count; i++)
        if (offsets[i] != offsets[i - 1] + lines->bytes)
            return;
    lines->bytes *= lines->count;
    lines->count = 1;
}

/* Which bytes of each line a streaming copy writes. Parts of a longer line meet at cache-line boundaries, so
   that only its two ends need ordinary stores:

       |<-- bytes -->|<- spare ->|
       ...|#############|               |: a cache-line boundary of the destination */
typedef struct {
    bool skips_head; /* the bytes before the first boundary belong to the previous part */
    ptrdiff_t spare; /* `from` goes on for this many bytes, from which the last cache line is completed */
} stream_window;

typedef struct {
    /* By whether they transpose. One that does not may move lines within one array, if each lands on itself,
       on the memory just before it, or on lines that come earlier. Steps may be negative for that. */
    matrix_mover *move_matrix[2];
    matrix_mover *move_far_matrix; /* transposes, and prefetches one tile ahead: for operands beyond L2 */
    void (*move_stack)(const stack_move *move);
    /* Exchanges each element with its mirror image. */
    void (*exchange)(const square_part *part, const combination *change);
    /* Fastest when a cell is one element of this table's type, and the cell steps are too. */
    void (*move_listed)(const listed_move *move);
    void (*combine)(const line_copy *lines, const combination *how);
    /* Copies with streaming stores. `finish_streaming` must follow before another thread reads the result. */
    void (*stream)(const line_copy *lines, stream_window window);
    void (*finish_streaming)(void);
    bool streams_tiles; /* a vector is a whole cache line, so a tile can be streamed from its registers */
} transpose_kernels;

/* move_matrix has shuffles for a dense side that is this short. */
enum { SHORT_AXIS = 4 };

#endif
