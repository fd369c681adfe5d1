/* A matrix's norms. Sizes are compared as integers, among which a NaN is the greatest and raises no flag. */
/* Built for: real types, in few registers. */
#include "kernel/generic/routines.h"
#include "kernel/simd/lanes.h"

/* Enough chains of additions to hide their latency. */
enum { CHAINS = 4 };

typedef vec combiner(vec total, vec sizes, vec scale);

INLINE vec_bits greater_bits(vec_bits a, vec_bits b) { return bits_select(a > b, a, b); }

INLINE vec greater(vec total, vec sizes, __attribute__((unused)) vec scale) {
    return (vec)greater_bits((vec_bits)total, (vec_bits)sizes);
}
INLINE vec plus(vec total, vec sizes, __attribute__((unused)) vec scale) { return total + sizes; }
INLINE vec plus_squares(vec total, vec sizes, vec scale) {
    return vec_fma(sizes * scale, sizes * scale, total);
}

INLINE real greatest_lane(vec v) { return ((vec)bits_reduce((vec_bits)v, greater_bits))[0]; }

/* Combines a column's sizes into `total`. `join` combines two totals. */
INLINE vec fold(vec total, const char *x, ptrdiff_t left, combiner *combine, combiner *join, vec scale) {
    if (left >= CHAINS * LANES) {
        vec totals[CHAINS] = {0};
        for (; left >= CHAINS * LANES; left -= CHAINS * LANES) {
            UNROLL
            for (int c = 0; c < CHAINS; c++, x += VECTOR_BYTES)
                totals[c] = combine(totals[c], vec_abs(vec_load(x)), scale);
        }
        UNROLL
        for (int c = 0; c < CHAINS; c++)
            total = join(total, totals[c], scale);
    }
    for (; left >= LANES; left -= LANES, x += VECTOR_BYTES)
        total = combine(total, vec_abs(vec_load(x)), scale);
    return left > 0 ? combine(total, vec_abs(vec_load_first(x, left)), scale) : total;
}

/* A matrix without gaps is one column. */
INLINE vec fold_all(matrix_view a, combiner *combine, combiner *join, vec scale) {
    if (a.across == a.rows * ELEMENT_BYTES)
        a.rows *= a.cols, a.cols = 1;
    vec total = vec_zero();
    for (ptrdiff_t j = 0; j < a.cols; j++)
        total = fold(total, a.data + j * a.across, a.rows, combine, join, scale);
    return total;
}

static real largest_entry(const matrix_view *a) {
    return greatest_lane(fold_all(*a, greater, greater, vec_zero()));
}

static real largest_column_sum(const matrix_view *a) {
    vec most = vec_zero();
    for (ptrdiff_t j = 0; j < a->cols; j++) {
        const vec sums = fold(vec_zero(), a->data + j * a->across, a->rows, plus, plus, vec_zero());
        most = greater(most, vec_abs(vec_splat(vec_sum(sums))), vec_zero());
    }
    return most[0];
}

/* A column at a time, which memory serves fastest. The sums of the last rows stay in a register. */
static real largest_row_sum(const matrix_view *matrix, char *sums) {
    const matrix_view a = *matrix;
    const ptrdiff_t last_rows = (a.rows - 1) % LANES + 1, last = (a.rows - last_rows) * ELEMENT_BYTES;
    vec last_sums = vec_zero();
    for (ptrdiff_t j = 0; j < a.cols; j++) {
        const char *const column = a.data + j * a.across;
        for (ptrdiff_t at = 0; at < last; at += VECTOR_BYTES)
            vec_store(sums + at, vec_abs(vec_load(column + at)) + (j > 0 ? vec_load(sums + at) : vec_zero()));
        last_sums += vec_abs(vec_load_first(column + last, last_rows));
    }
    vec_store_first(sums + last, last_rows, last_sums);
    return greatest_lane(fold(vec_abs(last_sums), sums, a.rows - last_rows, greater, greater, vec_zero()));
}

/* The squares are scaled by a power of two, so that none overflows, and none that matters underflows. */
static real root_of_squares(const matrix_view *a) {
    const real largest = largest_entry(a), step = REAL_BYTES == 8 ? (real)0x1p600 : 0x1p80F;
    if (!__builtin_isfinite(largest))
        return largest;
    const real root = OF_PRECISION(__builtin_sqrt)(step), scale = largest > root       ? 1 / step
                                                                  : largest < 1 / root ? step
                                                                                       : 1;
    return OF_PRECISION(__builtin_sqrt)(vec_sum(fold_all(*a, plus_squares, plus, vec_splat(scale)))) / scale;
}

/* Up to so many entries, of a column or of the matrix, take less time than combining a vector's lanes. */
enum { FEW_ENTRIES = 8 };

INLINE real_bits bits_of(real x) { return ((vec_bits)(vec){x})[0]; }

/* The largest entry, or with `adds` the largest column sum. */
INLINE void find_one_by_one(const norm_problem *p, bool adds) {
    real_bits most = 0;
    for (ptrdiff_t j = 0; j < p->a.cols; j++) {
        const char *const column = p->a.data + j * p->a.across;
        real size = real_magnitude(real_at(column));
        for (ptrdiff_t i = 1; i < p->a.rows; i++) {
            most = adds || most > bits_of(size) ? most : bits_of(size);
            const real next = real_magnitude(real_at(column + i * ELEMENT_BYTES));
            size = adds ? size + next : next;
        }
        most = most > bits_of(size) ? most : bits_of(size);
    }
    memcpy(p->result, &most, sizeof most);
}

static NOINLINE void find_by_vectors(const norm_problem *p) {
    *(unaligned_real *)p->result = p->kind == LARGEST_ENTRY        ? largest_entry(&p->a)
                                   : p->kind == LARGEST_COLUMN_SUM ? largest_column_sum(&p->a)
                                   : p->kind == LARGEST_ROW_SUM    ? largest_row_sum(&p->a, p->row_sums)
                                                                   : root_of_squares(&p->a);
}

void KERNEL(norm)(const norm_problem *p) {
    if (p->kind == LARGEST_ENTRY && p->a.rows * p->a.cols <= FEW_ENTRIES)
        find_one_by_one(p, false);
    else if (p->kind == LARGEST_COLUMN_SUM && p->a.rows <= FEW_ENTRIES)
        find_one_by_one(p, true);
    else
        find_by_vectors(p);
}
