/* Transposes a matrix whose cache lines take long to arrive. */
#include "kernel/generic/transpose/square.h"

/* Tiles go down this many source columns at once: two cache lines, which the hardware fetches as a pair. */
enum { FAR_COLUMNS = 2 * BAND };

INLINE void move_far(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                     ptrdiff_t to_step, ptrdiff_t rows, ptrdiff_t cols) {
    for (ptrdiff_t first = 0; first < cols; first += FAR_COLUMNS) {
        for (ptrdiff_t row = 0; row < rows; row += LANES) {
            for (ptrdiff_t col = first; col < first + FAR_COLUMNS && col < cols; col += LANES) {
                const ptrdiff_t r = smaller(row, rows - LANES), c = smaller(col, cols - LANES);
                vec v[LANES];
                load_tile(v, from + r * from_step + c * ELEMENT_BYTES, from_step, BAND * from_step, true);
                turn_tile(change, v);
                store_tile(to + c * to_step + r * ELEMENT_BYTES, to_step, v, true);
            }
        }
    }
}

void KERNEL(transpose_far)(MOVER_PARAMETERS) {
    if (smaller(rows, cols) < LANES)
        KERNEL(transpose_move)(MOVER_ARGUMENTS);
    else
        WITH_CHANGE(change, move_far, from, from_step, to, to_step, rows, cols);
}
