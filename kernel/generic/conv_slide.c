/* Convolution of the caller's NHWC image, depthwise or in small groups, for the common filter widths. It does
   too little with an input to repay a copy. A tile is a few neighbouring outputs: it loads each of their
   inputs once, and uses it for every tap of a filter's row that meets it. */
#include "kernel/generic/conv_kernels.h"

enum { MOST_SPAN = (CONV_MOST_COLS - 1) * SLIDE_MOST_STRIDE + SLIDE_MOST_TAPS };

/* Constants wherever a tile is inlined. */
typedef struct {
    int taps, stride, cols;
    bool mixes; /* the channels of a group */
} slide_shape;

INLINE int span_of(slide_shape s) { return (s.cols - 1) * s.stride + s.taps; }

INLINE void add_row(slide_shape s, vec *sums, const char *weights, const char *const *inputs,
                    ptrdiff_t offset, ptrdiff_t turn) {
    const vec_words partners = word_numbers() ^ (int32_t)(turn * REAL_BYTES / 4);
    vec row[SLIDE_MOST_TAPS];
    UNROLL
    for (int t = 0; t < s.taps; t++)
        row[t] = in_register(vec_load(weights + t * VECTOR_BYTES));
    UNROLL
    for (int i = 0; i < span_of(s); i++) {
        const vec own = vec_load(inputs[i] + offset),
                  x = in_register(s.mixes ? vec_permute(own, partners) : own);
        UNROLL
        for (int j = 0; j < s.cols; j++)
            if (i >= j * s.stride && i < j * s.stride + s.taps)
                sums[j] = vec_fma(x, row[i - j * s.stride], sums[j]);
        keep_until_here(x);
    }
}

typedef const char *input_table[SLIDE_MOST_ROWS][MOST_SPAN];

/* The outputs from `first` on, through all channels. Their inputs are `shift` bytes after those in the table.
 */
INLINE void slide_tile(slide_shape s, const conv_row *r, input_table inputs, ptrdiff_t shift,
                       ptrdiff_t first) {
    const char *vector = r->weights;
    for (ptrdiff_t done = 0; done < r->pixel_bytes; done += VECTOR_BYTES, vector += r->weights_step) {
        const ptrdiff_t offset = smaller(done, r->pixel_bytes - VECTOR_BYTES);
        const char *weights = vector;
        vec sums[CONV_MOST_COLS];
        UNROLL
        for (int j = 0; j < s.cols; j++)
            sums[j] = vec_zero();
        if (r->in_ahead) { /* a tile goes across the pixels, which the processor cannot foresee */
            const ptrdiff_t ahead = first * r->pixel_bytes + offset * s.cols;
            UNROLL
            for (ptrdiff_t line = 0; line < s.cols * VECTOR_BYTES; line += CACHE_LINE) {
                prefetch_to_l1(r->out_ahead + ahead + line);
                prefetch_to_l1(r->in_ahead + (ahead + line) * s.stride);
            }
        }
        for (ptrdiff_t y = 0; y < r->rows; y++)
            for (ptrdiff_t turn = 0; turn < (s.mixes ? r->turns : 1);
                 turn++, weights += s.taps * VECTOR_BYTES)
                add_row(s, sums, weights, inputs[y], opaque_offset(shift + offset), turn);
        const vec bias = vec_load(r->bias + offset);
        char *out = r->out + first * r->col_step + offset;
        UNROLL
        for (int j = 0; j < s.cols; j++, out = (char *)opaque(out + r->col_step)) {
            if (j < r->count - first)
                vec_store(out, r->rectifies ? vec_rectify(sums[j] + bias) : sums[j] + bias);
        }
    }
}

/* Computes one tile from output `first` on, and with it those after it that see no padding either. Returns
   the next output. */
INLINE ptrdiff_t slide_tiles(slide_shape s, const conv_row *row, ptrdiff_t first) {
    const conv_row r = *row;
    const ptrdiff_t left = r.left + first * s.stride;
    input_table inputs;
    for (ptrdiff_t y = 0; y < r.rows; y++)
        for (ptrdiff_t i = 0, x = left; i < span_of(s); i++, x++)
            inputs[y][i] = (size_t)x < (size_t)r.cols ? r.in + y * r.row_step + x * r.col_step : r.zeros;
    ptrdiff_t shift = 0;
    do {
        slide_tile(s, &r, inputs, shift, first);
        first += s.cols;
        shift += s.cols * s.stride * r.col_step;
    } while (left >= 0 && first + s.cols <= r.count && r.left + first * s.stride + span_of(s) <= r.cols);
    return first;
}

/* Networks' images are mostly a multiple of 7 or of 8 wide. */
INLINE void slide(int taps, int stride, bool mixes, const conv_row *row) {
    for (ptrdiff_t first = 0, left; (left = row->count - first) > 0;)
        first = left <= 4                   ? slide_tiles((slide_shape){taps, stride, 4, mixes}, row, first)
                : left < 8 || left % 7 == 0 ? slide_tiles((slide_shape){taps, stride, 7, mixes}, row, first)
                                            : slide_tiles((slide_shape){taps, stride, 8, mixes}, row, first);
}

#define DEFINE_SLIDE(name, taps, mixes)                                                                      \
    static NOINLINE void name(const conv_row *row) {                                                         \
        row->stride == 1 ? slide(taps, 1, mixes, row) : slide(taps, 2, mixes, row);                          \
    }
DEFINE_SLIDE(slide_groups, SLIDE_MIXED_TAPS, true)
DEFINE_SLIDE(slide_3, 3, false)
DEFINE_SLIDE(slide_5, 5, false)
DEFINE_SLIDE(slide_7, 7, false)

void KERNEL(conv_slide)(const conv_row *row) {
    (row->turns > 1 ? slide_groups : row->taps == 3 ? slide_3 : row->taps == 5 ? slide_5 : slide_7)(row);
}
