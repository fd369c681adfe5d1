/* Transposes part of a square matrix in place, by tiles of one vector width. */
/* Built for: every vector width, in few registers. */
#include "kernel/generic/transpose/square.h"

INLINE void exchange_tiles(const vec_change *change, char *x, char *y, ptrdiff_t step) {
    vec from_x[LANES], from_y[LANES];
    load_tile(from_x, x, step, CACHE_LINE, true);
    turn_tile(change, from_x);
    if (x == y) {
        store_tile(y, step, from_x, false);
        return;
    }
    load_tile(from_y, y, step, CACHE_LINE / ELEMENT_BYTES * step, true);
    store_tile(y, step, from_x, false);
    turn_tile(change, from_y);
    store_tile(x, step, from_y, false);
}

INLINE void exchange_rows(const vec_change *change, square_part p) {
    for (ptrdiff_t r = p.first_row; r < p.end_row; r += LANES)
        for (ptrdiff_t c = p.first_col; c < p.end_col && c <= r; c += LANES)
            exchange_tiles(change, p.matrix + r * ELEMENT_BYTES + c * p.step,
                           p.matrix + c * ELEMENT_BYTES + r * p.step, p.step);
}

void KERNEL_OF_WIDTH(transpose_exchange)(const square_part *part, const combination *change,
                                         ptrdiff_t first_row) {
    const ptrdiff_t left = (size_t)part->end_row % LANES, end = part->end_row - left;
    WITH_CHANGE(change, exchange_rows,
                (square_part){part->matrix, part->step, first_row, end, part->first_col, part->end_col});
    if (left > 0)
        exchanger_for(left)(part, change, end);
}
