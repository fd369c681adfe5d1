/* Exchanges rows as a list of pivots says. */
#include "kernel/element.h"
#include "kernel/generic/routines.h"

#include <string.h>

/* So many columns share each reading of an exchange, and do not wait for each other. */
enum { GROUP = 4 };

/* The offsets of two different rows. */
typedef struct {
    ptrdiff_t x, y;
} exchange;

INLINE void exchange_in_columns(int count, char *a, ptrdiff_t across, const exchange *e,
                                const exchange *end) {
    char *columns[GROUP];
    UNROLL
    for (int j = 0; j < count; j++)
        columns[j] = (char *)opaque(a + j * across);
    for (; e < end; e++) {
        const exchange rows = *e;
        char of_x[GROUP][ELEMENT_BYTES], of_y[GROUP][ELEMENT_BYTES];
        UNROLL
        for (int j = 0; j < count; j++) {
            memcpy(of_x[j], columns[j] + rows.x, ELEMENT_BYTES);
            memcpy(of_y[j], columns[j] + rows.y, ELEMENT_BYTES);
            memcpy(columns[j] + rows.x, of_y[j], ELEMENT_BYTES);
            memcpy(columns[j] + rows.y, of_x[j], ELEMENT_BYTES);
        }
    }
}

/* Steps that exchange nothing are dropped first, without a branch that would have to guess them. */
void KERNEL(exchange_rows)(const matrix_view *a, pivot_list pivots, ptrdiff_t first, ptrdiff_t end) {
    enum { MOST_EXCHANGES = 512 }; /* at a time. Each turn passes over all the columns */
    const ptrdiff_t across = a->across, direction = end < first ? -1 : 1;
    while (first != end) {
        exchange list[MOST_EXCHANGES], *last = list;
        for (; first != end && last < list + MOST_EXCHANGES; first += direction) {
            const ptrdiff_t row = pivot_at(pivots, first);
            *last = (exchange){first * ELEMENT_BYTES, row * ELEMENT_BYTES};
            last += row != first;
        }
        ptrdiff_t left = last > list ? a->cols : 0;
        char *columns = a->data;
        for (; left >= GROUP; left -= GROUP, columns += GROUP * across)
            exchange_in_columns(GROUP, columns, across, list, last);
        for (; left > 0; left--, columns += across)
            exchange_in_columns(1, columns, across, list, last);
    }
}
