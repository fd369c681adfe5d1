/* Winograd's three transforms. Each applies a one-dimensional transform down the columns of a tile, and then
   along its rows. The lanes of a vector are channels, so no element changes its lane. */
/* Built for: real types. */
#include "kernel/generic/conv/kernels.h"
#include "kernel/generic/conv/winograd_points.h"

enum { SIDE = WINOGRAD_MOST_SIDE, MOST_TAPS = 5 };

#if BRISK_REAL_BYTES == 4
typedef double wide;
#else
typedef long double wide;
#endif

/* ---- Filters ---- */

/* Row i holds what each weight of a line contributes to position i. */
static void derive_filter_transform(wide matrix[SIDE][MOST_TAPS], const winograd_points *points, int taps) {
    memset(matrix, 0, sizeof(wide[SIDE][MOST_TAPS]));
    matrix[0][0] = 1 / (wide)points->p[0];
    matrix[2 * points->pairs + 1][taps - 1] = 1;
    for (int i = 0; i < 2 * points->pairs; i++) {
        const long double x = i % 2 ? -points->a[i / 2] : points->a[i / 2];
        long double value = 1;
        for (int j = points->pairs - 2; j >= 0; j--)
            value = value * x * x + points->q[i / 2][j];
        value *= 2 * x * x;
        long double power = 1;
        for (int tap = 0; tap < taps; tap++) {
            matrix[1 + i][tap] = (wide)(power / value);
            power *= x;
        }
    }
}

/* The loops over the lanes have a constant length, so that compilers turn them into vector operations. */
typedef struct {
    wide lanes[LANES];
} wide_vec;

INLINE wide dot(int taps, const wide *factors, const wide_vec *x, int lane) {
    wide sum = factors[0] * x[0].lanes[lane];
    UNROLL
    for (int tap = 1; tap < taps; tap++)
        sum += factors[tap] * x[tap].lanes[lane];
    return sum;
}

INLINE void transform_vector(winograd_size size, wide matrix[SIDE][MOST_TAPS], char *to, ptrdiff_t position,
                             const char *from, ptrdiff_t step) {
    const int taps = (int)margin_of(size) + 1;
    wide_vec columns[MOST_TAPS][MOST_TAPS], row[MOST_TAPS];
    real lanes[LANES];
    for (int tap = 0; tap < taps * taps; tap++) {
        memcpy(lanes, from + tap * step, sizeof lanes);
        for (int lane = 0; lane < LANES; lane++)
            columns[tap % taps][tap / taps].lanes[lane] = lanes[lane];
    }
    for (ptrdiff_t i = 0; i < side_of(size); i++) {
        for (int j = 0; j < taps; j++)
            for (int lane = 0; lane < LANES; lane++)
                row[j].lanes[lane] = dot(taps, matrix[i], columns[j], lane);
        for (ptrdiff_t j = 0; j < side_of(size); j++, to += position) {
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] = (real)dot(taps, matrix[j], row, lane);
            memcpy(to, lanes, sizeof lanes);
        }
    }
}

INLINE void transform_filters(winograd_size size, char *to, ptrdiff_t position, const char *from,
                              ptrdiff_t channels, ptrdiff_t width) {
    const ptrdiff_t line = width * REAL_BYTES, taps = margin_of(size) + 1;
    wide matrix[SIDE][MOST_TAPS];
    derive_filter_transform(matrix, points_of(size), (int)taps);
    for (ptrdiff_t c = 0; c < channels; c++, from += taps * taps * line, to += line)
        for (ptrdiff_t at = 0; at < line; at += VECTOR_BYTES)
            transform_vector(size, matrix, to + at, position, from + at, line);
}

/* ---- Input ---- */

/* x * factor + sum, for a constant factor. */
INLINE vec add_times(vec sum, vec x, real factor) {
    return factor == 1 ? sum + x : factor == -1 ? sum - x : vec_fma_scalar(x, factor, sum);
}

/* d[0], d[2], d[4] .. times the coefficients of a polynomial in x^2 that leads with 1. */
INLINE vec combine_alternate(const vec *d, const real *coefficients, int count) {
    vec sum = d[2 * count];
    UNROLL
    for (int j = 0; j < count; j++)
        sum = add_times(sum, d[2 * j], coefficients[j]);
    return sum;
}

INLINE void input_line(const winograd_points *points, char *to, ptrdiff_t to_step, const char *from,
                       ptrdiff_t from_step) {
    const int pairs = points->pairs;
    vec d[SIDE];
    UNROLL
    for (int i = 0; i < 2 * pairs + 2; i++)
        d[i] = in_register(vec_load(from + i * from_step));
    vec_store(to, combine_alternate(d, points->p, pairs));
    UNROLL
    for (int i = 0; i < pairs; i++) {
        const vec odd = combine_alternate(d + 1, points->q[i], pairs - 1),
                  even = combine_alternate(d + 2, points->q[i], pairs - 1);
        vec_store(to + (2 * i + 1) * to_step, add_times(even, odd, (real)points->a[i]));
        vec_store(to + (2 * i + 2) * to_step, add_times(even, odd, -(real)points->a[i]));
    }
    vec_store(to + (2 * pairs + 1) * to_step, combine_alternate(d + 1, points->p, pairs));
}

