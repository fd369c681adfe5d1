/* One reflector: finding it, and applying it from either side. */
#include "kernel/generic/orthogonal/reflectors.h"

/* ---- One reflector ---- */

/* A smaller sum of squares has lost digits to underflow. Its terms' roots, times RESCALING, lose none. */
#define LEAST_SQUARES (REAL_LIMIT(MIN) / REAL_LIMIT(EPSILON))
#define RESCALING (REAL_BYTES == 4 ? (real)0x1p100 : (real)0x1p600)

/* Of `head` and the vectors from x up to `end`. */
INLINE real sum_of_squares(vec head, const char *x, const char *end) {
    enum { SUMS = 4 };
    vec sum = head * head;
    if (end - x >= 2 * SUMS * VECTOR_BYTES) {
        vec sums[SUMS] = {sum};
        for (; end - x >= SUMS * VECTOR_BYTES; x += SUMS * VECTOR_BYTES) {
            UNROLL
            for (int s = 0; s < SUMS; s++) {
                const vec v = vec_load(x + s * VECTOR_BYTES);
                sums[s] = vec_fma(v, v, sums[s]);
            }
        }
        sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
    for (; x < end; x += VECTOR_BYTES)
        sum = vec_fma(vec_load(x), vec_load(x), sum);
    return total_of(sum);
}

INLINE real square_of(element x) {
    const real re = element_re(x), im = element_im(x);
    return IS_COMPLEX ? re * re + im * im : re * re;
}

/* `squares` is that of the rows from k on, which have been multiplied by the reciprocal of `unscaling`. */
INLINE element finish_reflector(char *column, ptrdiff_t k, const char *end, real squares, real unscaling) {
    char *x = column + head_of(k);
    const element alpha = element_at(column + k * ELEMENT_BYTES);
    const real re = element_re(alpha), im = element_im(alpha);
    const real length = OF_PRECISION(__builtin_sqrt)(squares), sign = OF_PRECISION(__builtin_copysign)(1, re);
    const real beta = -sign * length, reach = real_magnitude(re) + length;
    const element gap = element_of(sign * reach, im); /* alpha - beta */
    const vec_factor by =
        factor_of(IS_COMPLEX ? element_scale(element_conjugate(gap), 1 / square_of(element_of(reach, im)))
                             : element_of(sign / reach, 0));
    const vec head = vec_load(x), below = vec_scale(hidden(vec_keep(lanes_after(k), head)), by);
    const vec at_k = vec_keep(unit_at(k) != 0, vec_splat(beta * unscaling));
    vec_store(x, vec_select(lanes_after(k), below, vec_select(lanes_from(k), at_k, head)));
    for (x += VECTOR_BYTES; x < end; x += VECTOR_BYTES)
        vec_store(x, vec_scale(vec_load(x), by));
    return element_of(reach / length, IS_COMPLEX ? -im / beta : 0);
}

/* The squares of the rows below k add up to almost nothing. */
static NOINLINE element make_faint_reflector(char *column, ptrdiff_t k, const char *end, real squares) {
    char *const head = column + head_of(k);
    bool has_tail = mask_any((vec_load(head) != 0) & lanes_after(k));
    for (const char *x = head + VECTOR_BYTES; x < end && !has_tail; x += VECTOR_BYTES)
        has_tail = mask_any(vec_load(x) != 0);
    if (!has_tail && element_im(element_at(column + k * ELEMENT_BYTES)) == 0)
        return element_of(0, 0);
    real unscaling = 1;
    if (squares < LEAST_SQUARES) {
        const vec scaled = hidden(vec_keep(lanes_from(k), vec_load(head))) * RESCALING;
        vec_store(head, vec_select(lanes_from(k), scaled, vec_load(head)));
        for (char *x = head + VECTOR_BYTES; x < end; x += VECTOR_BYTES)
            vec_store(x, vec_load(x) * RESCALING);
        squares = sum_of_squares(scaled, head + VECTOR_BYTES, end);
        unscaling = 1 / RESCALING;
    }
    return finish_reflector(column, k, end, squares, unscaling);
}

element KERNEL(make_reflector)(char *column, ptrdiff_t k, ptrdiff_t rows) {
    const char *const head = column + head_of(k), *const end = column + whole_vectors(rows);
    const real below = sum_of_squares(vec_keep(lanes_after(k), vec_load(head)), head + VECTOR_BYTES, end),
               squares = below + square_of(element_at(column + k * ELEMENT_BYTES));
    return LIKELY(below >= LEAST_SQUARES) ? finish_reflector(column, k, end, squares, 1)
                                          : make_faint_reflector(column, k, end, squares);
}

/* ---- From the left: dot products down a few columns, and then their update ---- */

enum { GROUP = 4 };

/* The part of a reflector from its head on. */
typedef struct {
    turned_vec head;
    const char *v;
    ptrdiff_t bytes;
    vec_factor minus_tau;
} reflection;

/* Fewer columns than a group take several vectors at a time, to have as many sums under way. */
INLINE void dots_of_group(const reflection *h, const char *c, ptrdiff_t step, int cols, vec *terms) {
    const int depth = GROUP / cols;
    dot_sums sums[GROUP] = {0};
    UNROLL
    for (int j = 0; j < cols; j++) {
        const vec x = vec_load(c + j * step);
        sums[j] = (dot_sums){h->head.v * x, h->head.times_i * x};
    }
    ptrdiff_t at = VECTOR_BYTES;
    if (depth > 1 && h->bytes > 2 * GROUP * VECTOR_BYTES) {
        for (; at + depth * VECTOR_BYTES <= h->bytes; at += depth * VECTOR_BYTES) {
            UNROLL
            for (int s = 0; s < GROUP; s++) {
                const ptrdiff_t own = at + s / cols * VECTOR_BYTES;
                sums[s] =
                    plus_dot(sums[s], turned(vec_load(h->v + own)), vec_load(c + s % cols * step + own));
            }
        }
        UNROLL
        for (int s = cols; s < GROUP; s++)
            sums[s % cols] = (dot_sums){sums[s % cols].re + sums[s].re, sums[s % cols].im + sums[s].im};
    }
    for (; at < h->bytes; at += VECTOR_BYTES) {
        const turned_vec v = turned(in_register(vec_load(h->v + at)));
        UNROLL
        for (int j = 0; j < cols; j++)
            sums[j] = plus_dot(sums[j], v, vec_load(c + j * step + at));
    }
    UNROLL
    for (int j = 0; j < cols; j++)
        terms[j] = terms_of_dot(sums[j]);
}

INLINE spread spread_of_lane(vec v, int i) {
    const vec x = vec_splat_lane(v, i);
    return IS_COMPLEX ? (spread){vec_dup(x, 0), vec_dup(x, 1)} : (spread){x, x};
}

INLINE void reflect_group(const reflection *h, char *c, ptrdiff_t step, int cols) {
    vec terms[GROUP];
    spread factors[GROUP];
    dots_of_group(h, c, step, cols, terms);
    const int together = cols < LANES ? cols : LANES;
    UNROLL
    for (int j = 0; j < cols; j += together) {
        const vec products = vec_scale(vec_fold(terms + j, together), h->minus_tau);
        UNROLL
        for (int l = 0; l < together; l++)
            factors[j + l] =
                together == 1 && !IS_COMPLEX ? (spread){products, products} : spread_of_lane(products, l);
    }
    turned_vec v = h->head;
    for (ptrdiff_t at = 0;;) {
        UNROLL
        for (int j = 0; j < cols; j++)
            vec_store(c + j * step + at, plus_multiple(vec_load(c + j * step + at), v, factors[j]));
        if ((at += VECTOR_BYTES) >= h->bytes)
            break;
        v = turned(in_register(vec_load(h->v + at)));
    }
}

void KERNEL(reflect_columns)(const char *column, ptrdiff_t k, element tau, const padded *c) {
    if (element_is_zero(tau))
        return;
    const ptrdiff_t head = head_of(k), step = c->step;
    const reflection h = {turned(head_of_reflector(column, k)), column + head, whole_vectors(c->rows) - head,
                          factor_of(element_negate(tau))};
    char *x = c->data + head;
    ptrdiff_t left = c->cols;
    for (; left >= GROUP; left -= GROUP, x += GROUP * step)
        reflect_group(&h, x, step, GROUP);
    if (left & 2)
        reflect_group(&h, x, step, 2);
    if (left & 1)
        reflect_group(&h, x + (left - 1) * step, step, 1);
}

/* ---- From the right: a strip of rows at a time ---- */

/* C and v start at column k. Only the lanes `kept` of the strip's first vector change. */
INLINE void reflect_strip(const char *v, vec_factor minus_tau, char *c, ptrdiff_t step, ptrdiff_t cols,
                          int vectors, vec_bits kept) {
    vec by_re[GROUP], by_im[GROUP] = {0};
    UNROLL
    for (int i = 0; i < vectors; i++)
        by_re[i] = vec_load(c + i * VECTOR_BYTES);
    for (ptrdiff_t j = 1; j < cols; j++) {
        const spread x = spread_of(element_at(v + j * ELEMENT_BYTES));
        UNROLL
        for (int i = 0; i < vectors; i++) {
            const vec entries = vec_load(c + j * step + i * VECTOR_BYTES);
            by_re[i] = vec_fma(entries, x.re, by_re[i]);
            if (IS_COMPLEX)
                by_im[i] = vec_fma(entries, x.im, by_im[i]);
        }
    }
    turned_vec w[GROUP];
    UNROLL
    for (int i = 0; i < vectors; i++) {
        const vec product = vec_scale(IS_COMPLEX ? by_re[i] + vec_times_i(by_im[i]) : by_re[i], minus_tau);
        w[i] = turned(i == 0 ? vec_keep(kept, product) : product);
        vec_store(c + i * VECTOR_BYTES, vec_load(c + i * VECTOR_BYTES) + w[i].v);
    }
    for (ptrdiff_t j = 1; j < cols; j++) {
        const spread x = spread_of(element_conjugate(element_at(v + j * ELEMENT_BYTES)));
        UNROLL
        for (int i = 0; i < vectors; i++) {
            char *const at = c + j * step + i * VECTOR_BYTES;
            vec_store(at, plus_multiple(vec_load(at), w[i], x));
        }
    }
}

void KERNEL(reflect_rows)(const char *column, ptrdiff_t k, element tau, const padded *c,
                          ptrdiff_t first_row) {
    if (element_is_zero(tau))
        return;
    const vec_factor minus_tau = factor_of(element_negate(tau));
    const char *const v = column + k * ELEMENT_BYTES;
    const ptrdiff_t step = c->step, cols = c->cols - k;
    char *x = column_of(c, k) + head_of(first_row);
    vec_bits kept = lanes_from(first_row);
    for (ptrdiff_t left = (whole_vectors(c->rows) - head_of(first_row)) / VECTOR_BYTES; left > 0;) {
        const int vectors = left >= GROUP ? GROUP : left >= 2 ? 2 : 1;
        if (vectors == GROUP)
            reflect_strip(v, minus_tau, x, step, cols, GROUP, kept);
        else if (vectors == 2)
            reflect_strip(v, minus_tau, x, step, cols, 2, kept);
        else
            reflect_strip(v, minus_tau, x, step, cols, 1, kept);
        left -= vectors;
        x += vectors * VECTOR_BYTES;
        kept = lanes_from(0);
    }
}
