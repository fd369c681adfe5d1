/* The LU of up to LU_SMALL_ORDER rows and columns, in a copy whose columns are whole vectors.

   The copy's rows stay where they are. Step k finds the pivot's row, writes it to row k of A, and subtracts
   multiples of it from all rows. Its own multiplier is exactly 1, so it becomes 0 to the right of the pivot,
   and later steps need no mask to pass over it:

       u u u        . 0 0      column 0 of the copy now holds multipliers
       . . .   ->   l . .
       . . .        l . .

   The time goes to the chain from one pivot to the next, which wider vectors would only lengthen. */
/* Built for: vectors of up to 32 bytes, in few registers. */
#include "kernel/generic/factor/lu.h"

enum { VECTORS = LU_SMALL_ORDER / LANES };

typedef struct {
    vec part[VECTORS];
} column;

INLINE const char *entry_of(const column *c, ptrdiff_t row) { return (const char *)c + row * ELEMENT_BYTES; }

/* The number of each lane's real within its column. */
INLINE vec_bits reals_of_part(int v) { return LANE_NUMBERS + v * VECTOR_REALS; }

/* Rows beyond the last become 0. */
INLINE vec load_part(const char *from, int v, ptrdiff_t rows) {
    const vec_bits keep = reals_of_part(v) - (real_bits)(rows * PARTS);
    if (v > 0 && v * LANES >= rows)
        return vec_zero();
    return vec_load_kept(vec_zero(), from + v * VECTOR_BYTES, keep, LANES == 1 || (v + 1) * LANES <= rows);
}

/* Makes both copies. Each lane of the result has the largest magnitude that passed through it, though only
   the word with the exponent is right. */
INLINE vec copy_twice(column *copy, column *spare, const lu_problem *p) {
    vec most = vec_zero();
    for (ptrdiff_t j = 0; j < p->a.cols; j++) {
        UNROLL
        for (int v = 0; v < VECTORS; v++) {
            const vec part = load_part(p->a.data + j * p->a.across, v, p->a.rows);
            copy[j].part[v] = spare[j].part[v] = part;
            most = vec_max_words(most, vec_abs(part));
        }
    }
    return most;
}

/* If some pivot is only the rounding error of the products that were subtracted from it, puts A back. */
static NOINLINE bool undoes_lost_pivot(const lu_problem *p, const column *spare) {
    bool is_lost = false;
    for (ptrdiff_t k = 1; k < smaller(p->a.rows, p->a.cols) && !p->has_no_lapack; k++) {
        vec terms = vec_zero();
        for (ptrdiff_t i = 0; i < k; i++)
            terms += vec_sizes(vec_splat_element(address_in(p->a, k, i))) *
                     vec_sizes(vec_splat_element(address_in(p->a, i, k)));
        is_lost |= !outweighs_rounding(vec_sizes(vec_splat_element(address_in(p->a, k, k))), terms)[0];
    }
    for (ptrdiff_t j = 0; j < p->a.cols && is_lost; j++)
        memcpy(address_in(p->a, 0, j), &spare[j], (size_t)p->a.rows * ELEMENT_BYTES);
    return is_lost;
}

/* Sets every lane of `largest` to the largest size in the column, and returns the lanes that have it. */
INLINE lane_set largest_entries(const column *c, vec *largest) {
    vec sizes[VECTORS], most[VECTORS];
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        most[v] = sizes[v] = vec_sizes(c->part[v]);
    UNROLL
    for (int v = VECTORS - 1; v > 0; v--) /* a tree */
        most[v & (v - 1)] = vec_max(most[v & (v - 1)], most[v]);
    *largest = most[0];
    UNROLL
    for (int level = IS_COMPLEX; level < __builtin_ctz(VECTOR_REALS); level++)
        *largest = vec_max(*largest, vec_exchange(*largest, 1 << level));
    lane_set lanes = 0;
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        lanes |= lanes_equal(sizes[v], *largest) << v * VECTOR_REALS;
    return lanes;
}

/* Of the rows that have one of the lanes, the first from place k on. */
INLINE ptrdiff_t first_row_among(lane_set lanes, row_order order, ptrdiff_t k) {
    const ptrdiff_t row = __builtin_ctz(lanes) >> IS_COMPLEX;
    if (LIKELY(lanes >> PARTS * row >> PARTS == 0))
        return row;
    while (!(lanes >> PARTS * row_at(order, k) & 1))
        k++;
    return row_at(order, k);
}

