/* Triangles move in squares of LANES, which are transposed in registers. */
#include "kernel/generic/factor/copies.h"

/* A square of A, and the same in the copy. */
typedef struct {
    char *a, *copy;
    ptrdiff_t cols;
    lane_set rows;
    bool is_whole, is_on_diagonal;
} square;

/* At row i and column j of the copy. */
INLINE square square_at(const triangle_copy *t, ptrdiff_t i, ptrdiff_t j) {
    const ptrdiff_t row = t->turns ? j : i, col = t->turns ? i : j, n = t->a.rows;
    return (square){t->a.data + row * ELEMENT_BYTES + col * t->a.across,
                    t->copy + i * ELEMENT_BYTES + j * t->step,
                    smaller(n - col, LANES),
                    lanes_up_to(n - row),
                    i != j && larger(i, j) + LANES <= n,
                    i == j};
}

/* The rows of the square's column l that belong to the triangle. */
INLINE lane_set lanes_in(const triangle_copy *t, const square *s, int l) {
    const lane_set before = lanes_before(l + (t->is_lower == t->has_unit_diagonal));
    return !s->is_on_diagonal ? s->rows : s->rows & (t->is_lower ? ~before : before);
}

INLINE void store_square(const triangle_copy *t, square s) {
    vec v[LANES];
    const char *from = s.copy;
    UNROLL
    for (int l = 0; l < LANES; l++, from = opaque(from + t->step))
        v[l] = vec_load(from);
    vec_transpose(v);
    UNROLL
    for (int l = 0; l < LANES; l++, s.a = (char *)opaque(s.a + t->a.across)) {
        if (s.is_whole)
            vec_store(s.a, v[l]);
        else if (l < s.cols)
            vec_store_lanes(s.a, lanes_in(t, &s, l), v[l]);
    }
}

INLINE void load_square(const triangle_copy *t, square s) {
    vec v[LANES];
    const char *from = s.a;
    UNROLL
    for (int l = 0; l < LANES; l++, from = opaque(from + t->a.across)) {
        const lane_set imaginary = IS_COMPLEX && s.is_on_diagonal ? 2U << 2 * l : 0;
        v[l] = s.is_whole   ? vec_load(from)
               : l < s.cols ? vec_load_lanes(from, lanes_in(t, &s, l) & ~imaginary, vec_zero())
                            : vec_zero();
    }
    if (t->turns)
        vec_transpose(v);
    UNROLL
    for (int l = 0; l < LANES; l++, s.copy = (char *)opaque(s.copy + t->step))
        vec_store(s.copy, v[l]);
}

#define FOR_EACH_SQUARE(t, first, end, i, j)                                                                 \
    for (ptrdiff_t j = (first), is_lower = (t)->is_lower != (t)->turns; j < (end); j += LANES)               \
        for (ptrdiff_t i = is_lower ? j : 0; i < (is_lower ? (t)->a.rows : j + 1); i += LANES)

void KERNEL(load_triangle)(const triangle_copy *given, ptrdiff_t first, ptrdiff_t end) {
    const triangle_copy own = *given, *const t = &own;
    FOR_EACH_SQUARE (t, first, end, i, j)
        load_square(t, square_at(t, i, j));
}

static void store_columns(const triangle_copy *t) {
    const ptrdiff_t n = t->a.rows, across = t->a.across, step = t->step, beside = t->has_unit_diagonal;
    const bool is_lower = t->is_lower;
    const char *from = t->copy;
    char *to = t->a.data;
    for (ptrdiff_t j = 0; j < n; j++, to += across, from += step) {
        ptrdiff_t done = 0;
        if (is_lower) {
            const ptrdiff_t head = j & -(ptrdiff_t)LANES;
            vec_store_lanes(to + head * ELEMENT_BYTES,
                            lanes_up_to(n - head) & ~lanes_before(j - head + beside),
                            vec_load(from + head * ELEMENT_BYTES));
            done = head + LANES;
        }
        store_column(to + done * ELEMENT_BYTES, from + done * ELEMENT_BYTES,
                     is_lower ? n - done : j + 1 - beside);
    }
}

void KERNEL(store_triangle)(const triangle_copy *given) {
    if (!given->turns) {
        store_columns(given);
        return;
    }
    const triangle_copy own = *given, *const t = &own;
    FOR_EACH_SQUARE (t, 0, t->a.rows, i, j)
        store_square(t, square_at(t, i, j));
}
