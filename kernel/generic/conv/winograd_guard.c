/* Finds the tiles that Winograd's algorithm would spoil, from the largest magnitudes of their windows.

   Magnitudes are compared by their bits, so a NaN is above infinity. The two halves of a double are compared
   apart, which can move a maximum or a minimum by a millionth. A maximum is 0 only for zeros. */
/* Built for: real types. */
#include "kernel/generic/conv/kernels.h"

/* The planes that are read side by side. More would load the peaks less often, but planes often fall into the
   same sets of L1. */
enum { PLANES = 4 };

INLINE vec load_some(const char *p, ptrdiff_t reals) {
    return reals >= LANES ? vec_load(p) : vec_load_first(p, reals);
}

INLINE vec with_planes(vec peaks, const char *const planes[PLANES], ptrdiff_t offset, ptrdiff_t reals) {
    UNROLL
    for (int i = 0; i < PLANES; i++)
        peaks = vec_max_words(peaks, vec_abs(load_some(planes[i] + offset, reals)));
    return peaks;
}

/* The lanes are pixels. A row's last vector overlaps its neighbour. */
static void peaks_of_planes(char *to, const char *from, box_steps steps, box_sizes sizes) {
    const ptrdiff_t line = sizes.cols * REAL_BYTES, last = larger(line - VECTOR_BYTES, 0);
    memset(to, 0, (size_t)(sizes.rows * line + VECTOR_BYTES));
    for (ptrdiff_t c = 0; c < sizes.channels; c += PLANES) {
        const char *planes[PLANES];
        UNROLL
        for (int i = 0; i < PLANES; i++)
            planes[i] = from + smaller(c + i, sizes.channels - 1) * steps.channel;
        for (ptrdiff_t row = 0; row < sizes.rows; row++) {
            char *const peaks = to + row * line;
            const ptrdiff_t start = row * steps.row;
            const vec end = with_planes(vec_load(peaks + last), planes, start + last, sizes.cols);
            for (ptrdiff_t at = 0; at < last; at += VECTOR_BYTES)
                vec_store(peaks + at, with_planes(vec_load(peaks + at), planes, start + at, LANES));
            vec_store(peaks + last, end);
        }
    }
}

/* The lanes are channels, until a square of vectors is transposed. */
INLINE vec peaks_of_some_pixels(const char *from, ptrdiff_t step, ptrdiff_t count, ptrdiff_t channels) {
    const ptrdiff_t last = larger(channels - LANES, 0) * REAL_BYTES;
    vec v[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = vec_abs(load_some(from + smaller(i, count - 1) * step + last, channels));
    for (ptrdiff_t at = 0; at < last; at += VECTOR_BYTES) {
        const char *pixel = from + at;
        UNROLL
        for (int i = 0; i < LANES; i++, pixel = opaque(pixel + (i < count ? step : 0)))
            v[i] = vec_max_words(v[i], vec_abs(vec_load(pixel)));
    }
    vec_transpose(v);
    UNROLL
    for (int i = 1; i < LANES; i++)
        v[0] = vec_max_words(v[0], v[i]);
    return v[0];
}

static void peaks_of_pixels(char *to, const char *from, box_steps steps, box_sizes sizes) {
    for (ptrdiff_t row = 0; row < sizes.rows; row++) {
        for (ptrdiff_t col = 0; col < sizes.cols; col += LANES) {
            const char *const first = from + row * steps.row + col * steps.col;
            vec_store(to + (row * sizes.cols + col) * REAL_BYTES,
                      sizes.cols - col >= LANES
                          ? peaks_of_some_pixels(first, steps.col, LANES, sizes.channels)
                          : peaks_of_some_pixels(first, steps.col, sizes.cols - col, sizes.channels));
        }
    }
}

void KERNEL(winograd_peaks)(char *to, const char *from, box_steps steps, box_sizes sizes) {
    if (steps.row == sizes.cols * steps.col)
        sizes = (box_sizes){sizes.channels, 1, sizes.rows * sizes.cols};
    (steps.col == REAL_BYTES ? peaks_of_planes : peaks_of_pixels)(to, from, steps, sizes);
}

INLINE vec inverted(vec v) { return (vec) ~(vec_bits)v; }

INLINE vec peaks_across(int taps, const char *first) {
    vec peaks = vec_load(first);
    UNROLL
    for (int i = 1; i < taps; i++)
        peaks = vec_max_words(peaks, vec_load(first + i * REAL_BYTES));
    return peaks;
}

/* Leaves in the first two rows the highest and the lowest peak among the windows of each column of outputs.
 */
INLINE void survey_columns(const winograd_band *b, int taps) {
    for (ptrdiff_t col = 0; col < b->cols; col += LANES) {
        char *const first = b->peaks + col * REAL_BYTES;
        vec lines[WINOGRAD_MOST_SIDE], highest = vec_zero(), lowest_inverted = vec_zero();
        UNROLL
        for (int i = 1; i < taps; i++)
            lines[i] = peaks_across(taps, first + (i - 1) * b->row);
        for (ptrdiff_t row = 0; row < b->rows; row++) {
            const vec below = peaks_across(taps, first + (row + taps - 1) * b->row);
            vec window = below;
            UNROLL
            for (int i = 1; i < taps; i++) {
                window = vec_max_words(window, lines[i]);
                lines[i] = i + 1 < taps ? lines[i + 1] : below;
            }
            highest = vec_max_words(highest, window);
            lowest_inverted = vec_max_words(lowest_inverted, inverted(window));
        }
        vec_store(first, highest);
        vec_store(first + b->row, inverted(lowest_inverted));
    }
}

typedef union {
    real value;
    real_bits bits;
} peak;

/* The windows of a tile's outputs cover all of its inputs but the zeros past the padding. */
static bool is_fit(const winograd_band *b, ptrdiff_t first, ptrdiff_t end) {
    peak highest = {0}, lowest = {real_at(b->peaks + b->row + first * REAL_BYTES)};
    for (ptrdiff_t col = first; col < end; col++) {
        const peak high = {real_at(b->peaks + col * REAL_BYTES)},
                   low = {real_at(b->peaks + b->row + col * REAL_BYTES)};
        highest.bits = high.bits > highest.bits ? high.bits : highest.bits;
        lowest.bits = low.bits < lowest.bits ? low.bits : lowest.bits;
    }
    return highest.value <= b->ceiling &&
           (b->size == WINOGRAD_2 || highest.value <= (real)WINOGRAD_CONTRAST * lowest.value);
}

void KERNEL(winograd_judge)(bool *verdicts, const winograd_band *band) {
    const winograd_band b = *band;
    b.size == WINOGRAD_2_OF_5 ? survey_columns(&b, 5) : survey_columns(&b, 3);
    for (ptrdiff_t col = 0; col < b.cols; col += outputs_of(b.size))
        *verdicts++ = is_fit(&b, col, smaller(col + outputs_of(b.size), b.cols));
}
