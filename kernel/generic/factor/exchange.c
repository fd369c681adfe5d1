/* Exchanges rows as a list of pivots says. */
#include "kernel/element.h"
#include "kernel/generic/routines.h"

#include <string.h>

/* So many columns share each reading of a pivot, and their exchanges do not wait for each other. */
enum { GROUP = 4 };

INLINE void exchange_in_columns(int count, char *a, ptrdiff_t across, pivot_list pivots, ptrdiff_t first,
                                ptrdiff_t end) {
    for (ptrdiff_t k = first, direction = end < first ? -1 : 1; k != end; k += direction) {
        char *const x = a + k * ELEMENT_BYTES, *const y = a + pivot_at(pivots, k) * ELEMENT_BYTES;
        char of_x[GROUP][ELEMENT_BYTES], of_y[GROUP][ELEMENT_BYTES];
        if (x == y)
            continue;
        UNROLL
        for (int j = 0; j < count; j++) {
            memcpy(of_x[j], x + j * across, ELEMENT_BYTES);
            memcpy(of_y[j], y + j * across, ELEMENT_BYTES);
        }
        UNROLL
        for (int j = 0; j < count; j++) {
            memcpy(x + j * across, of_y[j], ELEMENT_BYTES);
            memcpy(y + j * across, of_x[j], ELEMENT_BYTES);
        }
    }
}

void KERNEL(exchange_rows)(const matrix_view *a, pivot_list pivots, ptrdiff_t first, ptrdiff_t end) {
    const ptrdiff_t across = a->across;
    ptrdiff_t left = a->cols;
    char *columns = a->data;
    for (; left >= GROUP; left -= GROUP, columns += GROUP * across)
        exchange_in_columns(GROUP, columns, across, pivots, first, end);
    for (; left > 0; left--, columns += across)
        exchange_in_columns(1, columns, across, pivots, first, end);
}
