/* Moves a matrix by the widest vectors that fit, or by shuffles for a short axis. */
#include "kernel/generic/crowding.h"
#include "kernel/generic/transpose/square.h"

/* From this many lines on, it pays to look for a better way than one after the other. */
enum { MANY_LINES = 9 };
/* Up to here, a matrix is taken to be in L1 with its copy. */
enum { NEAR_BYTES = 24 << 10 };
/* With fewer lines than this on one side, the hardware follows them all, and prefetches only cost time. */
enum { FAR_LINES = 4 * BAND };

INLINE void copy_in_order(MOVER_PARAMETERS) {
    /* The C library may have wider vectors, or instructions that skip reading the destination. */
    enum { LIBRARY_LINE_BYTES = 2048 };
    const ptrdiff_t bytes = cols * ELEMENT_BYTES;
    if (VECTOR_BYTES == CACHE_LINE || change || bytes < LIBRARY_LINE_BYTES) {
        WIDEST(transpose_copy, bytes)(MOVER_ARGUMENTS);
        return;
    }
    for (; rows > 0; rows--, from += from_step, to += to_step)
        memmove(to, from, (size_t)bytes);
}

static NOINLINE void copy_by_turns(MOVER_PARAMETERS) {
    const ptrdiff_t step = lines_per_turn(to_step);
    for (; rows > 0; rows -= step, from += step * from_step, to += step * to_step) {
        WIDEST(transpose_copy, cols * ELEMENT_BYTES)
        (from, from_step, to, to_step, smaller(step, rows), cols, change);
        hold_back();
    }
}

static NOINLINE void copy_many_lines(MOVER_PARAMETERS) {
    const bool is_strip = BLOCK_ELEMENTS > 1 && cols == 1;
    if (outruns_its_stores(rows, to_step, cols * ELEMENT_BYTES))
        copy_by_turns(MOVER_ARGUMENTS);
    else if (is_strip && to_step == ELEMENT_BYTES)
        KERNEL(transpose_thin)(MOVER_ARGUMENTS);
    else if (is_strip && from_step == ELEMENT_BYTES)
        KERNEL(transpose_thin)(from, 0, to, to_step, 1, rows, change);
    else
        copy_in_order(MOVER_ARGUMENTS);
}

INLINE void copy_lines(MOVER_PARAMETERS) {
    if (rows == 1 || ((from_step ^ cols * ELEMENT_BYTES) | (to_step ^ from_step)) == 0)
        copy_in_order(from, 0, to, 0, 1, rows * cols, change);
    else if (rows >= MANY_LINES)
        copy_many_lines(MOVER_ARGUMENTS);
    else
        copy_in_order(MOVER_ARGUMENTS);
}

void KERNEL(transpose_copy)(MOVER_PARAMETERS) { copy_lines(MOVER_ARGUMENTS); }

/* Between `count` vectors of interleaved channels and one vector of each channel. Every output takes one
   permutation of every input, and keeps the lanes that come from there:

       x0 y0 z0 x1 | y1 z1 x2 y2 | z2 x3 y3 z3    <->    x0 x1 x2 x3 | y0 y1 y2 y3 | z0 z1 z2 z3 */
INLINE vec shuffle_channels(int count, bool interleaves, const vec *inputs, int output) {
    vec_words index, source;
    UNROLL
    for (int word = 0; word < VECTOR_WORDS; word++) {
        const int lane = word / ELEMENT_WORDS,
                  mixed = interleaves ? output * LANES + lane : lane * count + output;
        index[word] = (interleaves ? mixed / count : mixed % LANES) * ELEMENT_WORDS + word % ELEMENT_WORDS;
        source[word] = interleaves ? mixed % count : mixed / LANES;
    }
    vec_words result = (vec_words)vec_permute(inputs[0], index);
    UNROLL
    for (int i = 1; i < count; i++)
        result = (result & (source != i)) | ((vec_words)vec_permute(inputs[i], index) & (source == i));
    return (vec)result;
}

/* As many channels as a block has elements take fewer shuffles: those of a block's transposition, and one
   that puts each channel's lanes in order. */
INLINE void turn_channels(bool interleaves, vec *v) {
    const int runs = interleaves ? BLOCK_ELEMENTS : BLOCKS;
    vec_words index;
    UNROLL
    for (int word = 0; word < VECTOR_WORDS; word++) {
        const int lane = word / ELEMENT_WORDS;
        index[word] = (lane % runs * (LANES / runs) + lane / runs) * ELEMENT_WORDS + word % ELEMENT_WORDS;
    }
    if (!interleaves)
        vec_transpose_blocks(v, BLOCK_ELEMENTS);
    UNROLL
    for (int i = 0; i < BLOCK_ELEMENTS; i++)
        v[i] = vec_permute(v[i], index);
    if (interleaves)
        vec_transpose_blocks(v, BLOCK_ELEMENTS);
}

