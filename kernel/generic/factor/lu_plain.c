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

ptrdiff_t KERNEL(plain_lu)(const lu_problem *p) {
    const matrix_view a = p->a;
    ptrdiff_t info = 0;
    for (ptrdiff_t k = 0; k < smaller(a.rows, a.cols); k++) {
        set_pivot(p->pivots, k, pivot_row(a, k));
        KERNEL(exchange_rows)(&a, p->pivots, k, k + 1);
        const element pivot = element_at(address_in(a, k, k));
        for (ptrdiff_t i = k + 1; i < a.rows && !element_is_zero(pivot); i++)
            element_store(address_in(a, i, k), element_divide(element_at(address_in(a, i, k)), pivot));
        if (element_is_zero(pivot) && info == 0)
            info = k + 1;
        const ger_problem update = {.a = submatrix_of(a, k + 1, k + 1, a.rows - k - 1, a.cols - k - 1),
                                    .x = address_in(a, k + 1, k),
                                    .y = address_in(a, k, k + 1),
                                    .x_step = ELEMENT_BYTES,
                                    .y_step = a.across,
                                    .alpha = scalar_of(-1)};
        if (update.a.rows > 0 && update.a.cols > 0)
            KERNEL(ger)(&update);
    }
    return info;
}
