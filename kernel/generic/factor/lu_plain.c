/* Gaussian elimination as in the textbook, one rank-one update a column, for any size and any entries. */
#include "kernel/element.h"
#include "kernel/generic/routines.h"

/* The first largest, from row k on. */
static ptrdiff_t pivot_row(matrix_view a, ptrdiff_t k) {
    ptrdiff_t row = k;
    real largest = 0;
    for (ptrdiff_t i = k; i < a.rows; i++) {
        const real size = element_size(element_at(address_in(a, i, k)));
        if (__builtin_isnan(size))
            return i;
        if (size > largest)
            largest = size, row = i;
    }
    return row;
}

static void exchange_rows(const matrix_view *v, ptrdiff_t i, ptrdiff_t k) {
    for (ptrdiff_t j = 0; j < v->cols; j++) {
        const element first = element_at(address_in(*v, i, j));
        element_store(address_in(*v, i, j), element_at(address_in(*v, k, j)));
        element_store(address_in(*v, k, j), first);
    }
}

static NOINLINE void divide(char *x, ptrdiff_t step, ptrdiff_t count, element by) {
    for (ptrdiff_t i = 0; i < count; i++)
        element_store(x + i * step, element_divide(element_at(x + i * step), by));
}

/* From so many rows of v from `first` on, subtracts its row k times their entries in column k of A. */
static void eliminate(const matrix_view *v, const matrix_view *a, ptrdiff_t k, ptrdiff_t first,
                      ptrdiff_t rows) {
    if (rows > 0 && v->cols > 0)
        KERNEL(ger)
    (&(ger_problem){.a = submatrix_of(*v, first, 0, rows, v->cols),
                    .x = address_in(*a, first, k),
                    .y = address_in(*v, k, 0),
                    .x_step = ELEMENT_BYTES,
                    .y_step = v->across,
                    .alpha = scalar_of(-1)});
}

static void solve(const lu_problem *p) {
    const ptrdiff_t n = p->a.rows;
    for (ptrdiff_t k = 0; k < n; k++)
        exchange_rows(&p->b, k, pivot_at(p, k));
    for (ptrdiff_t k = 0; k < n; k++)
        eliminate(&p->b, &p->a, k, k + 1, n - k - 1);
    for (ptrdiff_t k = n - 1; k >= 0; k--) {
        divide(address_in(p->b, k, 0), p->b.across, p->b.cols, element_at(address_in(p->a, k, k)));
        eliminate(&p->b, &p->a, k, 0, k);
    }
}

ptrdiff_t KERNEL(lu)(const lu_problem *p) {
    const matrix_view a = p->a;
    ptrdiff_t info = 0;
    for (ptrdiff_t k = 0; k < smaller(a.rows, a.cols); k++) {
        const ptrdiff_t row = pivot_row(a, k), below = a.rows - k - 1;
        set_pivot(p, k, row);
        exchange_rows(&a, k, row);
        const element pivot = element_at(address_in(a, k, k));
        if (!element_is_zero(pivot))
            divide(address_in(a, k + 1, k), ELEMENT_BYTES, below, pivot);
        else if (info == 0)
            info = k + 1;
        const matrix_view right = submatrix_of(a, 0, k + 1, a.rows, a.cols - k - 1);
        eliminate(&right, &a, k, k + 1, below);
    }
    if (p->b.cols > 0 && info == 0)
        solve(p);
    return info;
}
