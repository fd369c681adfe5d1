/* The smallest inverses, in registers and by LAPACK's steps. Each entry fills a vector of its own. A lower
   triangle is read as an upper one: from its far end, or for Cholesky's as its transpose. */
/* Built for: vectors of up to 16 bytes. */
#include "kernel/generic/factor/pivots.h"
#include "shapes.h"

/* By rows. Entries beyond the order are 0, up to the constant `most`. */
typedef vec square[TINY_ORDER][TINY_ORDER];

INLINE void invert_upper(int most, square x, matrix_view u, bool has_unit_diagonal) {
    const char *column = u.data;
    UNROLL
    for (int j = 0; j < most; j++, column += u.across) {
        if (j >= u.rows)
            break;
        x[j][j] = vec_one();
        if (!has_unit_diagonal) {
            const vec pivot = vec_splat_element(column + j * u.down);
            x[j][j] = reciprocal_of(pivot, bounded_sizes(pivot));
        }
        UNROLL
        for (int i = 0; i < j; i++) {
            UNROLL
            for (int k = i; k < j; k++)
                x[i][j] = less_multiple(x[i][j], x[i][k], column + k * u.down);
            x[i][j] = vec_scale(x[i][j], vec_factor_by_lane(x[j][j]));
        }
    }
}

INLINE void load_upper(int most, square x, matrix_view u) {
    UNROLL
    for (int j = 0; j < most; j++) {
        UNROLL
        for (int i = 0; i <= j; i++)
            if (j < u.rows)
                x[i][j] = vec_splat_element(address_in(u, i, j));
    }
}

/* X becomes the upper triangle of X X'. */
INLINE void square_upper(int most, square x, ptrdiff_t n) {
    UNROLL
    for (int j = 0; j < most; j++) {
        if (j >= n)
            break;
        UNROLL
        for (int i = 0; i <= j; i++) {
            x[i][j] = vec_scale(x[i][j], vec_factor_by_lane(vec_conjugate(x[j][j])));
            UNROLL
            for (int k = j + 1; k < most; k++)
                x[i][j] = vec_scale_add(x[i][k], vec_factor_by_lane(vec_conjugate(x[j][k])), x[i][j]);
        }
        x[j][j] = real_parts(x[j][j]);
    }
}

INLINE void store_upper(int most, square x, matrix_view u, bool has_unit_diagonal) {
    char *column = (char *)opaque(u.data);
    UNROLL
    for (int j = 0; j < most; j++, column += u.across) {
        if (j >= u.rows)
            break;
        UNROLL
        for (int i = 0; i <= j; i++)
            if (i < j || !has_unit_diagonal)
                store_entry(column + i * u.down, x[i][j]);
    }
}

/* Solves with L from the right, and stores the columns in the pivots' order. */
INLINE void finish_lu(int most, square x, const inverse_problem *p) {
    const ptrdiff_t n = p->a.rows, across = p->a.across;
    char *const a = p->a.data;
    row_order order = ROWS_IN_ORDER;
    for (ptrdiff_t k = 0; k < n - 1; k++)
        order = with_places_exchanged(order, k, pivot_at(p->pivots, k) & 7);
    UNROLL
    for (int k = most - 1; k > 0; k--) {
        if (k >= n)
            continue;
        UNROLL
        for (int j = k - 1; j >= 0; j--) {
            UNROLL
            for (int i = 0; i < most; i++)
                x[i][j] = less_multiple(x[i][j], x[i][k], a + j * across + k * ELEMENT_BYTES);
        }
    }
    UNROLL
    for (int j = 0; j < most; j++) {
        if (j >= n)
            break;
        char *const column = a + row_at(order, j) * across;
        UNROLL
        for (int i = 0; i < most; i++) {
            if (i > j && i >= n)
                break;
            store_entry(column + i * ELEMENT_BYTES, x[i][j]);
        }
    }
}

INLINE void invert(int most, const inverse_problem *p) {
    const ptrdiff_t n = p->a.rows;
    matrix_view u = {p->a.data, n, n, ELEMENT_BYTES, p->a.across};
    if (p->is_lower)
        u = p->job != INVERT_TRIANGLE ? transpose_of(u)
                                      : (matrix_view){address_in(u, n - 1, n - 1), n, n, -u.down, -u.across};
    square x = {0};
    if (LIKELY(p->job != SQUARE_TRIANGLE))
        invert_upper(most, x, u, p->has_unit_diagonal);
    else
        load_upper(most, x, u);
    if (p->job == INVERT_LU) {
        finish_lu(most, x, p);
        return;
    }
    if (p->job != INVERT_TRIANGLE)
        square_upper(most, x, n);
    store_upper(most, x, u, p->has_unit_diagonal);
}

static NOINLINE void invert_largest(const inverse_problem *p) { invert(TINY_ORDER, p); }

/* The larger orders of a real type have code of their own, so that the others work on fewer zeros. */
void KERNEL(tiny_inverse)(const inverse_problem *p) {
    if (IS_COMPLEX || (IS_VECTOR_ISA && p->a.rows <= TINY_COMPLEX_ORDER))
        invert(TINY_COMPLEX_ORDER, p);
    else
        invert_largest(p);
}
