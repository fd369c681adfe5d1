/* The LU of the smallest squares, with constant sizes and in registers. Each entry fills a vector of its own,
   so that masks can exchange rows, and no branch depends on which one is the pivot. */
/* Built for: vectors of up to 16 bytes. */
#include "kernel/generic/factor/lu.h"

enum { TINY_ORDER = 4 };

typedef vec entries[TINY_ORDER][TINY_ORDER]; /* by rows */

/* Entry (i, j), less the products of the first `terms` of row i of L and column j of U. They are summed
   before they are subtracted, as OpenBLAS does. Then the rounding errors of 1 2 3 / 4 5 6 / 7 8 9 and its
   like vanish, and a program that was told that such a matrix is singular still is. */
INLINE vec reduced(entries a, int i, int j, int terms) {
    vec sum = vec_zero();
    UNROLL
    for (int k = 0; k < terms; k++) {
        const vec_factor u = vec_factor_by_lane(a[k][j]);
        sum = k == 0 ? vec_scale(a[i][k], u) : vec_scale_add(a[i][k], u, sum);
    }
    return terms == 0 ? a[i][j] : a[i][j] - sum;
}

/* Exchanges row k with the pivot's, and returns the place that this had. Sets the pivot's size. */
INLINE ptrdiff_t bring_up_pivot(int n, entries a, int k, vec *size) {
    vec_bits is_pivot[TINY_ORDER], is_at_or_below = {0}, distance = {0};
    *size = vec_sizes(a[k][k]);
    UNROLL
    for (int i = k + 1; i < n; i++) {
        const vec candidate = vec_sizes(a[i][k]);
        is_pivot[i] = (vec_bits)candidate > (vec_bits)*size;
        *size = vec_select(is_pivot[i], candidate, *size);
    }
    UNROLL
    for (int i = n - 1; i > k; i--) {
        is_pivot[i] &= ~is_at_or_below;
        is_at_or_below |= is_pivot[i];
        distance -= is_at_or_below;
    }
    UNROLL
    for (int turn = 0; turn < n; turn++) {
        const int j = (k + turn) % n; /* the division waits for column k */
        const vec top = a[k][j];
        UNROLL
        for (int i = k + 1; i < n; i++) {
            a[k][j] = vec_select(is_pivot[i], a[i][j], a[k][j]);
            a[i][j] = vec_select(is_pivot[i], top, a[i][j]);
        }
    }
    return k + distance[0];
}

/* Crout's order: step k finishes column k of L and row k of U. Every entry feeds some pivot, so an infinity
   or NaN is found there. */
INLINE ptrdiff_t in_registers(int n, const lu_problem *p) {
    const matrix_view view = {p->a.data, n, n, ELEMENT_BYTES, p->a.across};
    entries a;
    divisor diagonal[TINY_ORDER];
    ptrdiff_t places[TINY_ORDER], info = 0;
    UNROLL
    for (int i = 0; i < n * n; i++)
        a[i % n][i / n] = vec_splat_element(address_in(view, i % n, i / n));
    UNROLL
    for (int k = 0; k < n; k++) {
        UNROLL
        for (int i = k; i < n; i++)
            a[i][k] = reduced(a, i, k, k);
        vec size;
        places[k] = bring_up_pivot(n, a, k, &size);
        vec pivot = a[k][k];
        if (!LIKELY(((vec_bits)size)[0] < unusual_size()[0]))
            return LU_DECLINED;
        if (!LIKELY(size[0] != 0)) {
            info = info ? info : k + 1;
            pivot = size = in_register(vec_splat(1)); /* the rest of the column is 0 too */
        }
        set_divisor(&diagonal[k], pivot, size);
        UNROLL
        for (int i = k + 1; i < n; i++) {
            a[i][k] = divided(a[i][k], &diagonal[k]);
            a[k][i] = reduced(a, k, i, k);
        }
    }
    UNROLL
    for (int i = 0; i < n * n; i++)
        vec_store_lane(address_in(view, i % n, i / n), a[i % n][i / n], 0);
    UNROLL
    for (int k = 0; k < n; k++)
        set_pivot(p, k, places[k]);
    if (p->b.cols == 0 || info != 0)
        return info;
    row_order order = ROWS_IN_ORDER;
    UNROLL
    for (int k = 0; k < n - 1; k++)
        order = with_places_exchanged(order, k, places[k]);
    substitute(n, n, p, order, diagonal);
    return 0;
}

static ptrdiff_t of_order_1(const lu_problem *p) { return in_registers(1, p); }
static ptrdiff_t of_order_2(const lu_problem *p) { return in_registers(2, p); }
static ptrdiff_t of_order_3(const lu_problem *p) { return in_registers(3, p); }
static ptrdiff_t of_order_4(const lu_problem *p) { return in_registers(4, p); }

ptrdiff_t KERNEL(small_lu)(const lu_problem *p) {
    static lu_kernel *const squares[TINY_ORDER] = {of_order_1, of_order_2, of_order_3, of_order_4};
    const ptrdiff_t n = p->a.cols;
    return (p->a.rows == n && n <= TINY_ORDER ? squares[n - 1] : KERNEL(lu_by_columns))(p);
}
