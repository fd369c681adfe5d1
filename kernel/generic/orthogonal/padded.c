#include "kernel/generic/orthogonal/padded.h"

/* Sizes are compared as integers, which raises no flag. A double's lower half only says whether it is 0. */
typedef struct {
    vec largest;
    vec_bits any;
} sizes_seen;

INLINE vec seen(sizes_seen *s, vec v) {
    s->largest = vec_max_words(s->largest, vec_abs(v));
    s->any |= (vec_bits)vec_abs(v);
    return v;
}

INLINE vec_bits greater_words(vec_bits a, vec_bits b) { return (vec_bits)vec_max_words((vec)a, (vec)b); }

INLINE magnitude magnitude_of(const sizes_seen *s) {
    const real_unsigned bits = (real_unsigned)bits_reduce((vec_bits)s->largest, greater_words)[0];
    const magnitude exponent = (magnitude)(bits >> (REAL_LIMIT(MANT_DIG) - 1));
    return LIKELY(exponent) ? exponent : mask_any(s->any != 0);
}

bool KERNEL(is_moderate)(const matrix_view *a) {
    sizes_seen s = {0};
    for (ptrdiff_t j = 0; j < a->cols; j++)
        for (ptrdiff_t i = 0; i < a->rows; i += LANES)
            seen(&s, part_of(address_in(*a, 0, j), i, a->rows));
    return is_moderate(magnitude_of(&s));
}

INLINE ptrdiff_t first_row_taken(unsigned how, ptrdiff_t j, ptrdiff_t rows) {
    return how & (LOWER_PART | BELOW_DIAGONAL) ? smaller(j + ((how & BELOW_DIAGONAL) != 0), rows) : 0;
}

/* The lanes of the vector at row i that hold the rows from `first` up to `end`. */
INLINE lane_set lanes_between(ptrdiff_t i, ptrdiff_t first, ptrdiff_t end) {
    return lanes_up_to(end - i) & ~lanes_before(larger(first - i, 0));
}

/* Element by element, for a caller's matrix whose columns are not contiguous. A whole one is walked along its
   rows, which are: the copy's columns are spread over the cache's sets, and the caller's may not be. */
static NOINLINE void move_elements(matrix_view to, matrix_view from, unsigned how, bool by_rows) {
    if (by_rows && !(how & (LOWER_PART | BELOW_DIAGONAL)))
        to = transpose_of(to), from = transpose_of(from);
    for (ptrdiff_t j = 0; j < to.cols; j++) {
        const ptrdiff_t first = first_row_taken(how, j, to.rows);
        const char *source = address_in(from, first, j);
        char *target = address_in(to, first, j);
        for (ptrdiff_t i = first; i < to.rows; i++, source += from.down, target += to.down)
            element_store(target, element_conjugate_if(IS_COMPLEX && how & CONJUGATED, element_at(source)));
    }
}

INLINE bool is_turned(const matrix_view *a) { return a->across == ELEMENT_BYTES && a->cols > 4; }

INLINE matrix_view shaped_as(const matrix_view *a, const padded *x) {
    return (matrix_view){x->data, a->rows, a->cols, ELEMENT_BYTES, x->step};
}

magnitude KERNEL(load_padded)(const padded *to, const matrix_view *a, unsigned how) {
    const ptrdiff_t rows = a->rows, cols = a->cols, bytes = to->rows * ELEMENT_BYTES, step = to->step;
    const vec signs = conjugating_if(how & CONJUGATED);
    const char *from = a->data;
    char *column = to->data;
    ptrdiff_t across = a->across;
    if (a->down != ELEMENT_BYTES) {
        move_elements(shaped_as(a, to), *a, how & ~(unsigned)CONJUGATED, is_turned(a));
        from = column;
        across = step;
    }
    sizes_seen s = {0};
    for (ptrdiff_t j = 0; j < cols; j++, from += across, column += step) {
        const ptrdiff_t first = first_row_taken(how, j, rows);
        ptrdiff_t i = first & -(ptrdiff_t)LANES;
        clear_vectors(column, 0, i * ELEMENT_BYTES);
        if (how & (LOWER_PART | BELOW_DIAGONAL) && i < rows) {
            const bool skips_im = IS_COMPLEX && (how & HERMITIAN_PART) == HERMITIAN_PART;
            const lane_set taken = lanes_between(i, first, rows) & ~(skips_im ? 2U << 2 * (j - i) : 0);
            vec_store(column + i * ELEMENT_BYTES,
                      vec_flip(seen(&s, vec_load_lanes(from + i * ELEMENT_BYTES, taken, vec_zero())), signs));
            i += LANES;
        }
        for (; i < rows; i += LANES)
            vec_store(column + i * ELEMENT_BYTES, vec_flip(seen(&s, part_of(from, i, rows)), signs));
        clear_vectors(column, i * ELEMENT_BYTES, bytes);
    }
    return magnitude_of(&s);
}

void KERNEL(store_padded)(const matrix_view *a, const padded *from, unsigned how) {
    const ptrdiff_t rows = a->rows, cols = a->cols, across = a->across, step = from->step;
    if (a->down != ELEMENT_BYTES || (IS_COMPLEX && how & CONJUGATED)) {
        move_elements(*a, shaped_as(a, from), how, is_turned(a));
        return;
    }
    const char *column = from->data;
    char *to = a->data;
    for (ptrdiff_t j = 0; j < cols; j++, to += across, column += step) {
        const ptrdiff_t first = first_row_taken(how, j, rows);
        ptrdiff_t i = first & -(ptrdiff_t)LANES;
        if (i < first) {
            vec_store_lanes(to + i * ELEMENT_BYTES, lanes_between(i, first, rows),
                            vec_load(column + i * ELEMENT_BYTES));
            i += LANES;
        }
        store_column(to + i * ELEMENT_BYTES, column + i * ELEMENT_BYTES, rows - i);
    }
}

/* The columns are contiguous, downward or upward, or else the rows are and all of them count. */
bool KERNEL(has_negative_zero)(const matrix_view *a, unsigned how) {
    const matrix_view x = a->down == ELEMENT_BYTES || a->down == -ELEMENT_BYTES ? *a : transpose_of(*a);
    vec_bits found = {0};
    for (ptrdiff_t j = 0; j < x.cols; j++) {
        const ptrdiff_t first = first_row_taken(how, j, x.rows);
        const char *const lowest = address_in(x, x.down < 0 ? x.rows - 1 : first, j);
        for (ptrdiff_t i = 0; i < x.rows - first; i += LANES)
            found |= (vec_bits)part_of(lowest, i, x.rows - first) == (vec_bits)vec_splat(-(real)0);
    }
    return mask_any(found & ((LANE_NUMBERS & (PARTS - 1)) == 0));
}
