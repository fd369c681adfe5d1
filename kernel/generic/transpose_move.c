/* Moves a matrix by the widest vectors that fit, or by shuffles for a short axis. */
#include "kernel/generic/transpose_change.h"
#include "kernel/generic/transpose_crowding.h"

/* From this many lines on, it pays to look for a better way than one after the other. */
enum { MANY_LINES = 16 };

INLINE void copy_in_order(MOVER_PARAMETERS) { WIDEST(transpose_copy, cols * ELEMENT_BYTES)(MOVER_ARGUMENTS); }

INLINE ptrdiff_t magnitude(ptrdiff_t x) { return larger(x, -x); }

/* Within one array, a group of lines keeps its order if it might land on itself. */
static NOINLINE void copy_crowded(MOVER_PARAMETERS) {
    const ptrdiff_t reach = SCRAMBLED_LINES * larger(magnitude(from_step), magnitude(to_step)),
                    drift = to_step - from_step;
    const ptrdiff_t gap = (ptrdiff_t)((uintptr_t)to - (uintptr_t)from);
    const bool stays = gap == 0 && drift == 0;
    for (ptrdiff_t first = 0, end; first < rows; first = end) {
        for (end = first; end + SCRAMBLED_LINES <= rows && (stays || magnitude(gap + end * drift) >= reach);)
            end += SCRAMBLED_LINES;
        const char *lines = from + first * from_step;
        if (end > first) {
            KERNEL(transpose_copy_scrambled)
            (lines, from_step, to + first * to_step, to_step, end - first, cols, change);
        } else {
            end = smaller(first + SCRAMBLED_LINES, rows);
            KERNEL(transpose_copy_16)
            (lines, from_step, to + first * to_step, to_step, end - first, cols, change);
        }
    }
}

static NOINLINE void copy_many_lines(MOVER_PARAMETERS) {
    const bool is_strip = BLOCK_ELEMENTS > 1 && cols == 1;
    if (repay_scrambling(rows, cols * ELEMENT_BYTES, from_step) ||
        repay_scrambling(rows, cols * ELEMENT_BYTES, to_step))
        copy_crowded(MOVER_ARGUMENTS);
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
        UNROLL
        for (int i = 0; i < count; i++)
            vec_store(to + (interleaves ? at * count + i * VECTOR_BYTES : i * step + at),
                      shuffle_channels(count, interleaves, inputs, i));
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

INLINE bool are_channels(ptrdiff_t count, ptrdiff_t step, ptrdiff_t length) {
    return length >= LANES && count <= SHORT_AXIS && count < LANES && step == count * ELEMENT_BYTES;
}

/* A vector as wide as a cache line crosses one every time, unless all lines are aligned. */
INLINE bool are_aligned(const char *from, ptrdiff_t from_step, const char *to, ptrdiff_t to_step) {
    return ((uintptr_t)from | (uintptr_t)from_step | (uintptr_t)to | (uintptr_t)to_step) % CACHE_LINE == 0;
}

/* The last group of lines moves back to fit. */
static NOINLINE void move_crowded(MOVER_PARAMETERS) {
    const ptrdiff_t length = larger(rows, cols), whole = length & -SCRAMBLED_LINES,
                    last = length - SCRAMBLED_LINES;
    const bool is_tall = rows > cols;
    KERNEL(transpose_move_scrambled)
    (from, from_step, to, to_step, is_tall ? whole : rows, is_tall ? cols : whole, change);
    if (whole < length && is_tall)
        KERNEL(transpose_move_scrambled)
    (from + last * from_step, from_step, to + last * ELEMENT_BYTES, to_step, SCRAMBLED_LINES, cols, change);
    else if (whole < length) KERNEL(transpose_move_scrambled)(
        from + last * ELEMENT_BYTES, from_step, to + last * to_step, to_step, rows, SCRAMBLED_LINES, change);
}

static NOINLINE void move_thin(MOVER_PARAMETERS) {
    if (rows == 1)
        copy_lines(from, ELEMENT_BYTES, to, to_step, cols, 1, change);
    else if (cols == 1)
        copy_lines(from, from_step, to, ELEMENT_BYTES, rows, 1, change);
    else if (are_channels(cols, from_step, rows) || are_channels(rows, to_step, cols))
        move_by_shuffles(MOVER_ARGUMENTS);
    else if (smaller(rows, cols) < SHORT_AXIS &&
             repay_scrambling(larger(rows, cols), 0, rows > cols ? from_step : to_step))
        move_crowded(MOVER_ARGUMENTS);
    else if (smaller(rows, cols) < BLOCK_ELEMENTS)
        KERNEL(transpose_thin)(MOVER_ARGUMENTS);
    else
        WIDEST(transpose_tiles, smaller(larger(rows, cols) * ELEMENT_BYTES, 2 * BLOCK_BYTES))
    (MOVER_ARGUMENTS);
}

void KERNEL(transpose_move)(MOVER_PARAMETERS) {
    const ptrdiff_t thin = smaller(rows, cols);
    if (thin < SHORT_AXIS || (thin == SHORT_AXIS && thin < LANES))
        move_thin(MOVER_ARGUMENTS);
    else if (thin * ELEMENT_BYTES >= CACHE_LINE && are_aligned(from, from_step, to, to_step))
        WIDEST(transpose_tiles, CACHE_LINE)(MOVER_ARGUMENTS);
    else
        WIDEST(transpose_tiles, smaller(larger(rows, cols) * ELEMENT_BYTES, 2 * BLOCK_BYTES))
    (MOVER_ARGUMENTS);
}

void KERNEL(transpose_exchange)(const square_part *part, const combination *change) {
    exchanger_for(part->end_row - part->first_row)(part, change, part->first_row);
}
