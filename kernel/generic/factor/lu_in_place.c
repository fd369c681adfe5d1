/* The LU of a matrix as it lies, for any size and any entries. Each column in turn loses what the earlier
   ones contribute, by the kernel of gemv. That suits a few long columns, which a copy would only pass over
   twice more. */
#include "kernel/generic/factor/copies.h"
#include "kernel/generic/factor/search.h"
#include "kernel/generic/gemm/kernels.h"

/* The search takes so many vectors as one, and looks into them only at the end. */
enum { BUNDLE = 4, BUNDLE_ROWS = BUNDLE * LANES };

/* A NaN counts as 0. */
INLINE vec known_sizes(vec v) {
    const vec sizes = vec_sizes(v);
    return vec_keep(sizes == sizes, sizes); // NOLINT(misc-redundant-expression)
}

/* The sizes in a bundle, of which so many rows exist. */
static NOINLINE void load_sizes(vec *sizes, const char *x, ptrdiff_t rows) {
    for (int v = 0; v < BUNDLE; v++, rows -= LANES)
        sizes[v] =
            known_sizes(vec_load_lanes(x + v * VECTOR_BYTES, lanes_up_to(larger(rows, 0)), vec_zero()));
}

INLINE vec largest_of(const vec *sizes) {
    return vec_max(vec_max(sizes[0], sizes[1]), vec_max(sizes[2], sizes[3]));
}

/* The first element with the largest size. */
static ptrdiff_t first_largest(const char *x, ptrdiff_t count) {
    search s = {vec_zero(), {0}};
    vec_bits bundle = {0};
    ptrdiff_t i = 0;
    for (; i + BUNDLE_ROWS <= count; i += BUNDLE_ROWS, bundle += 1) {
        vec whole[BUNDLE];
        UNROLL
        for (int v = 0; v < BUNDLE; v++)
            whole[v] = known_sizes(vec_load(x + i * ELEMENT_BYTES + v * VECTOR_BYTES));
        consider(&s, largest_of(whole), bundle);
    }
    vec sizes[BUNDLE];
    load_sizes(sizes, x + i * ELEMENT_BYTES, count - i);
    consider(&s, largest_of(sizes), bundle);
    const vec size = largest_size(&s);
    i = first_row_of_size(&s, size) * BUNDLE_ROWS;
    load_sizes(sizes, x + i * ELEMENT_BYTES, count - i);
    uint64_t lanes = 0;
    UNROLL
    for (int v = 0; v < BUNDLE; v++)
        lanes |= (uint64_t)lanes_equal(sizes[v], size) << v * VECTOR_REALS;
    return i + __builtin_ctzll(lanes) / PARTS;
}

static void divide(char *x, ptrdiff_t count, const char *entry) {
    const vec pivot = vec_splat_element(entry), size = vec_sizes(pivot);
    if (has_normal_reciprocal(size)) {
        gemm_terms by = {0};
        store_entry((char *)&by.beta, reciprocal_of(pivot, size));
        KERNEL(gemm_scale)(&by, NULL, NULL, x, count, 1);
        return;
    }
    for (; count > 0; count--, x += ELEMENT_BYTES)
        element_store(x, element_divide(element_at(x), element_at(entry)));
}

ptrdiff_t KERNEL(lu_in_place)(const lu_problem *p) {
    const matrix_view a = p->a;
    ptrdiff_t info = 0;
    for (ptrdiff_t k = 0; k < a.cols; k++) {
        const matrix_view top = submatrix_of(a, 0, k, k, 1);
        const factored_matrix l = triangular_factors(submatrix_of(a, 0, 0, k, k), true, true);
        char *const diagonal = address_in(a, k, k);
        if (k > 1)
            KERNEL(solve)(&l, &top);
        if (k > 0)
            KERNEL(gemv)
        (&(gemv_problem){submatrix_of(a, k, 0, a.rows - k, k), top.data, diagonal, ELEMENT_BYTES,
                         ELEMENT_BYTES, scalar_of(-1), scalar_of(1), false});
        set_pivot(p->pivots, k, k + first_largest(diagonal, a.rows - k));
        KERNEL(exchange_rows)(&a, p->pivots, k, k + 1);
        if (!element_is_zero(element_at(diagonal)))
            divide(diagonal + ELEMENT_BYTES, a.rows - k - 1, diagonal);
        else if (info == 0)
            info = k + 1;
    }
    return info;
}
