/* Depthwise convolution of the caller's NHWC image, for the common filter widths. It does too little with an
   input to repay a copy. A tile is a few neighbouring outputs: it loads each of their inputs once, and uses
   it for every tap of a filter's row that meets it. */
#include "kernel/generic/conv_kernels.h"

enum { MOST_SPAN = (CONV_MOST_COLS - 1) * SLIDE_MOST_STRIDE + SLIDE_MOST_TAPS };

/* Constants wherever a tile is inlined. */
typedef struct {
    int taps, stride, cols;
} slide_shape;

INLINE int span_of(slide_shape s) { return (s.cols - 1) * s.stride + s.taps; }

INLINE void add_row(slide_shape s, vec *sums, const char *weights, const char *const *inputs,
                    ptrdiff_t offset) {
    vec row[SLIDE_MOST_TAPS];
    UNROLL
    for (int t = 0; t < s.taps; t++)
        row[t] = in_register(vec_load(weights + t * VECTOR_BYTES));
    UNROLL
    for (int i = 0; i < span_of(s); i++) {
        const vec x = in_register(vec_load(inputs[i] + offset));
        UNROLL
        for (int j = 0; j < s.cols; j++)
            if (i >= j * s.stride && i < j * s.stride + s.taps)
                sums[j] = vec_fma(x, row[i - j * s.stride], sums[j]);
        keep_until_here(x);
    }
}

typedef const char *input_table[SLIDE_MOST_ROWS][MOST_SPAN];

/* `count` outputs through all channels. Their inputs are `shift` bytes after those in the table. */
INLINE void slide_tile(slide_shape s, const conv_row *r, input_table inputs, ptrdiff_t shift, char *first,
                       ptrdiff_t count) {
    const char *weights = r->weights, *const newest = inputs[r->rows - 1][s.taps - 1] + shift;
    for (ptrdiff_t offset = 0; offset < r->pixel_bytes; offset += VECTOR_BYTES) {
        vec sums[CONV_MOST_COLS];
        UNROLL
        for (int j = 0; j < s.cols; j++)
            sums[j] = vec_zero();
        if (r->prefetches) { /* a tile goes across the pixels, which the processor cannot foresee */
            const ptrdiff_t ahead = (r->pixel_bytes + offset) * s.cols;
            UNROLL
            for (ptrdiff_t line = 0; line < s.cols * VECTOR_BYTES; line += CACHE_LINE) {
                prefetch_to_l1(first + ahead + line);
                prefetch_to_l1(newest + (ahead + line) * s.stride);
            }
        }
        for (ptrdiff_t y = 0; y < r->rows; y++, weights += s.taps * VECTOR_BYTES)
            add_row(s, sums, weights, inputs[y], shift + offset);
        const vec bias = vec_load(r->bias + offset);
        char *out = first + offset;
        UNROLL
        for (int j = 0; j < s.cols; j++, out = (char *)opaque(out + r->pixel_bytes)) {
            if (j < count)
                vec_store(out, r->rectifies ? vec_rectify(sums[j] + bias) : sums[j] + bias);
        }
    }
}

/* Computes one tile from output `first` on, and with it those after it that see no padding either. Returns
   the next output. */
INLINE ptrdiff_t slide_tiles(slide_shape s, const conv_row *row, ptrdiff_t first) {
    const conv_row r = *row;
    input_table inputs;
    bool is_inner = true;
    for (ptrdiff_t y = 0; y < r.rows; y++) {
        for (ptrdiff_t i = 0, x = r.left + first * s.stride; i < span_of(s); i++, x++) {
            const bool exists = r.inputs[y] && (size_t)x < (size_t)r.cols;
            inputs[y][i] = exists ? r.inputs[y] + x * r.pixel_bytes : r.zeros;
            is_inner &= exists;
        }
    }
    ptrdiff_t shift = 0;
    do {
        slide_tile(s, &r, inputs, shift, r.out + first * r.pixel_bytes, r.count - first);
        first += s.cols;
        shift += s.cols * s.stride * r.pixel_bytes;
    } while (is_inner && first + s.cols <= r.count && r.left + first * s.stride + span_of(s) <= r.cols);
    return first;
}

/* Networks' images are mostly a multiple of 7 or of 8 wide. */
INLINE void slide(int taps, int stride, const conv_row *row) {
    for (ptrdiff_t first = 0, left; (left = row->count - first) > 0;)
        first = left <= 4                   ? slide_tiles((slide_shape){taps, stride, 4}, row, first)
                : left < 8 || left % 7 == 0 ? slide_tiles((slide_shape){taps, stride, 7}, row, first)
                                            : slide_tiles((slide_shape){taps, stride, 8}, row, first);
}

void KERNEL(conv_slide)(const conv_row *row) {
    if (row->taps == 3)
        row->stride == 1 ? slide(3, 1, row) : slide(3, 2, row);
    else
        row->stride == 1 ? slide(5, 1, row) : slide(5, 2, row);
}