/* `length` is the long side, and `step` lies between its separate channels. */
INLINE void move_channels(const vec_change *change, int count, bool interleaves, const char *from, char *to,
                          ptrdiff_t step, ptrdiff_t length) {
    for (ptrdiff_t next = 0; next < length; next += LANES) {
        const ptrdiff_t at = smaller(next, length - LANES) * ELEMENT_BYTES;
        vec inputs[SHORT_AXIS];
        UNROLL
        for (int i = 0; i < count; i++)
            inputs[i] = changed(
                change,
                in_register(vec_load(from + (interleaves ? i * step + at : at * count + i * VECTOR_BYTES))));
        if (count == BLOCK_ELEMENTS)
            turn_channels(interleaves, inputs);
        UNROLL
        for (int i = 0; i < count; i++)
            vec_store(to + (interleaves ? at * count + i * VECTOR_BYTES : i * step + at),
                      count == BLOCK_ELEMENTS ? inputs[i] : shuffle_channels(count, interleaves, inputs, i));
    }
}

/* The short side is dense, and the long one fills a vector. */
static NOINLINE void move_by_shuffles(MOVER_PARAMETERS) {
    UNROLL
    for (int count = 2; count <= SHORT_AXIS; count++) {
        if (count < LANES && cols == count)
            WITH_CHANGE(change, move_channels, count, false, from, to, to_step, rows);
        else if (count < LANES && rows == count)
            WITH_CHANGE(change, move_channels, count, true, from, to, from_step, cols);
    }
}

/* Within L1, four floats take fewer shuffles as a tile. */
INLINE bool are_channels(ptrdiff_t count, ptrdiff_t step, ptrdiff_t length) {
    return length >= LANES && count <= SHORT_AXIS && count < LANES && step == count * ELEMENT_BYTES &&
           (count < SHORT_AXIS || ELEMENT_BYTES > 4 || length * step > NEAR_BYTES);
}

INLINE bool are_aligned(const char *lines, ptrdiff_t step) {
    return ((uintptr_t)lines | (uintptr_t)step) % CACHE_LINE == 0;
}

/* Out of alignment, a vector as wide as a cache line crosses one every time. Wide elements need few shuffles,
   and can afford that on one side, unless its lines are crowded. */
INLINE bool suits_whole_lines(const char *from, ptrdiff_t from_step, const char *to, ptrdiff_t to_step,
                              ptrdiff_t rows, ptrdiff_t cols) {
    if (are_aligned(from, from_step))
        return are_aligned(to, to_step) || (ELEMENT_BYTES > 4 && !are_crowded(cols, to_step));
    return ELEMENT_BYTES > 4 && are_aligned(to, to_step) && !are_crowded(rows, from_step);
}

INLINE void move_by_two_blocks(MOVER_PARAMETERS) {
    matrix_mover *const tiles =
        WIDEST_SHARED(transpose_tiles, smaller(larger(rows, cols) * ELEMENT_BYTES, 2 * BLOCK_BYTES));
    tiles(MOVER_ARGUMENTS);
}

static NOINLINE void move_thin(MOVER_PARAMETERS) {
    if (rows == 1)
        copy_lines(from, ELEMENT_BYTES, to, to_step, cols, 1, change);
    else if (cols == 1)
        copy_lines(from, from_step, to, ELEMENT_BYTES, rows, 1, change);
    else if (are_channels(cols, from_step, rows) || are_channels(rows, to_step, cols))
        move_by_shuffles(MOVER_ARGUMENTS);
    else if (smaller(rows, cols) < BLOCK_ELEMENTS)
        KERNEL(transpose_thin)(MOVER_ARGUMENTS);
    else
        move_by_two_blocks(MOVER_ARGUMENTS);
}

static NOINLINE void move_any(MOVER_PARAMETERS) {
    const ptrdiff_t thin = smaller(rows, cols);
    const bool is_near = rows * cols * ELEMENT_BYTES <= NEAR_BYTES;
    /* transpose_small's loop over a few rows would take longer to start than to run. */
    const bool suits_small = is_near && (rows >= 2 * SHORT_AXIS - 1 || cols < 2 * SHORT_AXIS);
    if (thin < SHORT_AXIS || (thin == SHORT_AXIS && thin < LANES && !suits_small))
        move_thin(MOVER_ARGUMENTS);
    else if (!is_near && thin >= FAR_LINES && !are_crowded(rows, from_step) && !are_crowded(cols, to_step))
        KERNEL(transpose_far)(MOVER_ARGUMENTS);
    else if (VECTOR_BYTES == CACHE_LINE && thin >= BAND &&
             suits_whole_lines(from, from_step, to, to_step, rows, cols))
        WIDEST_SHARED(transpose_tiles, CACHE_LINE)(MOVER_ARGUMENTS);
    else if (suits_small && !are_crowded(rows, from_step))
        WIDEST_SHARED(transpose_small, 2 * BLOCK_BYTES)(MOVER_ARGUMENTS);
    else
        move_by_two_blocks(MOVER_ARGUMENTS);
}

void KERNEL(transpose_move)(MOVER_PARAMETERS) {
    /* For the tiniest, choosing would take much of the time. */
    if ((rows | cols) < BAND && smaller(rows, cols) >= SHORT_AXIS)
        WIDEST_SHARED(transpose_small, 2 * BLOCK_BYTES)(MOVER_ARGUMENTS);
    else
        move_any(MOVER_ARGUMENTS);
}

void KERNEL(transpose_exchange)(const square_part *part, const combination *change) {
    exchanger_for(part->end_row - part->first_row)(part, change, part->first_row);
}
