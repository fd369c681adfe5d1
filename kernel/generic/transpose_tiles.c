/* Square register tiles of one vector width. At an edge the last tile moves back to fit, and copies some
   elements a second time. */
#include "kernel/generic/transpose_kernels.h"

/* Tiles go down a band of this many source columns: two cache lines, which the hardware fetches as a pair. */
enum { BAND = 2 * CACHE_LINE / ELEMENT_BYTES };

/* Prefetches, for each vector, the end of the one that lies `ahead` bytes on. */
INLINE void load_tile(vec v[LANES], const char *from, ptrdiff_t step, ptrdiff_t ahead, bool prefetches) {
    UNROLL
    for (int i = 0; i < LANES; i++, from = opaque(from + step)) {
        v[i] = in_register(vec_load(from));
        if (prefetches)
            prefetch_to_l1(from + ahead + VECTOR_BYTES - 1);
    }
}

INLINE void store_tile(char *to, ptrdiff_t step, const vec v[LANES], bool prefetches) {
    UNROLL
    for (int i = 0; i < LANES; i++, to = (char *)opaque(to + step)) {
        vec_store(to, v[i]);
        if (prefetches)
            prefetch_to_l1(to + CACHE_LINE + VECTOR_BYTES - 1);
    }
}

INLINE void move_matrix(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step, ptrdiff_t rows,
                        ptrdiff_t cols, bool prefetches) {
    const ptrdiff_t band = prefetches ? BAND : LANES, ahead = CACHE_LINE / ELEMENT_BYTES * from_step;
    for (ptrdiff_t first = 0; first < cols; first += band) {
        for (ptrdiff_t row = 0; row < rows; row += LANES) {
            for (ptrdiff_t col = first; col < first + band && col < cols; col += LANES) {
                const ptrdiff_t r = smaller(row, rows - LANES), c = smaller(col, cols - LANES);
                vec v[LANES];
                load_tile(v, from + r * from_step + c * ELEMENT_BYTES, from_step, ahead, prefetches);
                vec_transpose(v);
                store_tile(to + c * to_step + r * ELEMENT_BYTES, to_step, v, prefetches);
            }
        }
    }
}

void KERNEL_OF_WIDTH(transpose_matrix)(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step,
                                       ptrdiff_t rows, ptrdiff_t cols) {
    move_matrix(from, from_step, to, to_step, rows, cols, false);
}

#if BRISK_VECTOR_BYTES == BRISK_WIDEST_BYTES
void KERNEL(transpose_far_matrix)(const char *from, ptrdiff_t from_step, char *to, ptrdiff_t to_step,
                                  ptrdiff_t rows, ptrdiff_t cols) {
    if (smaller(rows, cols) < LANES)
        KERNEL(transpose_matrix)(from, from_step, to, to_step, rows, cols);
    else
        move_matrix(from, from_step, to, to_step, rows, cols, true);
}

INLINE void exchange_tiles(char *x, char *y, ptrdiff_t step) {
    vec from_x[LANES], from_y[LANES];
    load_tile(from_x, x, step, CACHE_LINE, true);
    vec_transpose(from_x);
    load_tile(from_y, y, step, CACHE_LINE / ELEMENT_BYTES * step, true);
    store_tile(y, step, from_x, false);
    vec_transpose(from_y);
    store_tile(x, step, from_y, false);
}

void KERNEL(transpose_exchange)(char *x, char *y, ptrdiff_t step, ptrdiff_t rows, ptrdiff_t cols) {
    for (ptrdiff_t r = 0; r < rows; r += LANES)
        for (ptrdiff_t c = 0; c < cols && (x != y || c <= r); c += LANES)
            exchange_tiles(x + r * ELEMENT_BYTES + c * step, y + c * ELEMENT_BYTES + r * step, step);
}
#endif

INLINE void listed_tile(const listed_move *m, ptrdiff_t r, ptrdiff_t c) {
    const char *from = m->from.base + c * ELEMENT_BYTES;
    char *to = (char *)m->to.base + r * ELEMENT_BYTES;
    vec v[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = in_register(vec_load(from + m->from.offsets[r + i]));
    vec_transpose(v);
    if (VECTOR_BYTES == CACHE_LINE && m->streams) {
        UNROLL
        for (int i = 0; i < LANES; i++)
            vec_stream(to + m->to.offsets[c + i], v[i]);
        return;
    }
    UNROLL
    for (int i = 0; i < LANES; i++)
        vec_store(to + m->to.offsets[c + i], v[i]);
}

/* Prefetches a list of lines in the order of their memory, a share for each tile. */
typedef struct {
    line_list lines;
    ptrdiff_t count, bytes, done, credit;
} prefetcher;

INLINE void prefetch_share(prefetcher *p, ptrdiff_t tiles) {
    for (p->credit += p->lines.base ? p->count : 0; p->credit > 0; p->credit -= tiles) {
        const char *line = p->lines.base + p->lines.offsets[p->done++];
        for (const char *at = line - (uintptr_t)line % CACHE_LINE; at < line + p->bytes; at += CACHE_LINE)
            prefetch_to_l2(at);
    }
}

void KERNEL_OF_WIDTH(transpose_listed)(const listed_move *move) {
    const listed_move m = *move; /* which the stores cannot alias */
    const ptrdiff_t tiles = divide_up(m.rows, LANES) * divide_up(m.cols, LANES);
    prefetcher from = {m.next_from, m.rows, m.cols * ELEMENT_BYTES, 0, 0},
               to = {m.next_to, m.cols, m.rows * ELEMENT_BYTES, 0, 0};
    for (ptrdiff_t col = 0; col < m.cols; col += LANES) {
        for (ptrdiff_t row = 0; row < m.rows; row += LANES) {
            prefetch_share(&from, tiles);
            prefetch_share(&to, tiles);
            listed_tile(&m, smaller(row, m.rows - LANES), smaller(col, m.cols - LANES));
        }
    }
}