INLINE void transform_input(winograd_size size, char *positions, const char *pixels,
                            const winograd_run *run) {
    const winograd_run r = *run;
    const ptrdiff_t side = side_of(size);
    vec half[SIDE * SIDE];
    for (ptrdiff_t n = 0; n < r.count; n++, pixels += r.next_pixels, positions += r.next_positions) {
        for (ptrdiff_t j = 0; j < side; j++)
            input_line(points_of(size), (char *)&half[j], side * VECTOR_BYTES, opaque(pixels + j * r.col),
                       r.row);
        for (ptrdiff_t i = 0; i < side; i++)
            input_line(points_of(size), (char *)opaque(positions + i * side * r.position), r.position,
                       (const char *)&half[i * side], VECTOR_BYTES);
    }
}

/* ---- Output ---- */

INLINE real power_of(long double x, int exponent) {
    long double power = 1;
    UNROLL
    for (int i = 0; i < exponent; i++)
        power *= x;
    return (real)power;
}

INLINE void output_line(winograd_size size, vec y[SIDE], const char *from, ptrdiff_t step) {
    const winograd_points *points = points_of(size);
    const int pairs = points->pairs, outputs = (int)outputs_of(size);
    vec halves[MOST_PAIRS][2];
    UNROLL
    for (int i = 0; i < pairs; i++) {
        const vec plus = in_register(vec_load(from + (2 * i + 1) * step)),
                  minus = in_register(vec_load(from + (2 * i + 2) * step));
        halves[i][0] = plus + minus;
        halves[i][1] = plus - minus;
    }
    UNROLL
    for (int r = 0; r < outputs; r++) {
        const bool has_end = r == 0 || r == outputs - 1;
        const real first = power_of(points->a[0], r);
        y[r] = has_end ? add_times(vec_load(from + (r ? 2 * pairs + 1 : 0) * step), halves[0][r % 2], first)
               : first == 1 ? halves[0][r % 2]
                            : halves[0][r % 2] * first;
        UNROLL
        for (int i = 1; i < pairs; i++)
            y[r] = add_times(y[r], halves[i][r % 2], power_of(points->a[i], r));
    }
}

INLINE void transform_output(winograd_size size, char *pixels, const char *positions, const winograd_run *run,
                             const winograd_ending *ending) {
    const winograd_run r = *run;
    const winograd_ending e = *ending;
    const int side = (int)side_of(size), outputs = (int)outputs_of(size);
    vec half[SIDE * SIDE], y[SIDE];
    for (ptrdiff_t n = 0; n < r.count; n++, pixels += r.next_pixels, positions += r.next_positions) {
        const vec bias = vec_load(e.bias + n * e.next_bias);
        for (ptrdiff_t j = 0; j < side; j++) {
            output_line(size, y, opaque(positions + j * r.position), side * r.position);
            UNROLL
            for (int i = 0; i < outputs; i++)
                half[i * side + j] = y[i];
        }
        for (ptrdiff_t i = 0; i < outputs; i++) {
            char *row = (char *)opaque(pixels + i * r.row);
            output_line(size, y, (const char *)&half[i * side], VECTOR_BYTES);
            UNROLL
            for (int j = 0; j < outputs; j++)
                vec_store(row + j * r.col, e.rectifies ? vec_rectify(y[j] + bias) : y[j] + bias);
        }
    }
}

#define DEFINE_TRANSFORMS(m)                                                                                 \
    static void filters_##m(char *to, ptrdiff_t position, const char *from, ptrdiff_t channels,              \
                            ptrdiff_t width) {                                                               \
        transform_filters(WINOGRAD_##m, to, position, from, channels, width);                                \
    }                                                                                                        \
    static void input_##m(char *positions, const char *pixels, const winograd_run *run) {                    \
        transform_input(WINOGRAD_##m, positions, pixels, run);                                               \
    }                                                                                                        \
    static void output_##m(char *pixels, const char *positions, const winograd_run *run,                     \
                           const winograd_ending *ending) {                                                  \
        transform_output(WINOGRAD_##m, pixels, positions, run, ending);                                      \
    }
DEFINE_TRANSFORMS(2)
DEFINE_TRANSFORMS(4)
DEFINE_TRANSFORMS(6)
DEFINE_TRANSFORMS(2_OF_5)

const winograd_transforms KERNEL(winograd_transforms)[WINOGRAD_COUNT] = {
    {filters_2, input_2, output_2},
    {filters_4, input_4, output_4},
    {filters_6, input_6, output_6},
    {filters_2_OF_5, input_2_OF_5, output_2_OF_5}};