/* A real column is divided by the pivot's size, which is known sooner than its sign. */
INLINE void set_multipliers(column *l, const column *c, vec pivot, vec size, divisor *d) {
    set_divisor(d, pivot, size);
    const vec sign = vec_keep((vec_bits)vec_splat(-0.0F), pivot);
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        l->part[v] = IS_COMPLEX ? divided(c->part[v], d) : vec_flip(c->part[v] / size, sign);
}

/* The multipliers of a column of zeros, which clear the row and change no other. */
INLINE void set_unit_multipliers(column *l, ptrdiff_t row) {
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        l->part[v] = vec_keep(reals_of_part(v) == (real_bits)(row * PARTS), vec_splat(1));
}

/* Moves the row's entry of c to `u`, and subtracts its multiples. The result goes to both c and `result`.
   A fused product would keep the multipliers' rounding errors, so that equal columns would seldom cancel. */
INLINE void eliminate(column *result, column *c, const column *l, ptrdiff_t row, char *u) {
    const char *const entry = entry_of(c, row);
    const vec re = vec_splat(real_at(entry)), im = vec_splat(real_at(entry + ELEMENT_BYTES - REAL_BYTES));
    if (IS_COMPLEX)
        memcpy(u, entry, ELEMENT_BYTES);
    else
        vec_store_lane(u, re, 0);
    UNROLL
    for (int v = 0; v < VECTORS; v++) {
        const vec product = IS_COMPLEX ? l->part[v] * re + vec_times_i(l->part[v]) * im : l->part[v] * re;
        result->part[v] = c->part[v] -= product;
    }
}

INLINE void write_row(char *to, ptrdiff_t across, const column *copy, ptrdiff_t row, ptrdiff_t length) {
    for (ptrdiff_t j = 0; j < length; j++)
        memcpy(to + j * across, entry_of(&copy[j], row), ELEMENT_BYTES);
}

INLINE void move_column(column *to, const column *from) {
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        to->part[v] = from->part[v];
}

static NOINLINE void solve(const lu_problem *p, row_order order, const divisor *diagonal) {
    substitute(LU_SMALL_ORDER, p->a.rows, p, order, diagonal);
}

ptrdiff_t KERNEL(lu_by_columns)(const lu_problem *p) {
    const ptrdiff_t m = p->a.rows, n = p->a.cols, across = p->a.across;
    char *const a = p->a.data;
    column copy[LU_SMALL_ORDER], spare[LU_SMALL_ORDER], next, l, other; /* `next` is copy[k], in registers */
    divisor diagonal[LU_SMALL_ORDER];
    const vec most = copy_twice(copy, spare, p);
    if (m < 1 || n < 1 || !mask_all((vec_bits)most < unusual_size()))
        return DECLINED;
    vec minus_least = -(vec)unusual_size(); /* of the pivots' sizes */
    move_column(&next, &copy[0]);
    row_order order = ROWS_IN_ORDER;
    ptrdiff_t info = 0, k = 0;
    for (; k < smaller(m - 1, n); k++) {
        vec size;
        const ptrdiff_t row = first_row_among(largest_entries(&next, &size), order, k);
        minus_least = vec_max(minus_least, -size);
        if (LIKELY(size[0] != 0)) {
            set_multipliers(&l, &next, vec_splat_element(entry_of(&copy[k], row)), size, &diagonal[k]);
        } else {
            set_unit_multipliers(&l, row);
            info = info ? info : k + 1;
        }
        char *const out = a + k * ELEMENT_BYTES;
        if (k + 1 < n)
            eliminate(&next, &copy[k + 1], &l, row, out + (k + 1) * across);
        for (ptrdiff_t j = k + 2; j < n; j++)
            eliminate(&other, &copy[j], &l, row, out + j * across);
        write_row(out, across, copy, row, k + 1);
        move_column(&copy[k], &l);
        const ptrdiff_t place = place_of(order, row);
        order = with_places_exchanged(order, k, place);
        set_pivot(p->pivots, k, place);
    }
    for (ptrdiff_t i = k; i < m; i++)
        write_row(a + i * ELEMENT_BYTES, across, copy, row_at(order, i), n);
    if (k < n) { /* the last row, which needs no search */
        const vec pivot = vec_splat_element(entry_of(&copy[k], row_at(order, k))), size = vec_sizes(pivot);
        set_divisor(&diagonal[k], pivot, size);
        set_pivot(p->pivots, k, k);
        info = info || size[0] != 0 ? info : k + 1;
        minus_least = vec_max(minus_least, -size);
    }
    /* The sum of a pivot's terms is seldom far above the largest entry. */
    if (!LIKELY(mask_all(outweighs_rounding(-minus_least, most * 4))) && undoes_lost_pivot(p, spare))
        return DECLINED;
    if (p->b.cols > 0 && info == 0)
        solve(p, order, diagonal);
    return info;
}
