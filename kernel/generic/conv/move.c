/* Moves boxes of elements between the caller's layout and scratch memory. */
/* Built for: real types. */
#include "kernel/generic/conv/kernels.h"

/* One axis of a box. */
typedef struct {
    ptrdiff_t count, to, from;
} move_axis;

/* `line` is contiguous on both sides. A last vector that overlaps its neighbour needs no mask. */
static void copy_lines(char *to, const char *from, move_axis outer, move_axis inner, ptrdiff_t line) {
    const ptrdiff_t last = line * REAL_BYTES - VECTOR_BYTES;
    for (ptrdiff_t i = 0; i < outer.count; i++) {
        for (ptrdiff_t j = 0; j < inner.count; j++) {
            const char *source = from + i * outer.from + j * inner.from;
            char *target = to + i * outer.to + j * inner.to;
            if (last < 0) {
                vec_store_first(target, line, vec_load_first(source, line));
                continue;
            }
            for (ptrdiff_t at = 0; at < last; at += VECTOR_BYTES)
                vec_store(target + at, vec_load(source + at));
            vec_store(target + last, vec_load(source + last));
        }
    }
}

INLINE void turn_square(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step) {
    vec v[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++, from = opaque(from + from_step))
        v[i] = vec_load(from);
    vec_transpose(v);
    UNROLL
    for (int i = 0; i < LANES; i++, to = (char *)opaque(to + to_step))
        vec_store(to, v[i]);
}

/* Reads `reads` lines of `writes` elements, and writes the transposed lines. */
static void turn_part(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, ptrdiff_t reads,
                      ptrdiff_t writes) {
    vec v[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = i < reads ? vec_load_first(from + i * from_step, writes) : vec_zero();
    vec_transpose(v);
    UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < writes)
            vec_store_first(to + i * to_step, reads, v[i]);
}

/* `read` is contiguous in the source, and `write` in the target. The channels are the outer loop, so that few
   planes are in use at a time. */
static void turn(char *to, const char *from, move_axis rows, move_axis channels, move_axis cols) {
    const bool reads_cols = cols.from == REAL_BYTES && channels.to == REAL_BYTES;
    const move_axis read = reads_cols ? cols : channels, write = reads_cols ? channels : cols;
    const ptrdiff_t reads = smaller(write.count, LANES), writes = smaller(read.count, LANES);
    for (ptrdiff_t c = 0; c < channels.count; c += LANES) {
        const ptrdiff_t channel = larger(0, smaller(c, channels.count - LANES));
        for (ptrdiff_t row = 0; row < rows.count; row++) {
            for (ptrdiff_t x = 0; x < cols.count; x += LANES) {
                const ptrdiff_t col = larger(0, smaller(x, cols.count - LANES));
                const char *source = from + channel * channels.from + row * rows.from + col * cols.from;
                char *target = to + channel * channels.to + row * rows.to + col * cols.to;
                if (reads == LANES && writes == LANES)
                    turn_square(target, read.to, source, write.from);
                else
                    turn_part(target, read.to, source, write.from, reads, writes);
            }
        }
    }
}

static void copy_singly(char *to, const char *from, move_axis outer, move_axis middle, move_axis inner) {
    for (ptrdiff_t i = 0; i < outer.count; i++) {
        for (ptrdiff_t j = 0; j < middle.count; j++) {
            const char *source = from + i * outer.from + j * middle.from;
            char *target = to + i * outer.to + j * middle.to;
            for (ptrdiff_t k = 0; k < inner.count; k++, source += inner.from, target += inner.to)
                memcpy(target, source, REAL_BYTES);
        }
    }
}

INLINE bool is_contiguous(move_axis a) { return a.to == REAL_BYTES && a.from == REAL_BYTES; }

/* Takes `outer` into `inner` if it goes on where that ends, on both sides. */
INLINE void fuse(move_axis *outer, move_axis *inner) {
    if (outer->to == inner->count * inner->to && outer->from == inner->count * inner->from) {
        inner->count *= outer->count;
        outer->count = 1;
    }
}

void KERNEL(conv_move)(char *to, box_steps to_steps, const char *from, box_steps from_steps,
                       box_sizes sizes) {
    move_axis channels = {sizes.channels, to_steps.channel, from_steps.channel},
              rows = {sizes.rows, to_steps.row, from_steps.row},
              cols = {sizes.cols, to_steps.col, from_steps.col};
    fuse(&rows, &cols);
    if (is_contiguous(cols) && (cols.count > 1 || !is_contiguous(channels))) {
        copy_lines(to, from, channels, rows, cols.count);
    } else if (is_contiguous(channels)) {
        fuse(&cols, &channels);
        copy_lines(to, from, rows, cols, channels.count);
    } else if (channels.count > 1 && ((cols.from == REAL_BYTES && channels.to == REAL_BYTES) ||
                                      (cols.to == REAL_BYTES && channels.from == REAL_BYTES))) {
        turn(to, from, rows, channels, cols);
    } else {
        copy_singly(to, from, channels, rows, cols);
    }
}

void KERNEL(conv_clear)(char *to, box_steps steps, box_sizes sizes) {
    const bool by_channels = steps.channel == REAL_BYTES;
    const ptrdiff_t line = by_channels ? sizes.channels : sizes.cols,
                    lines = by_channels ? sizes.cols : sizes.channels,
                    step = by_channels ? steps.col : steps.channel, rest = line % LANES;
    for (ptrdiff_t i = 0; i < lines && line > 0; i++) {
        for (ptrdiff_t row = 0; row < sizes.rows; row++) {
            char *target = to + i * step + row * steps.row;
            for (ptrdiff_t left = line; left >= LANES; left -= LANES, target += VECTOR_BYTES)
                vec_store(target, vec_zero());
            if (rest > 0)
                vec_store_first(target, rest, vec_zero());
        }
    }
}
