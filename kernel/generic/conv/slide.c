/* Convolution of the caller's NHWC image, depthwise or in small groups, for the common filter widths. It does
   too little with an input to repay a copy. A tile is a few neighbouring outputs: it loads each of their
   inputs once, and uses it for every tap of a filter's row that meets it. */
/* Built for: real types. */
#include "kernel/generic/conv/kernels.h"

enum { MOST_SPAN = (CONV_MOST_COLS - 1) * SLIDE_MOST_STRIDE + SLIDE_MOST_TAPS };

/* Constants wherever a tile is inlined. */
typedef struct {
    int taps, stride, cols;
    bool mixes; /* the channels of a group */
    int rows;   /* of outputs */
} slide_shape;

INLINE int span_of(slide_shape s) { return (s.cols - 1) * s.stride + s.taps; }

/* Adds a row of the input to `rows` rows of sums. */
INLINE void add_row(slide_shape s, int rows, vec sums[][CONV_MOST_COLS], const char *weights,
                    const char *const *inputs, ptrdiff_t offset, ptrdiff_t turn) {
    const vec_words partners = word_numbers() ^ (int32_t)(turn * REAL_BYTES / 4);
    vec filter[2][SLIDE_MOST_TAPS];
    UNROLL
    for (int t = 0; t < rows * s.taps; t++)
        filter[t / s.taps][t % s.taps] =
            in_register(vec_load(weights + (t % s.taps - t / s.taps * s.taps) * VECTOR_BYTES));
    UNROLL
    for (int i = 0; i < span_of(s); i++) {
        const vec own = vec_load(inputs[i] + offset),
                  x = in_register(s.mixes ? vec_permute(own, partners) : own);
        UNROLL
        for (int n = 0; n < rows * s.cols; n++) {
            const int y = n / s.cols, j = n % s.cols, tap = i - j * s.stride;
            if (tap >= 0 && tap < s.taps)
                sums[y][j] = vec_fma(x, filter[y][tap], sums[y][j]);
        }
        keep_until_here(x);
    }
}

typedef const char *input_table[SLIDE_MOST_ROWS + 1][MOST_SPAN];

INLINE void add_rows(slide_shape s, vec sums[][CONV_MOST_COLS], const conv_row *r, const char *weights,
                     input_table inputs, ptrdiff_t offset) {
    const ptrdiff_t step = s.taps * VECTOR_BYTES;
    ptrdiff_t y = 0;
    for (; y < (s.rows == 1 ? r->rows : r->lower_first); y++)
        for (ptrdiff_t turn = 0; turn < (s.mixes ? r->turns : 1); turn++, weights += step)
            add_row(s, 1, sums, weights, inputs[y], opaque_offset(offset), turn);
    for (; s.rows == 2 && y < r->upper_rows; y++, weights += step)
        add_row(s, 2, sums, weights, inputs[y], opaque_offset(offset), 0);
    if (s.rows == 2 && y < r->rows)
        add_row(s, 1, sums + 1, weights - step, inputs[y], opaque_offset(offset), 0);
}

INLINE void store_row(slide_shape s, vec *sums, const conv_row *r, char *row, ptrdiff_t first,
                      ptrdiff_t offset) {
    const vec bias = vec_load(r->bias + offset);
    char *out = row + first * r->col_step + offset;
    UNROLL
    for (int j = 0; j < s.cols; j++)
        sums[j] += bias;
    if (r->rectifies) {
        UNROLL
        for (int j = 0; j < s.cols; j++)
            sums[j] = vec_rectify(sums[j]);
    }
    UNROLL
    for (int j = 0; j < s.cols; j++, out = (char *)opaque(out + r->col_step))
        if (LIKELY(j < r->count - first))
            vec_store(out, sums[j]);
}

/* The outputs from `first` on, through all channels. Their inputs are `shift` bytes after those in the table.
 */
INLINE void slide_tile(slide_shape s, const conv_row *r, input_table inputs, ptrdiff_t shift,
                       ptrdiff_t first) {
    const char *weights = r->weights;
    for (ptrdiff_t done = 0; done < r->pixel_bytes; done += VECTOR_BYTES, weights += r->weights_step) {
        const ptrdiff_t offset = smaller(done, r->pixel_bytes - VECTOR_BYTES);
        vec sums[2][CONV_MOST_COLS];
        UNROLL
        for (int n = 0; n < s.rows * s.cols; n++)
            sums[n / s.cols][n % s.cols] = vec_zero();
        if (r->in_ahead) { /* a tile goes across the pixels, which the processor cannot foresee */
            const ptrdiff_t ahead = first * r->pixel_bytes + offset * s.cols;
            for (int y = 0; y < s.rows; y++) {
                prefetch_lines(r->out_ahead + (y ? r->lower_out - r->out : 0) + ahead, s.cols * VECTOR_BYTES);
                prefetch_lines(r->in_ahead - y * r->row_step + ahead * s.stride,
                               s.cols * s.stride * VECTOR_BYTES);
            }
        }
        add_rows(s, sums, r, weights, inputs, shift + offset);
        UNROLL
        for (int y = 0; y < s.rows; y++)
            store_row(s, sums[y], r, y ? r->lower_out : r->out, first, offset);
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

/* Networks' images are mostly a multiple of 7 or of 8 wide. Tiles for those would be a large part of the
 * portable code. */
INLINE void slide(int taps, int stride, bool mixes, int rows, const conv_row *row) {
    for (ptrdiff_t first = 0, left; (left = row->count - first) > 0;)
        first = left <= 4 || !IS_VECTOR_ISA
                    ? slide_tiles((slide_shape){taps, stride, 4, mixes, rows}, row, first)
                : left < 8 || left % 7 == 0
                    ? slide_tiles((slide_shape){taps, stride, 7, mixes, rows}, row, first)
                    : slide_tiles((slide_shape){taps, stride, 8, mixes, rows}, row, first);
}

#define DEFINE_SLIDE(name, taps, mixes)                                                                      \
    static NOINLINE void name(const conv_row *row) {                                                         \
        row->stride == 1 ? slide(taps, 1, mixes, 1, row) : slide(taps, 2, mixes, 1, row);                    \
    }
DEFINE_SLIDE(slide_groups, SLIDE_MIXED_TAPS, true)
DEFINE_SLIDE(slide_3, 3, false)
DEFINE_SLIDE(slide_5, 5, false)
DEFINE_SLIDE(slide_7, 7, false)

static NOINLINE void slide_pair(const conv_row *row) { slide(SLIDE_PAIRED_TAPS, 1, false, 2, row); }

void KERNEL(conv_slide)(const conv_row *row) {
    if (DOUBLES_TILES && row->lower_out)
        slide_pair(row);
    else
        (row->turns > 1 ? slide_groups : row->taps == 3 ? slide_3 : row->taps == 5 ? slide_5 : slide_7)(row);
}
