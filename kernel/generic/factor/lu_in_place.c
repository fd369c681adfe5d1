/* The LU of a matrix as it lies, for any size and any entries. Each column in turn loses what the earlier
   ones contribute, by the kernel of gemv. That suits a few long columns, which a copy would only pass over
   twice more. */
#include "kernel/generic/factor/copies.h"
#include "kernel/generic/factor/search.h"
#include "kernel/generic/gemm/kernels.h"

/* A NaN counts as 0. */
INLINE vec known_sizes(vec v) {
    const vec sizes = vec_sizes(v);
    return vec_keep(sizes == sizes, sizes); // NOLINT(misc-redundant-expression)
}

/* A long search takes so many rows as one, and looks only into the best such bundle. */
enum { BUNDLE_ROWS = 4 * LANES, LEAST_BUNDLES = 6 };

/* The first row of the first bundle with the largest size. */
INLINE ptrdiff_t best_bundle(const char *x, ptrdiff_t bundles) {
    search s = {vec_zero(), {0}};
    vec_bits bundle = {0};
    for (; bundles > 0; bundles--, x += BUNDLE_ROWS * ELEMENT_BYTES, bundle += 1) {
        vec sizes[4];
        UNROLL
        for (int v = 0; v < 4; v++)
            sizes[v] = known_sizes(vec_load(x + v * VECTOR_BYTES));
        consider(&s, vec_max(vec_max(sizes[0], sizes[1]), vec_max(sizes[2], sizes[3])), bundle);
    }
    return first_row_of_size(&s, largest_size(&s)) * BUNDLE_ROWS;
}

/* The first element with the largest size. The candidates are that bundle, and then the rows that fill none.
 */
static ptrdiff_t first_largest(const char *x, ptrdiff_t count) {
    const ptrdiff_t bundles = count >= LEAST_BUNDLES * BUNDLE_ROWS ? count / BUNDLE_ROWS : 0;
    const ptrdiff_t best = bundles ? best_bundle(x, bundles) : 0, rest = bundles * BUNDLE_ROWS,
                    of_bundle = bundles ? BUNDLE_ROWS : 0;
    vec_bits places = rows_from(0);
    search s = {vec_zero(), places};
    for (ptrdiff_t i = best; i < best + of_bundle; i += LANES, places += LANES)
        consider(&s, known_sizes(vec_load(x + i * ELEMENT_BYTES)), places);
    for (ptrdiff_t i = rest; i < count; i += LANES, places += LANES)
        consider(&s, known_sizes(part_of(x, i, count)), places);
    const ptrdiff_t place = first_row_of_size(&s, largest_size(&s));
    return place + (place < of_bundle ? best : rest - of_bundle);
}

static void divide(char *x, ptrdiff_t count, const char *entry) {
    const vec pivot = vec_splat_element(entry), size = vec_sizes(pivot);
    if (has_normal_reciprocal(size)) {
        gemm_terms by;
        by.c_across = 0;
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
        const ptrdiff_t row = k + first_largest(diagonal, a.rows - k);
        set_pivot(p->pivots, k, row);
        for (ptrdiff_t j = 0; j < a.cols; j++)
            exchange_entries(address_in(a, k, j), address_in(a, row, j));
        if (!element_is_zero(element_at(diagonal)))
            divide(diagonal + ELEMENT_BYTES, a.rows - k - 1, diagonal);
        else if (info == 0)
            info = k + 1;
    }
    return info;
}
